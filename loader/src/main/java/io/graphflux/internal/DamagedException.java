package io.graphflux.internal;

import io.graphflux.GraphFluxException;
import org.jspecify.annotations.Nullable;

/** Stored bytes are corrupt. Retrying does not help. */
public final class DamagedException extends GraphFluxException {
  private static final long serialVersionUID = 1L;

  public DamagedException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
