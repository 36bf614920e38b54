package io.graphflux.transport;

import io.graphflux.feed.Feeder;
import io.graphflux.graph.Relation;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.sample.Plan;
import java.nio.file.Path;
import java.util.List;
import reactor.core.publisher.Flux;

/** The workers behind {@link FaultyWorkers}, on small live graphs with recorded batches. */
final class RealWorkers implements AutoCloseable {
  static final String TOKEN = "a-token-for-the-tests";
  static final int BATCHES = 6;

  final Worker right;
  final Worker withOtherGraph;
  final Worker withOtherToken;

  private final List<LiveGraph> graphs;

  RealWorkers(Path folder) {
    graphs = List.of(record(folder, "n"), record(folder, "m"));
    Access access = Access.defaults().token(TOKEN);
    right = Growing.serve(graphs.get(0), 0, access);
    withOtherGraph = Growing.serve(graphs.get(1), 0, access);
    withOtherToken = Growing.serve(graphs.get(0), 0, access.token("another-token-for-the-tests"));
  }

  private static LiveGraph record(Path folder, String prefix) {
    LiveGraph graph = Growing.create(folder.resolve(prefix), Retention.defaults());
    Feeder.of(graph)
        .plan(Plan.links(Relation.DEFAULT).fanout(2, 2).batchSize(8))
        .record(
            Flux.range(0, 8 * BATCHES)
                .map(i -> Event.edge(prefix + i % 14, prefix + i % 5).with("time", i)))
        .block();
    return graph;
  }

  @Override
  public void close() {
    List.of(right, withOtherGraph, withOtherToken).forEach(Worker::close);
    graphs.forEach(LiveGraph::close);
  }
}
