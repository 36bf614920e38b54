package io.graphflux.feed;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import reactor.core.publisher.Flux;

/** A small store, events for it, and what a test reads from batches. */
final class Feeds {
  static final int NODES = 6;
  static final Duration LONG = Duration.ofSeconds(30);
  static final Plan LINKS = Plan.links(Relation.DEFAULT).fanout(-1).keepSupervision(true);
  static final Map<String, ColumnType> FRAUD = Map.of("fraud", ColumnType.of(ElementType.INT64));

  private Feeds() {}

  /** Nodes n0 to n5 whose x is their number, and a ring of edges with w and time of -1. */
  static LiveGraph open(Path folder) {
    return open(folder, Retention.defaults());
  }

  static LiveGraph open(Path folder, Retention retention) {
    long[] minusOne = LongStream.range(0, NODES).map(edge -> -1).toArray();
    try (Graph graph =
        Graph.builder()
            .nodeColumn("key", Column.of(IntStream.range(0, NODES).mapToObj(i -> "n" + i).toList()))
            .nodeColumn("x", Column.of(LongStream.range(0, NODES).toArray()))
            .edges(
                IntStream.range(0, NODES).toArray(),
                IntStream.range(0, NODES).map(i -> (i + 1) % NODES).toArray())
            .edgeColumn("w", Column.of(minusOne))
            .edgeColumn("time", Column.of(minusOne))
            .build()) {
      Store.save(graph, folder.resolve("store"));
    }
    return LiveGraph.open(folder.resolve("store"), retention);
  }

  /** Cuts only by count. */
  static Feeder feeder(LiveGraph graph, Plan plan) {
    return Feeder.of(graph).plan(plan).linger(Duration.ofHours(1)).flow(Flow.defaults().threads(2));
  }

  static Event edge(String source, String destination, long w) {
    return Event.edge(source, destination).with("w", w).with("time", w);
  }

  /** Random edges, some with new keys. The i-th has w and time i. */
  static List<Event> edges(long seed, int count) {
    Random random = new Random(seed);
    return IntStream.range(0, count)
        .mapToObj(
            i -> edge("n" + random.nextInt(NODES + i / 4), "n" + random.nextInt(NODES + i / 4), i))
        .toList();
  }

  static List<Batch> copies(Flux<Batch> batches) {
    return batches
        .map(
            batch -> {
              try (batch) {
                return batch.copy();
              }
            })
        .collectList()
        .block(LONG);
  }

  static List<String> digests(Flux<Batch> batches) {
    return copies(batches).stream().map(Batch::digest).toList();
  }

  static List<Long> longs(Frame frame, String column) {
    return Arrays.stream(frame.column(column).toLongArray()).boxed().toList();
  }

  /** In a disjoint batch, a column's values for the edges of one seed. */
  static List<Long> edgesOf(Batch batch, int seed, String column) {
    return LongStream.range(0, batch.edges().length())
        .filter(
            edge ->
                batch.nodes().column("batch").getLong(batch.edgeIndex().getLong(1, (int) edge))
                    == seed)
        .mapToObj(batch.edges().column(column)::getLong)
        .sorted()
        .toList();
  }

  /** Likewise for its nodes. */
  static List<Long> nodesOf(Batch batch, int seed, String column) {
    return LongStream.range(0, batch.nodes().length())
        .filter(node -> batch.nodes().column("batch").getLong(node) == seed)
        .mapToObj(batch.nodes().column(column)::getLong)
        .toList();
  }
}
