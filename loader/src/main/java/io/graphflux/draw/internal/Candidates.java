package io.graphflux.draw.internal;

/** Nodes in the order of their time, so that a seed's past is a prefix. A node may repeat. */
public interface Candidates {
  long countUpTo(long latest);

  int nodeAt(long rank);
}
