package io.graphflux.memory.internal;

import org.apache.arrow.memory.util.MemoryUtil;

/** The inner loop of a gather: copies a short run of scattered rows to one place. */
final class RowCopy {
  private static final int RUN_BYTES = 16 << 10;
  private static final int LONGEST_RUN = 512;

  private RowCopy() {}

  /** How many rows to copy in one call, so that they stay in the first-level cache. */
  static int runLength(int width) {
    return Math.max(1, Math.min(LONGEST_RUN, RUN_BYTES / Math.max(1, width)));
  }

  /** Copies the rows at the first {@code n} addresses, and may overwrite those addresses. */
  static void copy(long[] rows, int n, int width, long target) {
    if (width == Long.BYTES) {
      for (int i = 0; i < n; i++) {
        MemoryUtil.putLong(target + (long) i * Long.BYTES, MemoryUtil.getLong(rows[i]));
      }
    } else if (width == Integer.BYTES) {
      for (int i = 0; i < n; i++) {
        MemoryUtil.putInt(target + (long) i * Integer.BYTES, MemoryUtil.getInt(rows[i]));
      }
    } else if (width > 0) {
      int touched = touch(rows, n);
      for (int i = 0; i < n; i++) {
        MemoryUtil.copyMemory(rows[i], target + (long) i * width, width);
      }
      // Stored only so that the compiler keeps the reads.
      rows[0] = touched;
    }
  }

  /**
   * Reads each row's first byte. Java has no prefetch, and a bare loop overlaps its misses, those
   * of the page tables too. The processor fetches the rest of a row by itself.
   */
  private static int touch(long[] rows, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) {
      sum += MemoryUtil.getByte(rows[i]);
    }
    return sum;
  }
}
