package io.graphflux.stream.internal.source;

import java.util.Locale;

/**
 * Where a batch spends its time on the way to the trainer. Its {@code toString} is its name in
 * metrics.
 */
public enum Stage {
  /** Waiting for a sampling thread, or for a feeder to record the batch. */
  QUEUE,
  SAMPLE,
  GATHER,
  /** Crossing the wire. */
  TRANSFER;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
