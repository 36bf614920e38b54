package io.graphflux.draw.internal;

import io.graphflux.internal.Mix;

/**
 * The nodes that negatives are drawn from, ordered by time, so that those before a seed's time are
 * a prefix. A node may repeat.
 */
public interface Candidates {
  /** What {@link #nodeAt} gives for a place that holds no candidate of this seed. */
  int EMPTY = -1;

  /** Those of one seed of a batch. Only in a live graph do they differ by more than a prefix. */
  default Candidates seenBy(int seedRow, long latest) {
    return this;
  }

  /** The rank that one attempt draws among the first {@code count}. */
  default long drawRank(long key, int attempt, long count) {
    return Mix.below(key, attempt, count);
  }

  /** Draws one of some of its nodes. */
  default int drawAmong(int[] nodes, long key, int attempt) {
    return nodes[(int) Mix.below(key, attempt, nodes.length)];
  }

  long countUpTo(long latest);

  int nodeAt(long rank);
}
