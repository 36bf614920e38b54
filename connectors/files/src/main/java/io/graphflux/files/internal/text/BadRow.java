package io.graphflux.files.internal.text;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Setting;

/**
 * A line that cannot be parsed as a row. It fails an import, while a feed rejects the line and
 * continues.
 */
public final class BadRow extends GraphFluxException {
  private static final long serialVersionUID = 1L;

  private final String cause;

  BadRow(String place, String cause) {
    super(place + ": " + cause + ".");
    this.cause = cause;
  }

  /** The cause as a sentence, without the place. */
  public String reason() {
    return Setting.spell(Character.toUpperCase(cause.charAt(0)) + cause.substring(1) + ".");
  }
}
