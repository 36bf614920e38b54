package io.graphflux.nn;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import io.graphflux.device.DeviceEdges;
import java.util.OptionalDouble;
import java.util.OptionalInt;

/**
 * PyG's {@code GCNConv}: a map of the symmetrically normalised sum over the neighbours. Within one
 * type each node counts as its own neighbour, once. Degrees are those in the batch, before any
 * trim.
 */
public final class GcnLayer extends GraphLayer {
  private final int inputs;
  private final Dense map;

  public GcnLayer(NDManager manager, int inputs, int outputs) {
    super(inputs, outputs);
    this.inputs = inputs;
    map =
        addChildBlock(
            "map",
            new Dense(
                manager,
                inputs,
                outputs,
                Math.sqrt(6.0 / (inputs + outputs)),
                OptionalDouble.of(0)));
  }

  @Override
  OptionalInt destinationInputs(DeviceEdges edges) {
    return edges.isOneType() ? OptionalInt.of(inputs) : OptionalInt.empty();
  }

  @Override
  NDArray update(Weights weights, NDArray sources, NDArray targets, DeviceEdges edges) {
    if (!edges.isOneType()) {
      return map.forward(weights, Aggregation.weightedSum(sources, edges, edges.symmetricNorm()));
    }
    NDList norm = edges.loopedNorm();
    return map.forward(
        weights,
        Aggregation.weightedSum(sources, edges, norm.get(0)).add(targets.mul(norm.get(1))));
  }
}
