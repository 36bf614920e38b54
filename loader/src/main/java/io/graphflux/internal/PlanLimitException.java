package io.graphflux.internal;

import io.graphflux.GraphFluxException;

/** A batch exceeds a limit that every worker has, so retrying on another worker would not help. */
public final class PlanLimitException extends GraphFluxException {
  private static final long serialVersionUID = 1L;

  public PlanLimitException(String message) {
    super(message);
  }
}
