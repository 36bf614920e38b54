package io.graphflux.gpu.internal;

import io.graphflux.GraphFluxException;

/** A batch that a GPU made differs from the same batch made on the CPU. */
final class GpuMismatchException extends GraphFluxException {
  private static final long serialVersionUID = 1;

  GpuMismatchException(String message) {
    super(message);
  }
}
