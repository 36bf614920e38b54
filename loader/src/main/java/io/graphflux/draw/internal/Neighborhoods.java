package io.graphflux.draw.internal;

import org.jspecify.annotations.Nullable;

/**
 * Samples neighbours and tests for edges in one relation, as an {@link EdgeView} shows it. The
 * rules of {@link Snapshot} for threads and pinning apply.
 */
public interface Neighborhoods {
  /**
   * The same for a plan with this time column, which sees no later update of a weight. The view has
   * no column where neither the edges nor their neighbours do.
   */
  default Neighborhoods datedBy(@Nullable String timeColumn, long latest) {
    return this;
  }

  /** Draws edges for each node of the frontier. */
  void draw(Hop hop, Frontier frontier, Draws into);

  /**
   * For each i, whether {@code owners[i]} has an edge with {@code neighbors[i]} up to {@code
   * latest[i]}.
   */
  boolean[] test(int[] owners, int[] neighbors, long[] latest);

  /** The same as these seeds see it, which in a feeder's batch may be at different moments. */
  default boolean[] test(int[] owners, int[] neighbors, long[] latest, int[] seedRows) {
    return test(owners, neighbors, latest);
  }

  /** Whether a test that finds an edge also finds it for any other seed that is no earlier. */
  default boolean growsWithTime() {
    return false;
  }

  /** As {@link Snapshot#nodes}, but the owners, each once for each of its edges. */
  Candidates ownersByDegree(@Nullable String time);
}
