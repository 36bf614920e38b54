package io.graphflux.sample.internal.block;

import java.util.Locale;

/**
 * The order of the edges in every sample of a plan. Its {@code toString} is its name in the schema.
 */
public enum EdgeOrder {
  /** By destination, and each comes from a node that was reached no later than in its own hop. */
  HOP,
  /** By destination. */
  DESTINATION,
  /** As a user's sampler gave them. */
  GIVEN;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
