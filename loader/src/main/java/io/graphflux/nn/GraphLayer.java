package io.graphflux.nn;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import io.graphflux.device.DeviceEdges;
import io.graphflux.device.internal.Torch;
import java.util.OptionalInt;

/**
 * A layer that gives each destination of some edges a new state. As a DJL block it takes {@code x}
 * and an edge index among its rows, whose range it checks. Results belong to the manager of the
 * edges.
 */
public abstract class GraphLayer extends WeightedBlock {
  private final int sourceInputs;
  private final int outputs;

  GraphLayer(int sourceInputs, int outputs) {
    this.sourceInputs = sourceInputs;
    this.outputs = outputs;
  }

  /** For edges within one type, whose destinations are its first nodes. */
  public NDArray forward(NDArray x, DeviceEdges edges) {
    return forward(x, x, edges);
  }

  /** For edges between two types. Rows past the edges' counts of nodes are ignored. */
  public NDArray forward(NDArray sources, NDArray destinations, DeviceEdges edges) {
    return forward(Weights.OWN, sources, destinations, edges);
  }

  NDArray forward(Weights weights, NDArray sources, NDArray destinations, DeviceEdges edges) {
    destinationInputs(edges).ifPresent(width -> checked(destinations, width));
    return update(
        weights,
        checked(sources, sourceInputs),
        Torch.head(edges.sources().values(), destinations, edges.destinationCount()),
        edges);
  }

  /** The width of the destinations' states, if the layer reads them on these edges. */
  abstract OptionalInt destinationInputs(DeviceEdges edges);

  /** Another shape might be broadcast to a result that looks right. */
  private static NDArray checked(NDArray x, int width) {
    if (x.getShape().dimension() != 2
        || x.size(1) != width
        || x.getDataType() != DataType.FLOAT32) {
      throw new IllegalArgumentException(
          "The layer takes rows of "
              + width
              + " float32, unlike "
              + x.getDataType()
              + " of shape "
              + x.getShape()
              + ".");
    }
    return x;
  }

  /** There is a row of {@code targets} for each destination. */
  abstract NDArray update(Weights weights, NDArray sources, NDArray targets, DeviceEdges edges);

  @Override
  NDList compute(Weights weights, NDList inputs, boolean training) {
    if (inputs.size() != 2) {
      throw new IllegalArgumentException(
          "A graph layer takes two tensors, x and an edge index, not " + inputs.size() + ".");
    }
    NDArray x = checked(inputs.get(0), sourceInputs);
    DeviceEdges edges = DeviceEdges.of(inputs.get(1), x.size(0));
    edges.sources().validate();
    edges.destinations().validate();
    return new NDList(forward(weights, x, x, edges));
  }

  @Override
  public Shape[] getOutputShapes(Shape[] shapes) {
    return new Shape[] {new Shape(shapes[0].get(0), outputs)};
  }
}
