package io.graphflux.nn;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.types.DataType;
import ai.djl.nn.Block;
import ai.djl.nn.Parameter;
import ai.djl.training.GradientCollector;
import io.graphflux.device.internal.Torch;
import io.graphflux.internal.Internal;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * PyTorch's Adam, for a loop of your own over any DJL blocks. Its state lives with their
 * parameters. It is for one thread at a time.
 */
public final class Adam {
  private static final double MEAN_DECAY = 0.9;
  private static final double SQUARE_DECAY = 0.999;

  private final double learningRate;
  private final double weightDecay;
  private final List<State> states;
  private long steps;

  private record State(Parameter parameter, NDArray mean, NDArray square) {}

  /** Weight decay is L2, added to the gradient. The blocks must have their weights. */
  public Adam(double learningRate, double weightDecay, Block... blocks) {
    if (!(learningRate > 0 && weightDecay >= 0 && Double.isFinite(learningRate + weightDecay))) {
      throw new IllegalArgumentException(
          "Adam needs a learning rate above 0, and a weight decay of at least 0.");
    }
    this.learningRate = learningRate;
    this.weightDecay = weightDecay;
    states =
        Arrays.stream(blocks)
            .flatMap(block -> block.getParameters().values().stream())
            .distinct()
            .filter(Parameter::requiresGradient)
            .map(
                parameter ->
                    new State(
                        parameter,
                        parameter.getArray().zerosLike(),
                        parameter.getArray().zerosLike()))
            .toList();
  }

  /**
   * The tensors of its state: for each parameter the mean of its gradients, and of their squares.
   */
  @Internal
  public List<NDArray> moments() {
    return states.stream().flatMap(state -> Stream.of(state.mean(), state.square())).toList();
  }

  @Internal
  public long steps() {
    return steps;
  }

  @Internal
  public void resumeAt(long stepsTaken) {
    steps = stepsTaken;
  }

  /**
   * Computes a loss with gradients, takes one step against it, and gives its value. One that is not
   * finite changes no weight. DJL lets one thread of a process record gradients at a time.
   */
  public float step(Supplier<NDArray> loss) {
    float value;
    try (GradientCollector gradients = Torch.engine().newGradientCollector()) {
      NDArray scalar = loss.get();
      if (scalar.size() != 1) {
        throw new IllegalArgumentException(
            "A loss is one number, not a tensor of shape " + scalar.getShape() + ".");
      }
      value = scalar.toType(DataType.FLOAT32, false).toFloatArray()[0];
      if (!Float.isFinite(value)) {
        return value;
      }
      gradients.backward(scalar);
    }
    steps++;
    double stepSize = learningRate / (1 - Math.pow(MEAN_DECAY, (double) steps));
    double squareScale = Math.sqrt(1 - Math.pow(SQUARE_DECAY, (double) steps));
    for (State state : states) {
      NDArray weight = state.parameter().getArray();
      try (NDArray gradient = weight.getGradient()) {
        Torch.of("adam", gradient, weight, state.mean(), state.square())
            .runWithFractions(weightDecay, stepSize, squareScale)
            .close();
      }
    }
    return value;
  }
}
