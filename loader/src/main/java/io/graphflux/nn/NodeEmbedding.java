package io.graphflux.nn;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Parameter;
import io.graphflux.device.internal.Torch;

/** A vector to learn for each node of a type, in place of features. */
public final class NodeEmbedding extends WeightedBlock {
  private final int width;
  private final Parameter table;

  /** Starts with vectors of about length 1. */
  public NodeEmbedding(NDManager manager, long nodes, int width) {
    if (nodes < 0 || nodes > Integer.MAX_VALUE / checkWidth(width)) {
      throw new IllegalArgumentException(
          "An embedding has fewer than 2^31 numbers, unlike one of "
              + nodes
              + " nodes by "
              + width
              + ".");
    }
    this.width = width;
    table =
        parameter(
            "table",
            manager.randomNormal(
                0, (float) (1 / Math.sqrt(width)), new Shape(nodes, width), DataType.FLOAT32));
  }

  /**
   * The vectors of some node ids, such as a batch's {@code n_id}. They belong to the manager of the
   * ids.
   */
  public NDArray forward(NDArray nodeIds) {
    return Torch.select(table.getArray(), nodeIds);
  }

  @Override
  NDList compute(Weights weights, NDList inputs, boolean training) {
    return new NDList(Torch.select(weights.of(table), inputs.singletonOrThrow()));
  }

  @Override
  public Shape[] getOutputShapes(Shape[] shapes) {
    return new Shape[] {shapes[0].add(width)};
  }
}
