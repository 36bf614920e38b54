package io.graphflux.experiments.internal.spec;

import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Messages;
import io.graphflux.store.Store;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The store to open, or if there is none, the sizes of a graph to generate. */
public record GraphSpec(
    @Nullable Path store, int nodes, int degree, int features, int classes, int seed) {
  private static final int LONGEST_ARRAY = 1 << 30;

  static GraphSpec read(Yaml graph) {
    if (graph.get("store").isPresent()) {
      return new GraphSpec(graph.allowOnly("store").get("store").path(), 0, 0, 0, 0, 0);
    }
    graph.allowOnly("store", "nodes", "degree", "features", "classes", "seed");
    int nodes = graph.get("nodes").whole(2, LONGEST_ARRAY);
    int degree = graph.get("degree").whole(10, 1, LONGEST_ARRAY / nodes);
    int features = graph.get("features").whole(32, 1, LONGEST_ARRAY / nodes);
    long bytes = 2L * nodes * (8L * degree + 4L * features + 8);
    if (bytes > Runtime.getRuntime().maxMemory()) {
      throw graph.error(
          "generating it takes about "
              + Messages.bytes(bytes)
              + ", more than Java's heap. Make it smaller, or name a store.");
    }
    return new GraphSpec(
        null,
        nodes,
        degree,
        features,
        graph.get("classes").whole(2, 2, Math.min(nodes, 1000)),
        graph.get("seed").whole(0, 0, Integer.MAX_VALUE));
  }

  public Graph open() {
    return store == null
        ? RandomGraphs.communities(nodes, degree, features, classes, seed)
        : Store.open(store);
  }
}
