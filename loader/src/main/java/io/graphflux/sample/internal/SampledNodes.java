package io.graphflux.sample.internal;

import io.graphflux.memory.internal.IntList;
import java.util.Arrays;

/**
 * The nodes of one type that a batch has reached, and the way from a node id to its local index.
 *
 * <p>That way is a dense table, 4 bytes for each node of the graph, which holds {@code base + local
 * index}. Raising the base makes every entry stale at once, so nothing is cleared between batches.
 */
final class SampledNodes {
  private static final int READ_AHEAD = 512;

  final IntList nodeIds = new IntList();
  final IntList perHop = new IntList();

  private final int[] table;
  private int base;
  private int frontierStart;
  private int frontierEnd;

  /** Written only so that the compiler keeps the reads ahead. */
  @SuppressWarnings("UnusedVariable")
  private int touched;

  SampledNodes(int nodeCount) {
    this(nodeCount, 1);
  }

  SampledNodes(int nodeCount, int firstBase) {
    table = new int[nodeCount];
    base = firstBase;
  }

  /**
   * Starts a batch. Every copy of a repeated seed keeps its place, and edges come from the first.
   */
  void start(int[] seeds) {
    long nextBase = (long) base + nodeIds.size();
    if (nextBase + table.length + seeds.length > Integer.MAX_VALUE) {
      Arrays.fill(table, 0);
      nextBase = 1;
    }
    base = (int) nextBase;
    nodeIds.resize(0);
    perHop.resize(0);
    frontierEnd = 0;
    for (int seed : seeds) {
      int localIndex = nodeIds.size();
      nodeIds.add(seed);
      if (table[seed] < base) {
        table[seed] = base + localIndex;
      }
    }
    endHop();
  }

  /** Makes the nodes reached since the last call the frontier. */
  void endHop() {
    frontierStart = frontierEnd;
    frontierEnd = nodeIds.size();
    perHop.add(frontierEnd - frontierStart);
  }

  int frontierStart() {
    return frontierStart;
  }

  int frontierEnd() {
    return frontierEnd;
  }

  /** Replaces node ids by local indices, giving the next free one to each node that is new. */
  void relabel(int[] ids, int from, int to) {
    for (int start = from; start < to; start += READ_AHEAD) {
      int end = Math.min(to, start + READ_AHEAD);
      readAhead(ids, start, end);
      assign(ids, start, end);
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
  private void assign(int[] ids, int from, int to) {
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
  }
}
