package io.graphflux.nn;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.nn.Activation;
import io.graphflux.device.DeviceEdges;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * PyG's {@code GINConv} with ε 0: two linear maps, with a ReLU between, of the node plus its
 * neighbours' sum.
 */
public final class GinLayer extends GraphLayer {
  private final int destinationInputs;
  private final @Nullable Dense fit;
  private final Dense first;
  private final Dense second;

  public GinLayer(NDManager manager, int inputs, int outputs) {
    this(manager, inputs, inputs, outputs);
  }

  /** Where the two widths differ, a further map gives the node its neighbours' width. */
  public GinLayer(NDManager manager, int sourceInputs, int destinationInputs, int outputs) {
    super(sourceInputs, outputs);
    this.destinationInputs = destinationInputs;
    fit =
        sourceInputs == destinationInputs
            ? null
            : addChildBlock("fit", new Dense(manager, destinationInputs, sourceInputs));
    first = addChildBlock("first", new Dense(manager, sourceInputs, outputs));
    second = addChildBlock("second", new Dense(manager, outputs, outputs));
  }

  @Override
  OptionalInt destinationInputs(DeviceEdges edges) {
    return OptionalInt.of(destinationInputs);
  }

  @Override
  NDArray update(Weights weights, NDArray sources, NDArray targets, DeviceEdges edges) {
    NDArray sum =
        Aggregation.SUM
            .apply(sources, edges)
            .add(fit == null ? targets : fit.forward(weights, targets));
    return second.forward(weights, Activation.relu(first.forward(weights, sum)));
  }
}
