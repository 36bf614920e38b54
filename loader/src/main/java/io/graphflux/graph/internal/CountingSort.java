package io.graphflux.graph.internal;

import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;

/** Groups edges by one end in linear time. It is stable, so each group stays in edge-id order. */
public final class CountingSort {
  private CountingSort() {}

  /** Groups by {@code owners}, whose ids must all be below {@code ownerCount}. */
  public static Compressed compress(Rows owners, Rows others, int ownerCount, Space space) {
    long edgeCount = owners.count();
    Rows offsets = Rows.allocate(space, ownerCount + 1L, Long.BYTES);
    Rows neighbors = Rows.allocate(space, edgeCount, Integer.BYTES);
    long[] next = new long[ownerCount];
    boolean sorted = countDegrees(owners, next);
    toOffsets(next, offsets);
    if (sorted) {
      for (long edge = 0; edge < edgeCount; edge++) {
        neighbors.putInteger(edge, others.integer(edge));
      }
      return new Compressed(offsets, neighbors, null);
    }
    Rows edgeIds =
        Rows.allocate(
            space, edgeCount, edgeCount <= Integer.MAX_VALUE ? Integer.BYTES : Long.BYTES);
    for (long edge = 0; edge < edgeCount; edge++) {
      long entry = next[(int) owners.integer(edge)]++;
      neighbors.putInteger(entry, others.integer(edge));
      edgeIds.putInteger(entry, edge);
    }
    return new Compressed(offsets, neighbors, edgeIds);
  }

  /** Fills in the degrees, and says whether the edges are grouped already. */
  private static boolean countDegrees(Rows owners, long[] degrees) {
    boolean sorted = true;
    long previous = 0;
    for (long edge = 0; edge < owners.count(); edge++) {
      long owner = owners.integer(edge);
      degrees[(int) owner]++;
      sorted &= owner >= previous;
      previous = owner;
    }
    return sorted;
  }

  /** Turns each degree into the start of its group. */
  private static void toOffsets(long[] degrees, Rows offsets) {
    long end = 0;
    for (int node = 0; node < degrees.length; node++) {
      long degree = degrees[node];
      degrees[node] = end;
      end += degree;
      offsets.putInteger(node + 1L, end);
    }
  }
}
