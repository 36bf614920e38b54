package io.graphflux.live.internal.log;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;

/** A batch or a copy would hold a node that was erased, or depends on its values. */
public final class ErasedException extends GraphFluxException {
  private static final long serialVersionUID = 1L;
  private static final String WAY_OUT = " Take a version from after the erasure.";

  public ErasedException(String message) {
    super(message);
  }

  public static ErasedException holding(String what, String type, long id) {
    return new ErasedException(
        what
            + " would hold node "
            + id
            + " of type "
            + Messages.quote(type)
            + ", which was erased."
            + WAY_OUT);
  }

  public static ErasedException needing(String column) {
    return new ErasedException(
        "The batch depends on a value of "
            + Messages.quote(column)
            + " that was erased with its node."
            + WAY_OUT);
  }

  public static ErasedException ofTimes() {
    return new ErasedException(
        "The plan's time column was erased with a node, so the times of the updates before that are"
            + " unknown. Use another time column until those leave retention. From now on, name it"
            + " in graphflux erase --keep.");
  }
}
