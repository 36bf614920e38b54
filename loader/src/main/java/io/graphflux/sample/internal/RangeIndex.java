package io.graphflux.sample.internal;

import java.util.Arrays;

/** The way from a node id to its local index in a batch of whole graphs, whose ids are runs. */
final class RangeIndex {
  private final int[] ptr;

  /** By graph: what to add to a node id. */
  private final int[] shifts;

  RangeIndex(int[] nodeIds, int[] ptr) {
    this.ptr = ptr;
    shifts = new int[ptr.length - 1];
    Arrays.setAll(shifts, row -> ptr[row] < ptr[row + 1] ? ptr[row] - nodeIds[ptr[row]] : 0);
  }

  /** A node's local index, or -1 if it is not in the graph of that row. */
  int find(int seedRow, int nodeId) {
    int local = nodeId + shifts[seedRow];
    return local >= ptr[seedRow] && local < ptr[seedRow + 1] ? local : -1;
  }
}
