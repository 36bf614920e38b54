package io.graphflux.draw.internal;

import io.graphflux.memory.internal.PairTable;
import io.graphflux.memory.internal.RadixSort;
import java.util.Arrays;

/**
 * A high-degree node's stored edges, sorted by neighbour, to find those with one neighbour by
 * binary search.
 */
final class NeighborIndex {
  /** Each edge's neighbour above its rank, sorted. */
  private final long[] pairs;

  NeighborIndex(StoredGroup group) {
    long[] byRank = new long[group.size()];
    group.edges().readNeighbors(group.start(), group.start() + group.size(), byRank);
    Arrays.setAll(byRank, rank -> PairTable.pair((int) byRank[rank], rank));
    pairs = RadixSort.byHighHalf(byRank);
  }

  static long bytesFor(int size) {
    return (long) size * Long.BYTES;
  }

  /** The first rank from this one on that has the neighbour, or else the group's size. */
  int next(int neighbor, int fromRank) {
    int found = Arrays.binarySearch(pairs, PairTable.pair(neighbor, fromRank));
    int at = found < 0 ? -found - 1 : found;
    return at < pairs.length && PairTable.high(pairs[at]) == neighbor
        ? PairTable.low(pairs[at])
        : pairs.length;
  }
}
