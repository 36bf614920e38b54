package io.graphflux.nn;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import ai.djl.nn.Parameter;
import io.graphflux.device.DeviceEdges;
import io.graphflux.device.internal.Torch;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * PyG's {@code GATConv}: each head sums a map of the neighbours, weighted by the {@link
 * Aggregation#softmax} of a score for each edge. The heads' sums lie side by side in the output.
 * Attention has no dropout. It has not been run on a GPU.
 */
public final class GatLayer extends GraphLayer {
  private static final float NEGATIVE_SLOPE = 0.2f;

  private final int destinationInputs;
  private final Parameter sourceAttention;
  private final Parameter destinationAttention;
  private final Parameter bias;
  private final Dense sourceMap;
  private final Dense destinationMap;

  /** Null within one type, where a node reaches its own output through its loop. */
  private final @Nullable Dense residual;

  /**
   * Within one type, as {@code GATConv(inputs, outputs / heads, heads)}. Each node counts as its
   * own neighbour, once.
   *
   * @param outputs of all heads together
   */
  public GatLayer(NDManager manager, int inputs, int outputs, int heads) {
    this(manager, inputs, inputs, outputs, heads, true);
  }

  /**
   * Between two types, as {@code GATConv((sourceInputs, destinationInputs), outputs / heads, heads,
   * add_self_loops=False, residual=True)}.
   *
   * @param outputs of all heads together
   */
  public GatLayer(
      NDManager manager, int sourceInputs, int destinationInputs, int outputs, int heads) {
    this(manager, sourceInputs, destinationInputs, outputs, heads, false);
  }

  private GatLayer(
      NDManager manager,
      int sourceInputs,
      int destinationInputs,
      int outputs,
      int heads,
      boolean oneType) {
    super(sourceInputs, checkWidth(outputs));
    if (heads < 1 || outputs % heads != 0) {
      throw new IllegalArgumentException(
          "A layer's " + outputs + " outputs do not divide into " + heads + " heads.");
    }
    this.destinationInputs = destinationInputs;
    sourceMap = addChildBlock("source", map(manager, sourceInputs, outputs));
    destinationMap =
        oneType
            ? sourceMap
            : addChildBlock("destination", map(manager, destinationInputs, outputs));
    residual = oneType ? null : addChildBlock("residual", map(manager, destinationInputs, outputs));
    Shape byHead = new Shape(heads, outputs / heads);
    float bound = glorot(heads, outputs / heads);
    sourceAttention = parameter("sourceAttention", manager.randomUniform(-bound, bound, byHead));
    destinationAttention =
        parameter("destinationAttention", manager.randomUniform(-bound, bound, byHead));
    bias = parameter("bias", manager.zeros(new Shape(outputs)));
  }

  private static Dense map(NDManager manager, int inputs, int outputs) {
    return new Dense(manager, inputs, outputs, glorot(inputs, outputs), OptionalDouble.empty());
  }

  private static float glorot(int rows, int columns) {
    return (float) Math.sqrt(6.0 / (rows + columns));
  }

  @Override
  OptionalInt destinationInputs(DeviceEdges edges) {
    return OptionalInt.of(destinationInputs);
  }

  @Override
  NDArray update(Weights weights, NDArray sources, NDArray targets, DeviceEdges edges) {
    NDArray from = edges.sources().values();
    NDArray mapped = sourceMap.forward(weights, Torch.head(from, sources, edges.sourceCount()));
    NDArray own = destinationMap.forward(weights, targets);
    if (residual != null) {
      return attend(weights, mapped, scores(weights, mapped, own, edges), edges)
          .add(residual.forward(weights, targets));
    }
    if (!edges.isOneType()) {
      throw new IllegalArgumentException(
          "This layer is for edges within one type. For two types, make it with both their"
              + " widths.");
    }
    // The edges' own loops stay, with a penalty of minus infinity, so that no size is read back.
    NDList edgeIndexAndPenalty =
        Torch.of("with_loops", from, edges.destinations().values())
            .runAll(edges.destinationCount());
    DeviceEdges looped =
        DeviceEdges.of(edgeIndexAndPenalty.get(0), edges.sourceCount(), edges.destinationCount());
    NDArray scores = scores(weights, mapped, own, looped).add(edgeIndexAndPenalty.get(1));
    return attend(weights, mapped, scores, looped);
  }

  /** A row for each edge, and a column for each head. */
  private NDArray scores(Weights weights, NDArray sources, NDArray targets, DeviceEdges edges) {
    NDArray ofSources =
        Torch.of("end_scores", edges.sources().values(), sources, weights.of(sourceAttention))
            .run();
    NDArray ofTargets =
        Torch.of(
                "end_scores",
                edges.destinations().values(),
                targets,
                weights.of(destinationAttention))
            .run();
    return Activation.leakyRelu(ofSources.add(ofTargets), NEGATIVE_SLOPE);
  }

  private NDArray attend(Weights weights, NDArray sources, NDArray scores, DeviceEdges edges) {
    return Torch.of(
            "attend",
            edges.sources().values(),
            edges.destinations().values(),
            sources,
            Aggregation.softmax(scores, edges))
        .run(edges.destinationCount())
        .add(weights.of(bias));
  }
}
