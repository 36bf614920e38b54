package io.graphflux.live.internal.log;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Setting;

/** A version, or a batch that needs one, is older than the graph's retention. */
public final class VersionGoneException extends GraphFluxException {
  private static final long serialVersionUID = 1L;

  public VersionGoneException(String message) {
    super(message);
  }

  public VersionGoneException(String what, long oldest) {
    super(
        what
            + " is gone: the oldest version that the graph retains is "
            + oldest
            + ". Take a later one, or feed with a longer retention ("
            + Setting.RETAIN
            + ").");
  }
}
