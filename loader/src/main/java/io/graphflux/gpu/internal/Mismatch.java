package io.graphflux.gpu.internal;

import io.graphflux.GraphFluxException;

/** A GPU made another batch than the CPU. */
final class Mismatch extends GraphFluxException {
  private static final long serialVersionUID = 1;

  Mismatch(String message) {
    super(message);
  }
}
