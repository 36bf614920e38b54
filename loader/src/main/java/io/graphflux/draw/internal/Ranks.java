package io.graphflux.draw.internal;

import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Search;
import java.util.Arrays;

/**
 * Uniform sampling for one node: picks ranks below its degree from its key, and writes {@code start
 * + rank} for each.
 *
 * <p>Without replacement this is Floyd's algorithm: step s draws from 0 to {@code degree - fanout +
 * s}, and takes that upper end instead if the draw is taken already. The three forms below differ
 * only in how they remember what is taken, and give the same ranks.
 */
final class Ranks {
  /** Beyond this fanout a hash table is faster than a scan of the earlier picks. */
  private static final int LONGEST_SCAN = 48;

  private final LongList table = new LongList();

  void draw(Hop hop, long key, long start, long degree, long[] picked, int at) {
    if (hop.replace()) {
      withReplacement(key, start, degree, hop.fanout(), picked, at);
    } else {
      withoutReplacement(key, start, degree, hop.fanout(), picked, at);
    }
  }

  /** Turns a rank among the entries that are not at these ascending ranks into one among all. */
  static long skipping(LongList holes, long rank) {
    return holes.size() == 0
        ? rank
        : rank + Search.first(0, holes.size(), hole -> holes.get((int) hole) - hole > rank);
  }

  static void withReplacement(
      long key, long start, long degree, int fanout, long[] picked, int at) {
    for (int step = 0; step < fanout; step++) {
      picked[at + step] = start + Mix.below(key, step, degree);
    }
  }

  void withoutReplacement(long key, long start, long degree, int fanout, long[] picked, int at) {
    if (degree <= Long.SIZE) {
      withBitmask(key, start, (int) degree, fanout, picked, at);
    } else if (fanout <= LONGEST_SCAN) {
      withScan(key, start, degree, fanout, picked, at);
    } else {
      withTable(key, start, degree, fanout, picked, at);
    }
  }

  private static void withBitmask(
      long key, long start, int degree, int fanout, long[] picked, int at) {
    long taken = 0;
    for (int step = 0; step < fanout; step++) {
      int top = degree - fanout + step;
      int rank = (int) Mix.below(key, step, top + 1L);
      rank += (top - rank) & -(int) (taken >>> rank & 1);
      taken |= 1L << rank;
      picked[at + step] = start + rank;
    }
  }

  private static void withScan(
      long key, long start, long degree, int fanout, long[] picked, int at) {
    // A shift counts modulo 64, so this marks the low six bits of each pick, and spares most scans.
    long perhapsTaken = 0;
    for (int step = 0; step < fanout; step++) {
      long top = degree - fanout + step;
      long entry = start + Mix.below(key, step, top + 1);
      if ((perhapsTaken >>> entry & 1) != 0 && contains(picked, at, step, entry)) {
        entry = start + top;
      }
      perhapsTaken |= 1L << entry;
      picked[at + step] = entry;
    }
  }

  private static boolean contains(long[] picked, int at, int count, long entry) {
    for (int i = at; i < at + count; i++) {
      if (picked[i] == entry) {
        return true;
      }
    }
    return false;
  }

  private void withTable(long key, long start, long degree, int fanout, long[] picked, int at) {
    int size = Integer.highestOneBit(fanout) * 4;
    long[] slots = table.reserve(size);
    Arrays.fill(slots, 0, size, -1);
    for (int step = 0; step < fanout; step++) {
      long top = degree - fanout + step;
      long rank = Mix.below(key, step, top + 1);
      if (!add(slots, size - 1, rank)) {
        rank = top;
        add(slots, size - 1, rank);
      }
      picked[at + step] = start + rank;
    }
  }

  private static boolean add(long[] slots, int mask, long rank) {
    int slot = (int) Mix.scramble(rank) & mask;
    while (slots[slot] >= 0 && slots[slot] != rank) {
      slot = (slot + 1) & mask;
    }
    boolean added = slots[slot] < 0;
    slots[slot] = rank;
    return added;
  }
}
