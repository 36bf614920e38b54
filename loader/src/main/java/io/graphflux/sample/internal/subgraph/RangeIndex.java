package io.graphflux.sample.internal.subgraph;

import java.util.Arrays;

/**
 * Maps node ids to local indices in a batch of whole graphs, where each graph's ids are a range.
 */
final class RangeIndex {
  private final int[] ptr;

  /** By graph: what to add to a node id. */
  private final int[] shifts;

  RangeIndex(int[] nodeIds, int[] ptr) {
    this.ptr = ptr;
    shifts = new int[ptr.length - 1];
    Arrays.setAll(shifts, row -> ptr[row] < ptr[row + 1] ? ptr[row] - nodeIds[ptr[row]] : 0);
  }

  int graphs() {
    return shifts.length;
  }

  /** The local index of a graph's first node. */
  int startOf(int seedRow) {
    return ptr[seedRow];
  }

  /** Replaces node ids by local indices, and gives whether all are of the graph of that row. */
  boolean relabel(int seedRow, int[] ids, int from, int to) {
    int shift = shifts[seedRow];
    int first = ptr[seedRow];
    int last = ptr[seedRow + 1] - 1;
    int signs = 0;
    for (int i = from; i < to; i++) {
      int local = ids[i] + shift;
      signs |= (local - first) | (last - local);
      ids[i] = local;
    }
    return signs >= 0;
  }
}
