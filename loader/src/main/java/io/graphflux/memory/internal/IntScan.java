package io.graphflux.memory.internal;

import java.lang.ref.Reference;
import org.apache.arrow.memory.util.MemoryUtil;

/** Searches rows that are single int32 numbers of 0 or more. */
@SuppressWarnings("ReachabilityFenceUsage") // After a throw, no memory is touched.
public final class IntScan {
  /** So many are compared with no branch between them. */
  private static final int RUN = 512;

  private IntScan() {}

  /** Whether one of the rows from {@code first} up to {@code end} is this number. */
  public static boolean contains(Rows rows, long first, long end, int value) {
    if (rows.width() != Integer.BYTES) {
      throw new IllegalStateException("These rows are not int32");
    }
    int signs = 0;
    for (long row = first; row < end && signs >= 0; ) {
      int run = rows.runAt(row, (int) Math.min(RUN, end - row));
      rows.check(row, run);
      long start = rows.address(rows.addresses(), row);
      for (int i = 0; i < run; i++) {
        signs |= (MemoryUtil.getInt(start + (long) i * Integer.BYTES) ^ value) - 1;
      }
      row += run;
    }
    Reference.reachabilityFence(rows);
    return signs < 0;
  }

  /**
   * Reads the first, middle and last row of the ranges from {@code bounds[2i]} up to {@code
   * bounds[2i + 1]}, and gives their sum. The loop has no branch, so that its cache misses overlap.
   */
  public static int touch(Rows rows, long[] bounds, int from, int to) {
    long[] addresses = rows.addresses();
    long last = rows.count() - 1;
    int sum = 0;
    for (int i = from; last >= 0 && i < to; i++) {
      long first = Math.min(bounds[2 * i], last);
      long end = Math.max(first, bounds[2 * i + 1] - 1);
      sum +=
          MemoryUtil.getByte(rows.address(addresses, first))
              + MemoryUtil.getByte(rows.address(addresses, (first + end) >>> 1))
              + MemoryUtil.getByte(rows.address(addresses, end));
    }
    Reference.reachabilityFence(rows);
    return sum;
  }
}
