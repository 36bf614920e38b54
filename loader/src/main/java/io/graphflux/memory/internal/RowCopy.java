package io.graphflux.memory.internal;

import java.lang.ref.Reference;
import java.util.Arrays;
import org.apache.arrow.memory.util.MemoryUtil;

/** Gathers rows: copies scattered ones to one place, a short run at a time. */
@SuppressWarnings("ReachabilityFenceUsage") // After a throw, no memory is touched.
public final class RowCopy {
  private static final int RUN_BYTES = 16 << 10;
  private static final int LONGEST_RUN = 512;

  /** Fewer rows are not worth a call, nor loading the library. */
  private static final int FEWEST_FOR_C = 256;

  private RowCopy() {}

  static void gather(Rows rows, RowIds ids, Region target) {
    long to = target.at(0, (long) ids.size() * rows.width());
    boolean suitsC = suitsC(rows.width(), ids.size());
    if (!ids.areMostlyAdjacent()) {
      rows.checkEach(ids.size(), ids::get);
      if (suitsC) {
        NativeGather.gather(NativeGather.BEST, rows, ids, target);
      } else {
        gatherSingly(rows, ids, to);
      }
    } else if (!suitsC || !NativeGather.gatherStretches(rows, ids, target)) {
      gatherStretches(rows, ids, to);
    }
    Reference.reachabilityFence(target);
    Reference.reachabilityFence(rows);
  }

  /**
   * Copies rows from several parts of one width, none of them in a file: at each place, that row of
   * that part.
   */
  public static void interleave(Rows[] parts, int[] partAt, int[] rowAt, Region target) {
    int width = parts[0].width();
    if (Arrays.stream(parts).anyMatch(part -> part.width() != width || part.isMapped())) {
      throw new IllegalArgumentException("The parts differ in width, or are mapped");
    }
    long to = target.at(0, (long) rowAt.length * width);
    boolean suitsC = suitsC(width, rowAt.length);
    long[][] addresses = Arrays.stream(parts).map(Rows::addresses).toArray(long[][]::new);
    long[] run = new long[suitsC ? NativeGather.ROWS_AT_ONCE : runLength(width)];
    for (int done = 0; done < rowAt.length; done += run.length) {
      int n = Math.min(run.length, rowAt.length - done);
      for (int i = 0; i < n; i++) {
        int part = partAt[done + i];
        run[i] = parts[part].address(addresses[part], rowAt[done + i]);
      }
      if (suitsC) {
        NativeGather.gather(run, n, width, target, (long) done * width);
      } else {
        copy(run, n, width, to + (long) done * width);
      }
    }
    Reference.reachabilityFence(target);
    Reference.reachabilityFence(parts);
  }

  private static boolean suitsC(int width, int count) {
    return width > Long.BYTES && count >= FEWEST_FOR_C && NativeGather.BEST >= 0;
  }

  private static void gatherStretches(Rows rows, RowIds ids, long to) {
    long[] addresses = rows.addresses();
    long width = rows.width();
    for (int done = 0, n; done < ids.size(); done += n) {
      long first = ids.get(done);
      n = rows.runAt(first, ids.stretchAt(done));
      rows.check(first, n);
      MemoryUtil.copyMemory(rows.address(addresses, first), to + done * width, n * width);
    }
  }

  private static void gatherSingly(Rows rows, RowIds ids, long to) {
    long[] addresses = rows.addresses();
    int width = rows.width();
    long[] run = new long[runLength(width)];
    for (int done = 0; done < ids.size(); done += run.length) {
      int n = Math.min(run.length, ids.size() - done);
      for (int i = 0; i < n; i++) {
        run[i] = rows.address(addresses, ids.get(done + i));
      }
      copy(run, n, width, to + (long) done * width);
    }
  }

  /** How many rows to copy in one call, so that they stay in the first-level cache. */
  private static int runLength(int width) {
    return Math.max(1, Math.min(LONGEST_RUN, RUN_BYTES / Math.max(1, width)));
  }

  /** Copies the rows at the first {@code n} addresses, and may overwrite those addresses. */
  private static void copy(long[] rows, int n, int width, long target) {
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
