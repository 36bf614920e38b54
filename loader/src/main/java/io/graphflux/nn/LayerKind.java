package io.graphflux.nn;

import ai.djl.ndarray.NDManager;

/** The layers that a {@link Gnn} can be made of. */
public enum LayerKind {
  /** {@link SageLayer}, with the mean. */
  SAGE,
  /** {@link GcnLayer}. */
  GCN,
  /** {@link GinLayer}. */
  GIN,
  /** {@link GatLayer}, with heads of 16 outputs if the width divides into such, and else one. */
  GAT;

  private static final int HEAD_WIDTH = 16;

  GraphLayer create(
      NDManager manager, int sourceInputs, int destinationInputs, int outputs, boolean oneType) {
    return switch (this) {
      case SAGE ->
          new SageLayer(manager, sourceInputs, destinationInputs, outputs, Aggregation.MEAN);
      case GCN -> new GcnLayer(manager, sourceInputs, outputs);
      case GIN -> new GinLayer(manager, sourceInputs, destinationInputs, outputs);
      case GAT -> {
        int heads = outputs % HEAD_WIDTH == 0 ? outputs / HEAD_WIDTH : 1;
        yield oneType
            ? new GatLayer(manager, sourceInputs, outputs, heads)
            : new GatLayer(manager, sourceInputs, destinationInputs, outputs, heads);
      }
    };
  }
}
