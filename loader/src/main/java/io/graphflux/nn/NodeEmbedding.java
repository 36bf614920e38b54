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
   * The vectors of node ids in any shape, such as a batch's {@code n_id}. They belong to the
   * manager of the ids.
   */
  public NDArray forward(NDArray nodeIds) {
    return forward(Weights.OWN, nodeIds);
  }

  private NDArray forward(Weights weights, NDArray nodeIds) {
    DataType type = nodeIds.getDataType();
    if (type != DataType.INT32 && type != DataType.INT64) {
      throw new IllegalArgumentException("Node ids are int32 or int64, not " + type + ".");
    }
    return Torch.select(weights.of(table), nodeIds.reshape(nodeIds.size()))
        .reshape(nodeIds.getShape().add(width));
  }

  @Override
  NDList compute(Weights weights, NDList inputs, boolean training) {
    return new NDList(forward(weights, inputs.singletonOrThrow()));
  }

  @Override
  public Shape[] getOutputShapes(Shape[] shapes) {
    return new Shape[] {shapes[0].add(width)};
  }
}
