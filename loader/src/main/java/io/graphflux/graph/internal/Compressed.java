package io.graphflux.graph.internal;

import io.graphflux.memory.internal.PairTable;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Edges in CSC or CSR form: grouped by one end, their owner. A group's entries are in edge-id
 * order.
 *
 * @param neighbors int32, the other end of each entry
 * @param edgeIds int32 or int64; null where every entry's id is its position
 */
public record Compressed(GroupOffsets offsets, Rows neighbors, @Nullable Rows edgeIds) {
  /** Sees each edge. */
  interface Visitor {
    void visit(long edgeId, long source, long destination);
  }

  /**
   * Groups by {@code owners}, whose ids must all be below {@code ownerCount}. Its time and memory
   * grow with the edges, however many nodes there are.
   */
  public static Compressed of(Rows owners, Rows others, int ownerCount, Space space) {
    return GroupOffsets.areSparse(owners.count(), ownerCount)
        ? sparse(owners, others, ownerCount, space)
        : CountingSort.compress(owners, others, ownerCount, space);
  }

  private static Compressed sparse(Rows owners, Rows others, int ownerCount, Space space) {
    int count = (int) owners.count();
    long[] order = new long[count];
    Arrays.setAll(order, edge -> PairTable.pair((int) owners.integer(edge), edge));
    Arrays.sort(order);
    boolean grouped = IntStream.range(0, count).allMatch(at -> PairTable.low(order[at]) == at);
    Rows sorted = Rows.allocate(space, count, Integer.BYTES);
    Rows neighbors = Rows.allocate(space, count, Integer.BYTES);
    Rows edgeIds = grouped ? null : Rows.allocate(space, count, Integer.BYTES);
    for (int entry = 0; entry < count; entry++) {
      int edge = PairTable.low(order[entry]);
      sorted.putInteger(entry, PairTable.high(order[entry]));
      neighbors.putInteger(entry, others.integer(edge));
      if (edgeIds != null) {
        edgeIds.putInteger(entry, edge);
      }
    }
    return new Compressed(new SparseOffsets(sorted, ownerCount), neighbors, edgeIds);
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
    long[] sum = {0};
    offsets.forEachGroup(
        (owner, start, end) -> {
          if (start < 0 || end < start || end > neighbors.count()) {
            throw new IllegalArgumentException(
                "the offsets of node " + owner + " are out of range");
          }
          for (long entry = start, previous = -1; entry < end; entry++) {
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
            sum[0] += EdgeList.hash(edge, source, destination);
            previous = edge;
          }
        });
    if (offsets.integer(0) != 0 || offsets.integer(offsets.count() - 1) != neighbors.count()) {
      throw new IllegalArgumentException("its offsets do not cover its entries");
    }
    return sum[0];
  }
}
