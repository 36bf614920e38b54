package io.graphflux.graph.internal;

import io.graphflux.memory.internal.Rows;
import org.jspecify.annotations.Nullable;

/**
 * Edges grouped by one end. Node n owns the entries from {@code offsets[n]} up to {@code offsets[n
 * + 1]}, in edge-id order.
 *
 * @param offsets int64
 * @param neighbors int32, the other end of each entry
 * @param edgeIds int32 or int64; null where every entry's id is its position
 */
public record Compressed(Rows offsets, Rows neighbors, @Nullable Rows edgeIds) {
  /** Sees each edge. */
  interface Visitor {
    void visit(long edgeId, long source, long destination);
  }

  public long edgeId(long entry) {
    return edgeIds == null ? entry : edgeIds.integer(entry);
  }

  /**
   * Visits every edge, and gives their hash.
   *
   * @throws IllegalArgumentException at an offset or id that is out of range or out of order
   */
  long walk(int neighborCount, boolean byDestination, Visitor visitor) {
    long sum = 0;
    long entry = 0;
    for (long owner = 0; owner < offsets.count() - 1; owner++) {
      long end = offsets.integer(owner + 1);
      if (offsets.integer(owner) != entry || end < entry || end > neighbors.count()) {
        throw new IllegalArgumentException("the offsets of node " + owner + " are out of range");
      }
      for (long previous = -1; entry < end; entry++) {
        long neighbor = neighbors.integer(entry);
        long edge = edgeId(entry);
        if (neighbor < 0
            || neighbor >= neighborCount
            || edge <= previous
            || edge >= neighbors.count()) {
          throw new IllegalArgumentException("entry " + entry + " has an id out of range");
        }
        long source = byDestination ? neighbor : owner;
        long destination = byDestination ? owner : neighbor;
        visitor.visit(edge, source, destination);
        sum += EdgeList.hash(edge, source, destination);
        previous = edge;
      }
    }
    if (entry != neighbors.count() || offsets.integer(0) != 0) {
      throw new IllegalArgumentException("its offsets do not cover its entries");
    }
    return sum;
  }
}
