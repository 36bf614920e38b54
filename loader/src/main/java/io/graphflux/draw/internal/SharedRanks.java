package io.graphflux.draw.internal;

import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.PairTable;
import java.util.Arrays;

/**
 * LABOR-0: every neighbour has one random number in a hop, whoever looks at it, and a node takes
 * the entries with the smallest. A <i>lot</i> is such a number above the entry's rank, so that no
 * two of a node are equal.
 */
final class SharedRanks {
  /** Up to so many lots, counting the smaller ones for each is faster than a sort's branches. */
  private static final int MOST_COUNTED = 40;

  private static final int AT_ONCE = 4;
  private static final int FEWEST_TO_BRANCH = 64;

  private final LongList neighbors = new LongList();
  private final LongList small = new LongList();
  private final long[] ordered = new long[MOST_COUNTED + 1];

  /** Writes the fanout's number of ranks. More entries than that are eligible. */
  void draw(Entries edges, Hop hop, long start, long end, LongList holes, long[] ranks, int at) {
    int degree = edges.degreeToScan(start, end);
    long[] all = neighbors.reserve(degree);
    edges.readNeighbors(start, end, all);
    int fanout = hop.fanout();
    long[] lots = small.reserve(degree + AT_ONCE);
    // Most often enough lots lie under this cut, and few more, so that only those are ordered.
    long cut = (long) ((fanout + Math.sqrt(fanout) + 1) / degree * Long.MAX_VALUE);
    int count;
    do {
      int kept =
          degree < FEWEST_TO_BRANCH
              ? keepMany(cut, hop.key(), all, degree, lots)
              : keepFew(cut, hop.key(), all, degree, lots);
      count = without(holes, lots, kept);
      cut = cut > Long.MAX_VALUE / 2 ? Long.MAX_VALUE : 2 * cut;
    } while (count < fanout);
    long[] smallest = inOrder(lots, count);
    for (int i = 0; i < fanout; i++) {
      ranks[at + i] = PairTable.low(smallest[i]);
    }
  }

  /** Lists the lots below a cut, with no branch to be mispredicted. */
  private static int keepMany(long cut, long key, long[] neighbors, int degree, long[] lots) {
    int count = 0;
    for (int rank = 0; rank < degree; rank++) {
      long lot = (DrawKeys.lotOf(key, neighbors[rank]) << Integer.SIZE) + rank;
      lots[count] = lot;
      count += (int) ((lot - cut) >>> 63);
    }
    return count;
  }

  /** Likewise, with less work for each lot that is not kept. */
  private static int keepFew(long cut, long key, long[] neighbors, int degree, long[] lots) {
    int count = 0;
    long largest = cut >>> Integer.SIZE;
    for (int rank = 0; rank < degree; rank++) {
      long number = DrawKeys.lotOf(key, neighbors[rank]);
      if (number <= largest) {
        lots[count++] = (number << Integer.SIZE) + rank;
      }
    }
    return count;
  }

  private static int without(LongList holes, long[] lots, int count) {
    if (holes.size() == 0) {
      return count;
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
      if (Arrays.binarySearch(holes.array(), 0, holes.size(), PairTable.low(lots[i])) < 0) {
        lots[kept++] = lots[i];
      }
    }
    return kept;
  }

  private long[] inOrder(long[] lots, int count) {
    if (count > MOST_COUNTED) {
      Arrays.sort(lots, 0, count);
      return lots;
    }
    for (int i = 0; i < AT_ONCE; i++) {
      lots[count + i] = Long.MAX_VALUE;
    }
    for (int i = 0; i < count; i += AT_ONCE) {
      place(lots, count, lots[i], lots[i + 1], lots[i + 2], lots[i + 3]);
    }
    return ordered;
  }

  /** Puts each of four lots after as many as are smaller. */
  private void place(long[] lots, int count, long a, long b, long c, long d) {
    long beforeA = 0;
    long beforeB = 0;
    long beforeC = 0;
    long beforeD = 0;
    // With an int counter the compiler would unroll this, at a cost that so short a loop never
    // earns.
    for (long i = 0; i < count; i++) {
      long lot = lots[(int) i];
      beforeA += (lot - a) >>> 63;
      beforeB += (lot - b) >>> 63;
      beforeC += (lot - c) >>> 63;
      beforeD += (lot - d) >>> 63;
    }
    ordered[(int) beforeA] = a;
    ordered[(int) beforeB] = b;
    ordered[(int) beforeC] = c;
    ordered[(int) beforeD] = d;
  }
}
