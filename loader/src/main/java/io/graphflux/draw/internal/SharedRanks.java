package io.graphflux.draw.internal;

import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.PairTable;
import java.util.Arrays;

/**
 * LABOR-0: every neighbour has one random number in a hop, whoever looks at it, and a node takes
 * the entries with the smallest.
 */
final class SharedRanks {
  private final LongList keys = new LongList();
  private final LongList small = new LongList();

  /** Writes the fanout's number of ranks. More entries than that are eligible. */
  void draw(Entries edges, Hop hop, long start, long end, LongList holes, long[] ranks, int at) {
    int degree = edges.degreeToScan(start, end);
    long[] all = keys.reserve(degree);
    edges.readNeighbors(start, end, all);
    for (int rank = 0; rank < degree; rank++) {
      all[rank] = PairTable.pair((int) (DrawKeys.ofNode(hop.key(), (int) all[rank]) >>> 33), rank);
    }
    for (int hole = 0; hole < holes.size(); hole++) {
      all[(int) holes.get(hole)] = Long.MAX_VALUE;
    }
    // Most often enough numbers lie under this cut, and few more, so that only those are sorted.
    int fanout = hop.fanout();
    long cut = (long) ((fanout + Math.sqrt(fanout) + 1) / degree * Long.MAX_VALUE);
    long[] kept = small.reserve(degree);
    int count = keepBelow(cut, all, degree, kept);
    while (count < fanout) {
      cut = cut > Long.MAX_VALUE / 2 ? Long.MAX_VALUE : 2 * cut;
      count = keepBelow(cut, all, degree, kept);
    }
    Arrays.sort(kept, 0, count);
    for (int i = 0; i < fanout; i++) {
      ranks[at + i] = PairTable.low(kept[i]);
    }
  }

  private static int keepBelow(long cut, long[] all, int degree, long[] kept) {
    int count = 0;
    for (int rank = 0; rank < degree; rank++) {
      kept[count] = all[rank];
      count += (int) ((all[rank] - cut) >>> 63);
    }
    return count;
  }
}
