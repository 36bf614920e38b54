package io.graphflux.draw.internal;

import io.graphflux.memory.internal.PairTable;
import java.util.Arrays;
import java.util.function.LongPredicate;

/** Binary search, and the order that it needs. */
final class Search {
  private Search() {}

  /**
   * The first place in a range where a test holds, or {@code to}. Once it holds, it must go on
   * holding.
   */
  static long first(long from, long to, LongPredicate holds) {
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

  /** The places of the first {@code count} times, in ascending order of time and then of place. */
  static int[] order(long[] times, int count) {
    int[] order = new int[count];
    Arrays.setAll(order, place -> place);
    int rising = 1;
    while (rising < count && times[rising - 1] <= times[rising]) {
      rising++;
    }
    if (rising < count) {
      // A time's rank and its place fit one long, which spares a sort of objects.
      long[] sorted = Arrays.copyOf(times, count);
      Arrays.sort(sorted);
      long[] ranked = new long[count];
      Arrays.setAll(
          ranked, place -> PairTable.pair(Arrays.binarySearch(sorted, times[place]), place));
      Arrays.sort(ranked);
      Arrays.setAll(order, rank -> PairTable.low(ranked[rank]));
    }
    return order;
  }
}
