package io.graphflux.sample.internal.subgraph;

import io.graphflux.memory.internal.IntList;
import java.util.Arrays;

/**
 * Maps node ids to local indices by an array of 4 bytes for each node of the graph, which holds
 * {@code base + local index}. Raising the base makes every entry stale at once, so nothing is
 * cleared between batches.
 */
public final class DenseIndex {
  private static final int READ_AHEAD = 512;

  private final int[] table;
  private int base;
  private int used;

  /** Written only so that the compiler keeps the reads ahead. */
  @SuppressWarnings("UnusedVariable")
  private int touched;

  public DenseIndex(int nodeCount, int firstBase) {
    table = new int[nodeCount];
    base = firstBase;
  }

  int capacity() {
    return table.length;
  }

  /** Starts a batch. A repeated seed is found at its first copy. */
  public void start(int[] seeds) {
    long nextBase = (long) base + used;
    if (nextBase + table.length + seeds.length > Integer.MAX_VALUE) {
      Arrays.fill(table, 0);
      nextBase = 1;
    }
    base = (int) nextBase;
    used = seeds.length;
    for (int localIndex = seeds.length - 1; localIndex >= 0; localIndex--) {
      table[seeds[localIndex]] = base + localIndex;
    }
  }

  /** A node's local index, or a negative number. */
  int find(int nodeId) {
    return table[nodeId] - base;
  }

  /** Replaces node ids by what {@link #find} gives, and tells whether all were found. */
  boolean findAll(int[] ids, int from, int to) {
    int currentBase = base;
    int signs = 0;
    for (int i = from; i < to; i++) {
      int local = table[ids[i]] - currentBase;
      ids[i] = local;
      signs |= local;
    }
    return signs >= 0;
  }

  /** Replaces node ids by local indices, and appends to {@code nodeIds} each node that is new. */
  public void relabel(int[] ids, int from, int to, IntList nodeIds) {
    for (int start = from; start < to; start += READ_AHEAD) {
      int end = Math.min(to, start + READ_AHEAD);
      readAhead(ids, start, end);
      assign(ids, start, end, nodeIds);
    }
  }

  /** A bare loop, so that its cache misses overlap. Those of the next loop depend on each other. */
  private void readAhead(int[] ids, int from, int to) {
    int sum = 0;
    for (int i = from; i < to; i++) {
      sum += table[ids[i]];
    }
    touched = sum;
  }

  /** Free of branches, because whether a node is new cannot be predicted. */
  private void assign(int[] ids, int from, int to, IntList nodeIds) {
    int[] reached = nodeIds.reserve(to - from);
    int count = nodeIds.size();
    int currentBase = base;
    for (int i = from; i < to; i++) {
      int nodeId = ids[i];
      int known = table[nodeId] - currentBase;
      int isNew = known >> 31;
      int localIndex = (count & isNew) | (known & ~isNew);
      table[nodeId] = currentBase + localIndex;
      reached[count] = nodeId;
      count -= isNew;
      ids[i] = localIndex;
    }
    nodeIds.resize(count);
    used = count;
  }
}
