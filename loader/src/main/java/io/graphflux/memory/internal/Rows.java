package io.graphflux.memory.internal;

import static java.util.Objects.requireNonNull;

import java.lang.ref.Reference;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * A column of fixed-width rows, in off-heap chunks. Every row number is checked before its memory
 * is touched, and so is the checksum of a row of a store.
 */
@SuppressWarnings("ReachabilityFenceUsage") // After a throw, no memory is touched.
public final class Rows implements Values {
  private static final int ONE_CHUNK = 62;

  /** Beyond so many rows in a row, the processor fetches ahead by itself. */
  private static final int MOST_TOUCHED = 512;

  private final long count;
  private final int width;
  private final int shift;
  private final long mask;
  private final @Nullable BlockChecks checks;
  private volatile Chunks chunks;

  /** Whether reads need no more checks, so that this flag is all that they cost. */
  private volatile boolean isChecked;

  private boolean isExpected;

  private Rows(long count, int width, int shift, Chunks chunks, @Nullable BlockChecks checks) {
    this.checks = checks;
    isChecked = checks == null;
    this.count = count;
    this.width = width;
    this.shift = shift;
    this.mask = (1L << shift) - 1;
    this.chunks = chunks;
    boolean fits =
        chunks.regions.size() == Values.chunksFor(count, shift)
            && IntStream.range(0, chunkCount())
                .allMatch(
                    i -> chunks.regions.get(i).size() == Math.multiplyExact(rowsInChunk(i), width));
    if (!fits) {
      throw new IllegalArgumentException(
          "its buffers do not hold " + count + " rows of " + width + " bytes");
    }
  }

  /** Views one region. */
  public static Rows of(Region region, long count, int width) {
    return new Rows(count, width, ONE_CHUNK, new Chunks(List.of(region), false), null);
  }

  /** Views mapped chunks of 2^shift rows. Chunk i lies in piece i of any checks. */
  public static Rows mapped(
      List<Region> chunks, long count, int width, int shift, @Nullable BlockChecks checks) {
    return new Rows(count, width, shift, new Chunks(chunks, true), checks);
  }

  /** Views some of the mapped rows of the first chunk, and reads none. */
  public Rows mappedPart(long first, long n) {
    Region part = chunks.regions.get(0).slice(first * width, n * width);
    return mapped(List.of(part), n, width, ONE_CHUNK, checks);
  }

  /** Allocates zeroed rows. */
  public static Rows allocate(Space space, long count, int width) {
    int shift = shiftFor(width);
    List<Region> chunks =
        IntStream.range(0, Values.chunksFor(count, shift))
            .mapToObj(i -> space.allocate(Values.rowsIn(i, count, shift) * width))
            .toList();
    return new Rows(count, width, shift, new Chunks(chunks, false), null);
  }

  static int shiftFor(int width) {
    return 63 - Long.numberOfLeadingZeros(Math.max(1, CHUNK_BYTES / Math.max(1, width)));
  }

  @Override
  public long count() {
    return count;
  }

  public int width() {
    return width;
  }

  public long byteSize() {
    return count * width;
  }

  @Override
  public int chunkCount() {
    return chunks.regions.size();
  }

  @Override
  public long rowsInChunk(int chunk) {
    return Values.rowsIn(chunk, count, shift);
  }

  public Region chunk(int chunk) {
    check((long) chunk << shift, rowsInChunk(chunk));
    return chunks.regions.get(chunk);
  }

  @Override
  public List<Region> buffers(int chunk) {
    return List.of(chunk(chunk));
  }

  /** The chunk that holds a row. No other row may be read from it. */
  public Region chunkOf(long row) {
    check(row, 1);
    return chunks.regions.get((int) (Objects.checkIndex(row, count) >>> shift));
  }

  /** The bytes of one or more rows, or null if they lie across two chunks. */
  public @Nullable Region range(long first, long n) {
    Objects.checkFromIndexSize(first, n, count);
    if (first >>> shift != (first + n - 1) >>> shift) {
      return null;
    }
    check(first, n);
    return chunkOf(first).slice(offsetOf(first), n * width);
  }

  /** Where a row starts in its chunk. */
  public long offsetOf(long row) {
    return (row & mask) * width;
  }

  @Override
  public Region row(long row) {
    return chunkOf(row).slice(offsetOf(row), width);
  }

  /** A row that is one int32 or int64. */
  public long integer(long row) {
    check(row, 1);
    long value = integerAt(address(chunks.addresses, row), isWide());
    Reference.reachabilityFence(this);
    return value;
  }

  /** Writes a row that is one int32 or int64. */
  public void putInteger(long row, long value) {
    putIntegerAt(address(chunks.addresses, row), isWide(), value);
    Reference.reachabilityFence(this);
  }

  /**
   * Reads the integers of the first {@code n} given rows. The loop is bare, so that misses overlap.
   */
  public void readIntegers(long[] rows, int n, long[] target, int at) {
    checkEach(n, i -> rows[i]);
    long[] addresses = chunks.addresses;
    boolean wide = isWide();
    if (addresses.length == 1 && wide) {
      checkAll(rows, n);
      long start = addresses[0];
      for (int i = 0; i < n; i++) {
        target[at + i] = MemoryUtil.getLong(start + rows[i] * Long.BYTES);
      }
    } else {
      for (int i = 0; i < n; i++) {
        target[at + i] = integerAt(address(addresses, rows[i]), wide);
      }
    }
    Reference.reachabilityFence(this);
  }

  /** As above, for rows that are int32. */
  public void readIntegers(long[] rows, int n, int[] target, int at) {
    if (isWide()) {
      throw new IllegalStateException("These rows are int64");
    }
    checkEach(n, i -> rows[i]);
    long[] addresses = chunks.addresses;
    if (addresses.length == 1) {
      checkAll(rows, n);
      long start = addresses[0];
      for (int i = 0; i < n; i++) {
        target[at + i] = MemoryUtil.getInt(start + rows[i] * Integer.BYTES);
      }
    } else {
      for (int i = 0; i < n; i++) {
        target[at + i] = MemoryUtil.getInt(address(addresses, rows[i]));
      }
    }
    Reference.reachabilityFence(this);
  }

  /**
   * For the i-th of {@code n} rows from a place on, reads its integer to 2i, and the next row's to
   * 2i + 1.
   */
  public void readPairs(int[] rows, int from, int n, long[] target) {
    checkEach(2 * n, i -> (long) rows[from + i / 2] + i % 2);
    long[] addresses = chunks.addresses;
    boolean wide = isWide();
    if (addresses.length == 1 && wide) {
      long start = addresses[0];
      int bound = (int) Math.min(count - 1, Integer.MAX_VALUE);
      for (int i = 0; i < n; i++) {
        long pair = start + (long) Objects.checkIndex(rows[from + i], bound) * Long.BYTES;
        target[2 * i] = MemoryUtil.getLong(pair);
        target[2 * i + 1] = MemoryUtil.getLong(pair + Long.BYTES);
      }
    } else {
      for (int i = 0; i < n; i++) {
        target[2 * i] = integerAt(address(addresses, rows[from + i]), wide);
        target[2 * i + 1] = integerAt(address(addresses, rows[from + i] + 1L), wide);
      }
    }
    Reference.reachabilityFence(this);
  }

  /**
   * Reads the integers from row {@code first} up to {@code end}, as many as fit, and gives how
   * many.
   */
  public int readRange(long first, long end, long[] target) {
    int n = (int) Math.min(target.length, end - first);
    boolean wide = isWide();
    for (int done = 0, run; done < n; done += run) {
      run = runAt(first + done, n - done);
      check(first + done, run);
      long start = address(chunks.addresses, first + done);
      if (wide) {
        for (int i = 0; i < run; i++) {
          target[done + i] = MemoryUtil.getLong(start + (long) i * Long.BYTES);
        }
      } else {
        for (int i = 0; i < run; i++) {
          target[done + i] = MemoryUtil.getInt(start + (long) i * Integer.BYTES);
        }
      }
    }
    Reference.reachabilityFence(this);
    return n;
  }

  /**
   * Reads a byte of each cache line at the start of a range that is not empty, and gives their sum.
   */
  public int touch(long first, long end) {
    long start = address(chunks.addresses, first);
    long last = start + (long) runAt(first, (int) Math.min(end - first, MOST_TOUCHED)) * width - 1;
    int sum = MemoryUtil.getByte(last);
    for (long at = start; at < last; at += Allocation.CACHE_LINE) {
      sum += MemoryUtil.getByte(at);
    }
    Reference.reachabilityFence(this);
    return sum;
  }

  public void writeRange(long first, long[] values, int n) {
    boolean wide = isWide();
    for (int done = 0, run; done < n; done += run) {
      run = runAt(first + done, n - done);
      long start = address(chunks.addresses, first + done);
      for (int i = 0; i < run; i++) {
        putIntegerAt(start + (long) i * width, wide, values[done + i]);
      }
    }
    Reference.reachabilityFence(this);
  }

  /** Writes each of the first {@code n} values to its row. */
  public void writeIntegers(long[] rows, int n, long[] values) {
    long[] addresses = chunks.addresses;
    boolean wide = isWide();
    for (int i = 0; i < n; i++) {
      putIntegerAt(address(addresses, rows[i]), wide, values[i]);
    }
    Reference.reachabilityFence(this);
  }

  /** How many of the {@code n} rows from {@code first} on lie in one chunk. */
  public int runAt(long first, int n) {
    Objects.checkFromIndexSize(first, n, count);
    return (int) Math.min(n, mask - (first & mask) + 1);
  }

  /** A pass of its own: the fewer instructions lie between two misses, the more misses overlap. */
  private void checkAll(long[] rows, int n) {
    long last = count - 1;
    long signs = 0;
    for (int i = 0; i < n; i++) {
      signs |= rows[i] | (last - rows[i]);
    }
    if (signs < 0) {
      throw new IndexOutOfBoundsException("A row is not one of " + count);
    }
  }

  @Override
  public long textBytes(RowIds ids) {
    return 0;
  }

  @Override
  public void gather(RowIds ids, List<Region> buffers) {
    RowCopy.gather(this, ids, buffers.get(0));
  }

  @Override
  public long hash() {
    return RowHash.sum(this);
  }

  @Override
  public Rows copy(Space space) {
    List<Region> copies =
        IntStream.range(0, chunkCount()).mapToObj(i -> chunk(i).copy(space)).toList();
    return new Rows(count, width, shift, new Chunks(copies, false), null);
  }

  boolean isMapped() {
    return chunks.mapped;
  }

  /** Gives true at the first call only. */
  synchronized boolean expectedFirst() {
    boolean isFirst = !isExpected;
    isExpected = true;
    return isFirst;
  }

  void readSingly() {
    if (checks != null) {
      checks.readSingly();
    }
  }

  void moveTo(Arena arena) {
    IntFunction<Region> copy = i -> arena.preload(chunks.regions.get(i), checks, i);
    chunks = new Chunks(IntStream.range(0, chunkCount()).mapToObj(copy).toList(), false);
    isChecked = true;
  }

  /** Checks the checksums of the rows at the first {@code n} places. */
  void checkEach(int n, IntToLongFunction rowAt) {
    for (int i = 0; !isChecked && i < n; i++) {
      check(rowAt.applyAsLong(i), 1);
    }
    if (!isChecked) {
      requireNonNull(checks).catchUp(n);
    }
  }

  /** Checks the checksums of rows that lie in one chunk. */
  void check(long first, long n) {
    if (!isChecked && n > 0) {
      Chunks now = chunks;
      long start = address(now.addresses, first);
      if (!now.mapped || requireNonNull(checks).check((int) (first >>> shift), start, n * width)) {
        isChecked = true;
      }
    }
  }

  private boolean isWide() {
    if (width != Integer.BYTES && width != Long.BYTES) {
      throw new IllegalStateException("These rows are not single integers");
    }
    return width == Long.BYTES;
  }

  /** Where each chunk starts now, for {@link #address}. */
  long[] addresses() {
    return chunks.addresses;
  }

  long address(long[] addresses, long row) {
    return addresses[(int) (Objects.checkIndex(row, count) >>> shift)] + (row & mask) * width;
  }

  private static void putIntegerAt(long address, boolean wide, long value) {
    if (wide) {
      MemoryUtil.putLong(address, value);
    } else {
      MemoryUtil.putInt(address, (int) value);
    }
  }

  private static long integerAt(long address, boolean wide) {
    return wide ? MemoryUtil.getLong(address) : MemoryUtil.getInt(address);
  }
}
