package io.graphflux.nn;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.types.Shape;
import io.graphflux.device.DeviceEdges;
import io.graphflux.device.DeviceIndex;
import io.graphflux.device.internal.Torch;
import io.graphflux.index.AbstractIndex;

/**
 * Sum, mean or max of the rows that reach each node. A node that none reaches gets zeros. Gradients
 * flow to the rows, and results belong to the manager of the edges or the index.
 */
public enum Aggregation {
  SUM(0),
  MEAN(1),
  MAX(2);

  /** PyTorch's number for it in {@code embedding_bag}. */
  private final int mode;

  Aggregation(int mode) {
    this.mode = mode;
  }

  /** For each destination, of the rows of {@code x} at its sources. */
  public NDArray apply(NDArray x, DeviceEdges edges) {
    DeviceEdges.Compressed csc = edges.csc();
    return Torch.of(
            "aggregate", csc.indices().values(), csc.indptr(), checked(x, edges.sourceCount()))
        .run(mode);
  }

  /**
   * For each value of an index up to its dimSize, of the rows of {@code x} that have it: with
   * {@code batchIndex}, for each graph.
   */
  public NDArray pool(NDArray x, DeviceIndex index) {
    AbstractIndex.Sorted<DeviceIndex> order = index.sort();
    DeviceIndex groups = order.index();
    return Torch.of(
            "aggregate",
            order.permutation().to(groups.type()).values(),
            groups.indptr(),
            checked(x, index.length()))
        .run(mode);
  }

  /** For each destination, the sum of the rows at its sources, each times its edge's weight. */
  public static NDArray weightedSum(NDArray x, DeviceEdges edges, NDArray weights) {
    if (!weights.getShape().equals(new Shape(edges.edgeCount()))) {
      throw new IllegalArgumentException(
          "There are "
              + edges.edgeCount()
              + " edges, but their weights have the shape "
              + weights.getShape()
              + ".");
    }
    DeviceEdges.Compressed csc = edges.csc();
    NDArray byEntry = csc.permutation().map(order -> Torch.select(weights, order)).orElse(weights);
    return Torch.of(
            "weighted_sum",
            csc.indices().values(),
            csc.indptr(),
            checked(x, edges.sourceCount()),
            byEntry)
        .run();
  }

  /**
   * The softmax of the edges' scores among those of each destination, as PyG's {@code
   * utils.softmax}. The scores have a row for each edge, and each of their columns, such as an
   * attention head, is taken by itself. No finite score overflows. An edge whose score is minus
   * infinity gets 0, even if its destination has no other.
   */
  public static NDArray softmax(NDArray scores, DeviceEdges edges) {
    if (scores.getShape().dimension() == 0
        || scores.size(0) != edges.edgeCount()
        || !scores.getDataType().isFloating()) {
      throw new IllegalArgumentException(
          "A softmax needs floats with a row for each of "
              + edges.edgeCount()
              + " edges, unlike "
              + scores.getDataType()
              + " of shape "
              + scores.getShape()
              + ".");
    }
    return Torch.of("edge_softmax", edges.destinations().values(), scores)
        .run(edges.destinationCount());
  }

  private static NDArray checked(NDArray x, long rows) {
    if (x.getShape().dimension() == 0 || x.size(0) < rows || !x.getDataType().isFloating()) {
      throw new IllegalArgumentException(
          "Aggregation needs floats with a row for each of "
              + rows
              + " nodes, unlike "
              + x.getDataType()
              + " of shape "
              + x.getShape()
              + ".");
    }
    return x;
  }
}
