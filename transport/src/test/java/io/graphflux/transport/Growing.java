package io.graphflux.transport;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;

/** A small live graph with text keys and times, and ways to ask about it. */
final class Growing {
  static final Plan ALL = Plan.nodes("all").fanout(-1, -1).batchSize(4);

  private Growing() {}

  /** b -> a at time 1, c -> a at 2, and d -> b at 1. */
  static Graph base() {
    return Graph.builder()
        .nodes(4)
        .nodeColumn("key", Column.of(List.of("a", "b", "c", "d")))
        .nodeColumn("y", Column.of(new long[] {10, 11, 12, 13}))
        .edges(new int[] {1, 2, 3}, new int[] {0, 0, 1})
        .edgeColumn("time", Column.of(new long[] {1, 2, 1}))
        .build();
  }

  static LiveGraph create(Path store, Retention retention) {
    Store.save(base(), store);
    return LiveGraph.open(store, retention);
  }

  /** Each commit adds an edge to a, from a new node named by the commit's number. */
  static void grow(LiveGraph graph, int commits) {
    for (int i = 0; i < commits; i++) {
      long next = graph.latest() + 1;
      graph.commit(List.of(Event.edge("n" + next, "a").with("time", 10 + next)));
    }
  }

  static Worker serve(LiveGraph graph, int port, Access access) {
    return Worker.start(graph, new InetSocketAddress("127.0.0.1", port), Flow.defaults(), access);
  }

  static List<String> digests(SampleSource source) {
    return digests(source, ALL);
  }

  static List<String> digests(SampleSource source, Plan plan) {
    try (Loader loader = Loader.of(source, plan)) {
      return digests(loader);
    }
  }

  static List<String> digests(Loader loader) {
    return loader.map(0, Batch::digest).collectList().block();
  }
}
