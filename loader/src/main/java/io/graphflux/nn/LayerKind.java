package io.graphflux.nn;

import ai.djl.ndarray.NDManager;

/** The layers that a {@link Gnn} can be made of. */
public enum LayerKind {
  /** {@link SageLayer}, with the mean. */
  SAGE,
  /** {@link GcnLayer}. */
  GCN,
  /** {@link GinLayer}. */
  GIN;

  GraphLayer create(NDManager manager, int sourceInputs, int destinationInputs, int outputs) {
    return switch (this) {
      case SAGE ->
          new SageLayer(manager, sourceInputs, destinationInputs, outputs, Aggregation.MEAN);
      case GCN -> new GcnLayer(manager, sourceInputs, outputs);
      case GIN -> new GinLayer(manager, sourceInputs, destinationInputs, outputs);
    };
  }
}
