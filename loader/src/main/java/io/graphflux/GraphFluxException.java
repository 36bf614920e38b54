package io.graphflux;

import io.graphflux.internal.Internal;
import io.graphflux.internal.Setting;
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

  private final transient @Nullable String marked;

  public GraphFluxException(String message) {
    super(Setting.spell(message));
    marked = message;
  }

  public GraphFluxException(String message, @Nullable Throwable cause) {
    super(Setting.spell(message), cause);
    marked = message;
  }

  /** The message before its settings were spelled. Serialization drops it. */
  @Internal
  public @Nullable String marked() {
    return marked;
  }
}
