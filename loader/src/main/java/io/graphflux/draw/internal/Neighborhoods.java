package io.graphflux.draw.internal;

import org.jspecify.annotations.Nullable;

/** One relation of a snapshot through an {@link EdgeView}, on the terms of {@link Snapshot}. */
public interface Neighborhoods {
  /** Draws edges for each node of the frontier. */
  void draw(Hop hop, Frontier frontier, Draws into);

  /**
   * For each i, whether {@code owners[i]} has an edge with {@code neighbors[i]} up to {@code
   * latest[i]}.
   */
  boolean[] test(int[] owners, int[] neighbors, long[] latest);

  /**
   * The owners, to draw negatives from: each once, or once for each of its edges.
   *
   * @param time the column that says from when an owner exists, or null if all always do
   */
  Candidates owners(boolean byDegree, @Nullable String time);
}
