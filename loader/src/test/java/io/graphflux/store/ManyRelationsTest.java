package io.graphflux.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.frame.Column;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.DenseOffsets;
import io.graphflux.graph.internal.SparseOffsets;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Direction;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Subgraph;
import io.graphflux.shard.ShardedStore;
import io.graphflux.split.EdgeSplit;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nodes with no edges change no batch, but many of them make every relation sparse. */
class ManyRelationsTest {
  private static final int RELATIONS = 70;
  private static final int EDGES = 16;
  private static final int LINKED_NODES = 60;
  private static final int MANY_NODES = 50_000;
  private static final Relation LAST = relation(RELATIONS - 1);
  private static final Plan NODES = Plan.nodeIds(0, 7, 59, 7, 31).fanout(1, 2).batchSize(3);
  private static final Plan LINKS = Plan.links(LAST, "all").fanout(2).batchSize(8);
  private static final List<Plan> PLANS =
      List.of(
          NODES,
          NODES.replace(true).direction(Direction.OUT),
          NODES.labor(true).subgraph(Subgraph.INDUCED),
          NODES.weight("w").disjoint(true),
          LINKS,
          LINKS.time("time").mostRecent(true));

  @TempDir Path folder;

  private static Relation relation(int number) {
    return Relation.parse("node:r" + number + ":node");
  }

  /** Each relation has the first so many of its edges. */
  private static Graph graph(int nodes, int edges) {
    GraphBuilder builder = Graph.builder().nodes(nodes);
    for (int number = 0; number < RELATIONS; number++) {
      int[][] columns = columns(number);
      Arrays.setAll(columns, i -> Arrays.copyOf(columns[i], edges));
      builder
          .edges(relation(number), columns[0], columns[1])
          .edgeColumn(relation(number), "w", Column.of(columns[2]))
          .edgeColumn(
              relation(number),
              "time",
              Column.of(IntStream.of(columns[3]).asLongStream().toArray()));
    }
    return builder.build();
  }

  /** The sources, destinations, weights and times of a relation, whose ends lie close together. */
  private static int[][] columns(int relation) {
    Random random = new Random(relation);
    return Stream.generate(
            () -> {
              int least = random.nextInt(LINKED_NODES);
              return random.ints(EDGES, least, Math.min(LINKED_NODES, least + 8)).toArray();
            })
        .limit(4)
        .toArray(int[][]::new);
  }

  private static void assertSameBatches(SampleSource sparse, Graph dense, List<Plan> plans) {
    for (Plan plan : plans) {
      try (Loader loader = Loader.of(sparse, plan)) {
        assertThat(Fixtures.digests(loader))
            .as("%s", plan)
            .isEqualTo(Fixtures.digests(dense, plan));
      }
    }
  }

  private static long bytesIn(Path store) throws IOException {
    try (Stream<Path> files = Files.walk(store)) {
      return files.mapToLong(file -> file.toFile().length()).sum();
    }
  }

  @Test
  void aStoreOfSparseRelationsIsSmallAndGivesTheBatchesOfDenseOnes() throws IOException {
    Graph sparse = graph(MANY_NODES, EDGES);
    Graph dense = graph(LINKED_NODES, EDGES);
    Store.save(sparse, folder);
    EdgeSplit split = EdgeSplit.byRatio(0.5, 0.25).relation(LAST);

    assertThat(bytesIn(folder)).isLessThan((long) MANY_NODES * Long.BYTES);
    assertThat(StoreFiles.data(folder)).hasSizeLessThan(RELATIONS);
    assertThat(Store.verify(folder).version()).isEqualTo(sparse.info().version());
    try (Graph stored = Store.open(folder, Preload.YES)) {
      assertThat(stored.edgeSet(LAST).adjacency().csc().offsets())
          .isInstanceOf(SparseOffsets.class);
      assertThat(dense.edgeSet(LAST).adjacency().csc().offsets()).isInstanceOf(DenseOffsets.class);
      assertSameBatches(SampleSource.of(stored), dense, PLANS);
    }

    Store.update(folder, split::applyTo);
    assertThat(StoreFiles.data(folder)).hasSizeLessThan(RELATIONS);
    try (Graph stored = Store.open(folder)) {
      Plan plan = Plan.links(LAST, "test").fanout(2).negatives(2).negativesByDegree(true);
      assertSameBatches(SampleSource.of(stored), split.applyTo(dense), List.of(plan));
    }
  }

  @Test
  void everyRelationGivesAllEdgesOfItsOwn() {
    Plan plan = Plan.nodeIds(IntStream.range(0, LINKED_NODES).toArray()).noShuffle().fanout(-1);
    var batch = Fixtures.batches(graph(MANY_NODES, EDGES), plan).get(0);
    for (int number = 0; number < RELATIONS; number++) {
      int[] ids = batch.edges(relation(number)).column("e_id").toIntArray();
      int[] ends =
          Stream.of(columns(number))
              .limit(2)
              .flatMapToInt(end -> IntStream.of(ids).map(id -> end[id]))
              .toArray();

      assertThat(ids).hasSize(EDGES).doesNotHaveDuplicates();
      assertThat(batch.edgeIndex(relation(number)).toIntArray()).isEqualTo(ends);
    }
  }

  @Test
  void shardsOfSparseRelationsAreSmallAndGiveTheBatchesOfDenseOnes() throws IOException {
    ShardedStore.save(graph(10 * MANY_NODES, EDGES), folder, 2, AdjacencyFormat.CSR);

    assertThat(bytesIn(folder)).isLessThan(5L * MANY_NODES * Long.BYTES);
    try (ShardedStore shards = ShardedStore.open(folder)) {
      shards.verify();
      assertSameBatches(SampleSource.of(shards), graph(LINKED_NODES, EDGES), PLANS);
    }
  }

  @Test
  void aLiveGraphOfSparseRelationsGivesTheBatchesOfDenseOnes() throws IOException {
    Store.save(graph(MANY_NODES, EDGES - 3), folder);
    List<Event> events = new ArrayList<>();
    for (int number = 0; number < RELATIONS; number++) {
      int[][] columns = columns(number);
      for (int edge = EDGES - 3; edge < EDGES; edge++) {
        events.add(
            Event.edge("" + columns[0][edge], "" + columns[1][edge])
                .type(relation(number).toString())
                .with("w", columns[2][edge])
                .with("time", columns[3][edge]));
      }
    }
    Graph dense = graph(LINKED_NODES, EDGES);
    try (LiveGraph live = LiveGraph.open(folder)) {
      live.commit(events);
      assertSameBatches(SampleSource.of(live), dense, PLANS);
      live.compact();
      assertSameBatches(SampleSource.of(live), dense, List.of(NODES, LINKS));
      assertThat(live.history().files()).doesNotHaveDuplicates();
    }
    assertThat(bytesIn(folder)).isLessThan((long) MANY_NODES * Long.BYTES);
  }

  @Test
  void damageToASharedFileIsFoundAndNamesIt() throws IOException {
    GraphBuilder builder = graph(MANY_NODES, EDGES).toBuilder();
    // These lie beyond the block that is checked when the file is opened.
    IntStream.range(RELATIONS / 2, RELATIONS)
        .forEach(
            number ->
                builder.edgeColumn(relation(number), "x", Column.of(new float[EDGES * 100], 100)));
    Store.save(builder.build(), folder);
    Path file = StoreFiles.named(folder, "shared.float32");
    StoreFiles.flip(file, Files.size(file) * 3 / 4);

    try (Graph stored = Store.open(folder)) {
      assertThatThrownBy(
              () ->
                  Fixtures.digests(
                      stored, Plan.nodeIds(IntStream.range(0, LINKED_NODES).toArray()).fanout(-1)))
          .hasMessageContaining(file.toString());
    }
    assertThatThrownBy(() -> Store.verify(folder)).hasMessageContaining(file.toString());
    assertThatThrownBy(() -> Store.update(folder, graph -> graph))
        .hasMessageContaining(file.toString());
  }
}
