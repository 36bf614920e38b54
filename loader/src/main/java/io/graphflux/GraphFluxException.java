package io.graphflux;

import org.jspecify.annotations.Nullable;

/**
 * A failure of data, a file or a worker. Its message is one line that names the cause and the way
 * out.
 *
 * <p>A wrong call, such as a plan that does not fit its graph, is an {@link
 * IllegalArgumentException} instead, and use after {@code close()} an {@link
 * IllegalStateException}.
 */
public class GraphFluxException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public GraphFluxException(String message) {
    super(message);
  }

  public GraphFluxException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
