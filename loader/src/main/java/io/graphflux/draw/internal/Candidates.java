package io.graphflux.draw.internal;

/** Nodes in the order of their time, so that a seed's past is a prefix. A node may repeat. */
public interface Candidates {
  /** What {@link #nodeAt} gives for a place that holds no candidate of this seed. */
  int EMPTY = -1;

  /** Those of one seed of a batch. Only in a live graph do they differ by more than a prefix. */
  default Candidates seenBy(int seedRow, long latest) {
    return this;
  }

  long countUpTo(long latest);

  int nodeAt(long rank);
}
