package io.graphflux.nn;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Parameter;
import ai.djl.nn.core.Linear;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** A linear map with a bias, which starts as PyTorch's does. */
public final class Dense extends WeightedBlock {
  private final int outputs;
  private final Parameter weight;
  private final @Nullable Parameter bias;

  public Dense(NDManager manager, int inputs, int outputs) {
    this(manager, inputs, outputs, 1 / Math.sqrt(inputs), OptionalDouble.of(1 / Math.sqrt(inputs)));
  }

  /** With weights, and any bias, drawn uniformly within these bounds. */
  Dense(NDManager manager, int inputs, int outputs, double weightBound, OptionalDouble biasBound) {
    this.outputs = outputs;
    weight =
        parameter(
            "weight",
            uniform(manager, weightBound, new Shape(checkWidth(outputs), checkWidth(inputs))));
    bias =
        biasBound.isEmpty()
            ? null
            : parameter("bias", uniform(manager, biasBound.getAsDouble(), new Shape(outputs)));
  }

  private static NDArray uniform(NDManager manager, double bound, Shape shape) {
    return manager.randomUniform((float) -bound, (float) bound, shape);
  }

  /** The result belongs to the manager of {@code x}. */
  public NDArray forward(NDArray x) {
    return forward(Weights.OWN, x);
  }

  NDArray forward(Weights weights, NDArray x) {
    NDArray matrix = weights.of(weight);
    if (x.getShape().dimension() == 0
        || x.getShape().getLastDimension() != matrix.size(1)
        || x.getDataType() != matrix.getDataType()) {
      throw new IllegalArgumentException(
          "The layer takes rows of "
              + matrix.size(1)
              + " "
              + matrix.getDataType()
              + ", unlike "
              + x.getDataType()
              + " of shape "
              + x.getShape()
              + ".");
    }
    return (bias == null ? Linear.linear(x, matrix) : Linear.linear(x, matrix, weights.of(bias)))
        .head();
  }

  @Override
  NDList compute(Weights weights, NDList inputs, boolean training) {
    return new NDList(forward(weights, inputs.singletonOrThrow()));
  }

  @Override
  public Shape[] getOutputShapes(Shape[] shapes) {
    return new Shape[] {shapes[0].slice(0, shapes[0].dimension() - 1).add(outputs)};
  }
}
