package io.graphflux.device;

import ai.djl.ndarray.NDArray;
import io.graphflux.device.internal.Torch;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Relations;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The transforms that reorder, turn or add one relation's edges, and keep its columns in step. */
final class EdgeTransforms {
  private EdgeTransforms() {}

  static TensorGraph flip(TensorGraph graph) {
    Map<Relation, TensorGraph.Edges> turned = new LinkedHashMap<>();
    graph
        .edges()
        .forEach(
            (relation, edges) -> {
              if (turned.put(Relations.turned(relation), flip(edges)) != null) {
                throw new IllegalArgumentException(
                    "Two relations would both be flipped to " + Relations.turned(relation) + ".");
              }
            });
    return graph.withEdges(turned, false);
  }

  static TensorGraph.Edges flip(TensorGraph.Edges edges) {
    return new TensorGraph.Edges(
        edges.ends().map(DeviceEdges::flip), edges.perHop(), edges.columns());
  }

  /**
   * Edges that lie in layers still do, since the destinations of one hop come before those of the
   * next.
   */
  static TensorGraph.Edges sortByDestination(TensorGraph.Edges edges) {
    DeviceEdges ends = edges.ends().get();
    DeviceEdges.Compressed csc = ends.csc();
    if (csc.permutation().isEmpty()) {
      return edges;
    }
    return new TensorGraph.Edges(
        Lazy.of(() -> ends.grouped(csc.permutation().get())),
        edges.perHop(),
        edges.columns().select(csc.permutation().get()));
  }

  static TensorGraph.Edges addLoops(TensorGraph.Edges edges, TensorGraph.Nodes nodes) {
    DeviceEdges ends = edges.ends().get();
    long count = ends.destinationCount();
    NDArray beside = ends.sources().values();
    NDArray ids =
        Torch.of("count_up", beside)
            .run(count, ends.sources().type() == ElementType.INT64 ? Torch.INT64 : Torch.INT32);
    DeviceIndex loops = new DeviceIndex(ids, count, true);
    DeviceEdges appended =
        new DeviceEdges(
            ends.sources().cat(List.of(loops)),
            ends.destinations().cat(List.of(loops)),
            true,
            null);
    TensorFrame columns =
        edges
            .columns()
            .map(
                (name, column) ->
                    Torch.of("append", column).run(count, name.equals(Names.EDGE_ID) ? -1 : 1));
    int[] perHop = edges.perHop().clone();
    Arrays.setAll(perHop, hop -> perHop[hop] + nodes.perHop()[hop]);
    if (!ends.destinations().isSorted()) {
      return new TensorGraph.Edges(Lazy.of(() -> appended), perHop, columns);
    }
    // Each loop goes to the end of its node's group, at a place that follows from the indptr.
    DeviceIndex order =
        new DeviceIndex(
            Torch.of("loop_order", ends.destinations().values(), ends.destinations().indptr())
                .run(),
            appended.edgeCount(),
            false);
    DeviceEdges grouped =
        new DeviceEdges(
            appended.sources().indexSelect(order),
            appended.destinations().indexSelect(order).markSorted(),
            true,
            null);
    return new TensorGraph.Edges(Lazy.of(() -> grouped), perHop, columns.select(order.values()));
  }
}
