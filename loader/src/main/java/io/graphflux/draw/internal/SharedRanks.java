package io.graphflux.draw.internal;

import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.PairTable;
import java.util.Arrays;

/**
 * LABOR-0: every neighbour has one random number in a hop, whoever looks at it, and a node takes
 * the entries with the smallest. A <i>lot</i> is such a number above the entry's rank, so that no
 * two of a node are equal.
 *
 * <p>A hop may limit the <i>candidates</i> that a node looks at. They are then consecutive eligible
 * entries from a random one on, and go on at the first after the last.
 */
final class SharedRanks {
  /** Up to so many lots, counting the smaller ones for each is faster than a sort's branches. */
  private static final int MOST_COUNTED = 40;

  private static final int AT_ONCE = 4;
  private static final int RUN = 1024;
  private static final int GROUP = 8;
  private static final int FEWEST_TO_GROUP = 48;

  /** Above every neighbour's number. */
  private static final long NUMBERS = 1L << 31;

  private final long[] run = new long[RUN];
  private final int[] groups = new int[RUN / GROUP];
  private final LongList small = new LongList();
  private final long[] ordered = new long[MOST_COUNTED + 1];

  /** The rank among the eligible entries of a node's first candidate. */
  static long firstCandidate(Hop hop, long nodeKey, long eligible) {
    return hop.candidatesAmong(eligible) < eligible ? Mix.below(nodeKey, 0, eligible) : 0;
  }

  /** Writes the fanout's number of ranks. More entries than that are eligible. */
  void draw(
      Entries edges,
      Hop hop,
      long firstCandidate,
      long start,
      long end,
      LongList holes,
      long[] ranks,
      int at) {
    int degree = edges.degreeToScan(start, end);
    int eligible = degree - holes.size();
    long candidates = hop.candidatesAmong(eligible);
    long beyond = firstCandidate + candidates - eligible;
    int from = (int) Ranks.skipping(holes, firstCandidate);
    int to = beyond >= 0 ? degree : (int) Ranks.skipping(holes, firstCandidate + candidates);
    int wrapped = beyond > 0 ? (int) Ranks.skipping(holes, beyond) : 0;
    int fanout = hop.fanout();
    // Most often enough numbers lie under this cut, and few more, so that only those are ordered.
    long cut = (long) ((fanout + Math.sqrt(fanout) + 1) / candidates * NUMBERS) + 1;
    int count;
    do {
      small.resize(0);
      keepBelow(Math.min(cut, NUMBERS), edges, hop.key(), start, from, to);
      if (wrapped > 0) {
        keepBelow(Math.min(cut, NUMBERS), edges, hop.key(), start, 0, wrapped);
      }
      count = without(holes, small.array(), small.size());
      cut *= 2;
    } while (count < fanout);
    long[] smallest = inOrder(small.array(), count);
    for (int i = 0; i < fanout; i++) {
      ranks[at + i] = PairTable.low(smallest[i]);
    }
  }

  /** Lists the lots of some ranks whose numbers are below a cut. */
  private void keepBelow(long cut, Entries edges, long key, long start, int from, int to) {
    for (long first = from; first < to; first += RUN) {
      int n = edges.readNeighbors(start + first, start + to, run);
      long[] lots = small.reserve(n + GROUP);
      small.resize(
          n < FEWEST_TO_GROUP
              ? keepOneByOne(cut, key, first, n, lots, small.size())
              : keepByGroups(cut, key, first, n, lots, small.size()));
    }
  }

  /** Has no branch to be mispredicted. It gives the new length of the list. */
  private int keepOneByOne(long cut, long key, long firstRank, int n, long[] lots, int before) {
    int count = before;
    for (long i = 0; i < n; i++) {
      long number = Mix.top31(key, run[(int) i]);
      lots[count] = (number << Integer.SIZE) + firstRank + i;
      count += (int) ((number - cut) >>> 63);
    }
    return count;
  }

  /** Likewise, with less work for each lot that is not kept: most groups have none that is. */
  private int keepByGroups(long cut, long key, long firstRank, int n, long[] lots, int before) {
    Mix.top31(key, run, n);
    Arrays.fill(run, n, (n + GROUP - 1) & -GROUP, NUMBERS);
    int found = 0;
    for (int first = 0; first < n; first += GROUP) {
      long signs = 0;
      for (int i = 0; i < GROUP; i++) {
        signs |= run[first + i] - cut;
      }
      groups[found] = first;
      found += (int) (signs >>> 63);
    }
    int count = before;
    for (long group = 0; group < found; group++) {
      int first = groups[(int) group];
      for (int i = 0; i < GROUP; i++) {
        long number = run[first + i];
        lots[count] = (number << Integer.SIZE) + firstRank + first + i;
        count += (int) ((number - cut) >>> 63);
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
