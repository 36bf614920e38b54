package io.graphflux.device;

import java.util.Arrays;

/**
 * Trims a batch to a layer, as PyG's {@code trim_to_layer} does. It uses the counts per hop, and
 * takes only views.
 */
final class LayerTrimming {
  private LayerTrimming() {}

  static int hops(TensorGraph graph) {
    return graph.layered() ? graph.nodes().values().iterator().next().perHop().length - 1 : 0;
  }

  /** Without the outermost {@code layer} hops. */
  static TensorGraph trim(TensorGraph graph, int layer) {
    return layer == 0 ? graph : cut(graph, layer, hops(graph), 0);
  }

  static TensorGraph block(TensorGraph graph, int layer) {
    return cut(graph, layer, hops(graph) - 1, 1);
  }

  private static TensorGraph cut(
      TensorGraph graph, int layer, int lastLayer, int hopsBeyondTargets) {
    if (!graph.layered()) {
      throw new IllegalArgumentException(
          "The batch cannot be trimmed, since its edges are not ordered by hop. Use a directional"
              + " subgraph, and trim before flip, sortBySource or toHomogeneous.");
    }
    if (layer < 0 || layer > lastLayer) {
      throw new IllegalArgumentException(
          "A batch of " + hops(graph) + " hops has no layer " + layer + ".");
    }
    int hops = hops(graph) - layer;
    TensorGraph fewer =
        graph.mapNodes(
            (type, nodes) -> {
              int[] perHop = Arrays.copyOf(nodes.perHop(), hops + 1);
              int count = Arrays.stream(perHop).sum();
              int targets = Arrays.stream(perHop, 0, perHop.length - hopsBeyondTargets).sum();
              return new TensorGraph.Nodes(
                  count, targets, perHop, nodes.columns().head(count), null);
            });
    return fewer.mapEdges(
        (relation, edges) -> {
          int[] perHop = Arrays.copyOf(edges.perHop(), hops);
          int count = Arrays.stream(perHop).sum();
          return new TensorGraph.Edges(
              edges
                  .ends()
                  .map(
                      ends ->
                          ends.trim(
                              count,
                              fewer.nodes(relation.source()).count(),
                              fewer.nodes(relation.destination()).targets())),
              perHop,
              edges.columns().head(count));
        });
  }
}
