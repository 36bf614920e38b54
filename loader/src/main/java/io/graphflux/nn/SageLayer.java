package io.graphflux.nn;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import io.graphflux.device.DeviceEdges;
import java.util.OptionalDouble;
import java.util.OptionalInt;

/** PyG's {@code SAGEConv}: a map of the neighbours' aggregate plus a map of the node. */
public final class SageLayer extends GraphLayer {
  private final int destinationInputs;
  private final Aggregation aggregation;
  private final Dense neighbors;
  private final Dense root;

  /** With the mean, within one type. */
  public SageLayer(NDManager manager, int inputs, int outputs) {
    this(manager, inputs, inputs, outputs, Aggregation.MEAN);
  }

  public SageLayer(
      NDManager manager,
      int sourceInputs,
      int destinationInputs,
      int outputs,
      Aggregation aggregation) {
    super(sourceInputs, outputs);
    this.destinationInputs = destinationInputs;
    this.aggregation = aggregation;
    neighbors = addChildBlock("neighbors", new Dense(manager, sourceInputs, outputs));
    root =
        addChildBlock(
            "root",
            new Dense(
                manager,
                destinationInputs,
                outputs,
                1 / Math.sqrt(destinationInputs),
                OptionalDouble.empty()));
  }

  @Override
  OptionalInt destinationInputs(DeviceEdges edges) {
    return OptionalInt.of(destinationInputs);
  }

  @Override
  NDArray update(Weights weights, NDArray sources, NDArray targets, DeviceEdges edges) {
    return neighbors
        .forward(weights, aggregation.apply(sources, edges))
        .add(root.forward(weights, targets));
  }
}
