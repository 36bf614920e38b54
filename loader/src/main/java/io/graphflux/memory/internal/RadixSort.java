package io.graphflux.memory.internal;

import java.util.Arrays;

/** Sorts many keys in linear time. */
public final class RadixSort {
  private static final int DIGIT_BITS = 11;
  static final int DIGITS = 1 << DIGIT_BITS;

  private RadixSort() {}

  /** As {@link Search#order}, for at least one key. */
  static int[] order(long[] keys, int count) {
    long least = Arrays.stream(keys, 0, count).min().orElseThrow();
    long spread = Arrays.stream(keys, 0, count).max().orElseThrow() - least;
    long[] pairs = new long[count];
    Arrays.setAll(pairs, place -> place);
    for (int shift = 0; shift < Long.SIZE && spread >>> shift != 0; shift += Integer.SIZE) {
      for (int i = 0; i < count; i++) {
        int place = PairTable.low(pairs[i]);
        pairs[i] = PairTable.pair((int) ((keys[place] - least) >>> shift), place);
      }
      pairs = byHighHalf(pairs);
    }
    return Arrays.stream(pairs).mapToInt(PairTable::low).toArray();
  }

  /**
   * Sorts by the high 32 bits, unsigned, and keeps the order of equals. It writes over the array.
   */
  public static long[] byHighHalf(long[] pairs) {
    long[] from = pairs;
    long[] to = new long[pairs.length];
    for (int shift = Integer.SIZE; shift < Long.SIZE; shift += DIGIT_BITS) {
      distribute(from, to, shift);
      long[] spare = from;
      from = to;
      to = spare;
    }
    return from;
  }

  private static void distribute(long[] from, long[] to, int shift) {
    int[] next = new int[DIGITS + 1];
    for (long pair : from) {
      next[digit(pair, shift) + 1]++;
    }
    for (int digit = 0; digit < DIGITS; digit++) {
      next[digit + 1] += next[digit];
    }
    for (long pair : from) {
      to[next[digit(pair, shift)]++] = pair;
    }
  }

  private static int digit(long pair, int shift) {
    return (int) (pair >>> shift) & (DIGITS - 1);
  }
}
