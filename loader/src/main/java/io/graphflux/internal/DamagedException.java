package io.graphflux.internal;

import io.graphflux.GraphFluxException;
import org.jspecify.annotations.Nullable;

/** Bytes that were stored are not the ones that were written. Asking again does not help. */
public final class DamagedException extends GraphFluxException {
  private static final long serialVersionUID = 1L;

  public DamagedException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
