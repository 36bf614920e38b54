package io.graphflux.memory.internal;

import java.util.Arrays;
import java.util.function.LongPredicate;

/** Binary search and argsort. */
public final class Search {
  private Search() {}

  /**
   * The first place in a range where a test holds, or {@code to}. Once it holds, it must go on
   * holding.
   */
  public static long first(long from, long to, LongPredicate holds) {
    long low = from;
    long high = to;
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (holds.test(middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  /** The places of the first {@code count} keys, in ascending order of key and then of place. */
  public static int[] order(long[] keys, int count) {
    int rising = 1;
    while (rising < count && keys[rising - 1] <= keys[rising]) {
      rising++;
    }
    if (rising < count && count >= RadixSort.DIGITS) {
      return RadixSort.order(keys, count);
    }
    int[] order = new int[count];
    Arrays.setAll(order, place -> place);
    if (rising < count) {
      // A key's rank and its place fit one long, which spares a sort of objects.
      long[] sorted = Arrays.copyOf(keys, count);
      Arrays.sort(sorted);
      long[] ranked = new long[count];
      Arrays.setAll(
          ranked, place -> PairTable.pair(Arrays.binarySearch(sorted, keys[place]), place));
      Arrays.sort(ranked);
      Arrays.setAll(order, rank -> PairTable.low(ranked[rank]));
    }
    return order;
  }
}
