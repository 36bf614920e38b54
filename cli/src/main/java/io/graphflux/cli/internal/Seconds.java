package io.graphflux.cli.internal;

import java.time.Duration;

/** Lengths of time as flags give them. */
final class Seconds {
  private Seconds() {}

  /** In whole milliseconds. Infinity is some decades. */
  static Duration of(double seconds) {
    return Duration.ofMillis((long) (Math.min(seconds, Integer.MAX_VALUE) * 1000));
  }

  static void check(String flag, double seconds) {
    if (!(seconds >= 0)) {
      throw new IllegalArgumentException(
          flag + " must be at least 0 seconds, not " + seconds + ".");
    }
  }
}
