package io.graphflux.nn.internal;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.nn.Activation;
import ai.djl.nn.norm.Dropout;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.internal.Torch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** GraphSAGE with a layer for each hop, and ReLU and dropout between the layers. */
public final class GraphSage {
  private final List<SageLayer> layers = new ArrayList<>();
  private final float dropout;

  /** {@code widths} are those of the input, of each hidden state, and of the output. */
  public GraphSage(Torch torch, NDManager manager, List<Integer> widths, float dropout) {
    for (int i = 1; i < widths.size(); i++) {
      layers.add(new SageLayer(torch, manager, widths.get(i - 1), widths.get(i)));
    }
    this.dropout = dropout;
  }

  public List<NDArray> parameters() {
    return layers.stream().flatMap(layer -> layer.parameters().stream()).toList();
  }

  /**
   * The seeds' outputs. Each layer works on one hop fewer than the last, since the outer hops can
   * no longer reach the seeds.
   */
  public NDArray forward(NDArray x, DeviceBatch batch, boolean training) {
    int[] nodesPerHop = batch.batch().numSampledNodes();
    int[] edgesPerHop = batch.batch().numSampledEdges();
    NDArray state = x;
    for (int i = 0; i < layers.size(); i++) {
      int hops = layers.size() - i;
      state =
          layers
              .get(i)
              .forward(
                  state,
                  batch.edgeIndex(),
                  Arrays.stream(nodesPerHop, 0, hops).sum(),
                  Arrays.stream(edgesPerHop, 0, hops).sum());
      if (hops > 1) {
        state = Dropout.dropout(Activation.relu(state), dropout, training).head();
      }
    }
    return state;
  }
}
