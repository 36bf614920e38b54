package io.graphflux.nn.internal;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.core.Linear;
import io.graphflux.device.internal.Torch;
import java.util.List;

/**
 * PyG's {@code SAGEConv} with its defaults: a map of the neighbours' mean plus a map of the node.
 */
final class SageLayer {
  private final Torch torch;
  private final NDArray neighborWeight;
  private final NDArray bias;
  private final NDArray rootWeight;

  SageLayer(Torch torch, NDManager manager, int inputs, int outputs) {
    this.torch = torch;
    float bound = (float) (1 / Math.sqrt(inputs));
    neighborWeight = manager.randomUniform(-bound, bound, new Shape(outputs, inputs));
    bias = manager.randomUniform(-bound, bound, new Shape(outputs));
    rootWeight = manager.randomUniform(-bound, bound, new Shape(outputs, inputs));
    parameters().forEach(parameter -> parameter.setRequiresGradient(true));
  }

  List<NDArray> parameters() {
    return List.of(neighborWeight, bias, rootWeight);
  }

  /**
   * New states for the first {@code nodes} rows of {@code x}, from the first {@code edges} edges.
   */
  NDArray forward(NDArray x, NDArray edgeIndex, int nodes, int edges) {
    NDArray targets = x.get(":{}", nodes);
    NDArray means =
        torch.meanByDestination(
            x, edgeIndex.get("0, :{}", edges), edgeIndex.get("1, :{}", edges), targets);
    return Linear.linear(means, neighborWeight, bias)
        .head()
        .add(Linear.linear(targets, rootWeight).head());
  }
}
