package io.graphflux.sample.internal.block;

import java.util.Locale;

/** What a field of a sample is about. Its {@code toString} is its name in the schema. */
public enum Scope {
  /** A row for each node of a type. */
  NODES,
  /** A row for each edge of a relation. */
  EDGES,
  /** A row for each seed. */
  SEEDS,
  /** A node type as a whole. */
  NODE_TYPE,
  /** A relation as a whole. */
  RELATION,
  /** An array that a user's sampler passes through. */
  EXTRAS,
  /**
   * For a node column of which the trainer holds rows: the local indices of the rows that were
   * sent.
   */
  MISSED,
  /** For a trainer that draws the hops on its GPU. */
  DEVICE,
  /** Where the batch stands in its stream. A digest leaves these out. */
  POSITION;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
