package io.graphflux.graph.internal;

import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;

/**
 * The {@code indptr} of a CSC or CSR, stored densely or sparsely. Node n owns the entries from
 * offset n up to offset n + 1.
 */
public sealed interface GroupOffsets permits DenseOffsets, SparseOffsets {
  /** Sees one group that has entries. */
  interface GroupVisitor {
    void visit(int owner, long start, long end);
  }

  /** Gives a new size to the group of these entries. */
  interface GroupSize {
    int of(long start, long end);
  }

  /** Whether so few edges are not worth anything that takes room for every node. */
  static boolean areSparse(long edgeCount, long nodeCount) {
    return edgeCount < nodeCount / 4;
  }

  /** The array that a store keeps. */
  Rows rows();

  /** One more than the nodes. */
  long count();

  /** The offset of a node, or after the last node the number of entries. */
  long integer(long node);

  /**
   * For the i-th of {@code n} nodes from a place on, puts where its group starts at 2i, and where
   * it ends at 2i + 1. An empty group may lie anywhere.
   */
  void readBounds(int[] nodes, int from, int n, long[] bounds);

  long ownerOf(long entry);

  /** In the order of their owners. */
  void forEachGroup(GroupVisitor visitor);

  /** The offsets, in the same layout, once no group is larger than it is now. */
  GroupOffsets resized(GroupSize size, Space space);
}
