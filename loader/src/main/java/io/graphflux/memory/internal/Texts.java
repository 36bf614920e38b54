package io.graphflux.memory.internal;

import io.graphflux.GraphFluxException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Any number of UTF-8 texts. Each chunk has Arrow's two buffers: int32 offsets, and bytes. */
public final class Texts implements Values {
  private static final int LARGEST_SHIFT = 26;

  private final long count;
  private final int shift;
  private final List<Region> offsets;
  private final List<Region> bytes;

  /** Null once reads need no more checks. */
  private volatile @Nullable BlockChecks checks;

  /**
   * Views chunks of 2^shift rows. An offset is checked when it is followed. Chunk i lies in piece i
   * of any checks.
   */
  public Texts(
      List<Region> offsets,
      List<Region> bytes,
      long count,
      int shift,
      @Nullable BlockChecks checks) {
    this.checks = checks;
    this.count = count;
    this.shift = shift;
    this.offsets = List.copyOf(offsets);
    this.bytes = List.copyOf(bytes);
    boolean fits =
        offsets.size() == Values.chunksFor(count, shift)
            && bytes.size() == offsets.size()
            && IntStream.range(0, offsets.size())
                .allMatch(i -> offsets.get(i).size() == offsetBytes(rowsInChunk(i)));
    if (!fits) {
      throw new IllegalArgumentException("its buffers do not hold " + count + " texts");
    }
  }

  /** Views one pair of buffers. */
  public static Texts of(Region offsets, Region bytes, int count) {
    return new Texts(List.of(offsets), List.of(bytes), count, Integer.SIZE, null);
  }

  /** Copies texts, asking for each more than once. */
  public static Texts build(Space space, long count, LongFunction<byte[]> texts) {
    for (int shift = LARGEST_SHIFT; ; shift -= 2) {
      long[] sizes = new long[Values.chunksFor(count, shift)];
      for (long row = 0; row < count; row++) {
        sizes[(int) (row >>> shift)] += texts.apply(row).length;
      }
      if (shift == 0 || Arrays.stream(sizes).allMatch(size -> size <= CHUNK_BYTES)) {
        return fill(space, count, texts, shift, sizes);
      }
    }
  }

  private static Texts fill(
      Space space, long count, LongFunction<byte[]> texts, int shift, long[] sizes) {
    List<Region> allOffsets = new ArrayList<>();
    List<Region> allBytes = new ArrayList<>();
    for (int chunk = 0; chunk < sizes.length; chunk++) {
      long rows = Values.rowsIn(chunk, count, shift);
      Region offsets = space.allocate(offsetBytes(rows));
      Region bytes = space.allocate(sizes[chunk]);
      int end = 0;
      for (long i = 0; i < rows; i++) {
        byte[] text = texts.apply(((long) chunk << shift) + i);
        bytes.put(end, text);
        end += text.length;
        offsets.putInt((i + 1) * Integer.BYTES, end);
      }
      allOffsets.add(offsets);
      allBytes.add(bytes);
    }
    return new Texts(allOffsets, allBytes, count, shift, null);
  }

  /** The size of the offsets buffer for so many rows. */
  public static long offsetBytes(long rows) {
    return (rows + 1) * Integer.BYTES;
  }

  @Override
  public long count() {
    return count;
  }

  @Override
  public int chunkCount() {
    return offsets.size();
  }

  @Override
  public long rowsInChunk(int chunk) {
    return Values.rowsIn(chunk, count, shift);
  }

  @Override
  public List<Region> buffers(int chunk) {
    List<Region> both = List.of(offsets.get(chunk), bytes.get(chunk));
    both.forEach(buffer -> check(chunk, buffer, 0, buffer.size()));
    return both;
  }

  @Override
  public Region row(long row) {
    return bytesOf(row).slice(offset(row, 0), length(row));
  }

  public boolean matches(long row, byte[] text) {
    if (length(row) != text.length) {
      return false;
    }
    Region all = bytesOf(row);
    long start = offset(row, 0);
    for (int i = 0; i < text.length; i++) {
      if (all.getByte(start + i) != text[i]) {
        return false;
      }
    }
    return true;
  }

  /** Reads the start of the first {@code n} given rows, and gives the sum of those bytes. */
  public long touch(long[] rows, int n) {
    int[] starts = new int[n];
    for (int i = 0; i < n; i++) {
      starts[i] = offset(rows[i], 0);
    }
    long sum = 0;
    for (int i = 0; i < n; i++) {
      Region all = bytesOf(rows[i]);
      sum += starts[i] >= 0 && starts[i] < all.size() ? all.getByte(starts[i]) : 0;
    }
    return sum;
  }

  @Override
  public long textBytes(RowIds ids) {
    long size = 0;
    for (int i = 0; i < ids.size(); i++) {
      size += length(ids.get(i));
    }
    return size;
  }

  @Override
  public void gather(RowIds ids, List<Region> buffers) {
    Region targetOffsets = buffers.get(0);
    Region targetBytes = buffers.get(1);
    int end = 0;
    targetOffsets.putInt(0, 0);
    for (int i = 0; i < ids.size(); i++) {
      long row = ids.get(i);
      int length = length(row);
      targetBytes.put(end, bytesOf(row), offset(row, 0), length);
      end += length;
      targetOffsets.putInt((i + 1L) * Integer.BYTES, end);
    }
  }

  @Override
  public long hash() {
    long sum = 0;
    for (long row = 0; row < count; row++) {
      sum += RowHash.of(row, bytesOf(row), offset(row, 0), length(row));
    }
    return sum;
  }

  @Override
  public Texts copy(Space space) {
    return new Texts(
        IntStream.range(0, chunkCount()).mapToObj(i -> buffers(i).get(0).copy(space)).toList(),
        IntStream.range(0, chunkCount()).mapToObj(i -> buffers(i).get(1).copy(space)).toList(),
        count,
        shift,
        null);
  }

  /** Whether every offset lies in its buffer, and none before the last. */
  public boolean isWhole() {
    return LongStream.range(0, count)
        .allMatch(
            row ->
                offset(row, 0) >= 0
                    && offset(row, 0) <= offset(row, 1)
                    && offset(row, 1) <= bytesOf(row).size());
  }

  private Region bytesOf(long row) {
    return bytes.get(chunkOf(row));
  }

  private int chunkOf(long row) {
    return (int) (Objects.checkIndex(row, count) >>> shift);
  }

  private int offset(long row, int after) {
    int chunk = chunkOf(row);
    Region all = offsets.get(chunk);
    long at = ((row & ((1L << shift) - 1)) + after) * Integer.BYTES;
    check(chunk, all, at, Integer.BYTES);
    return all.getInt(at);
  }

  private void check(int chunk, Region buffer, long offset, long length) {
    BlockChecks left = checks;
    if (left != null && left.check(chunk, buffer.at(offset, length), length)) {
      checks = null;
    }
  }

  /** Every reader of a text asks for this first, so it also checks the text's checksum. */
  private int length(long row) {
    int start = offset(row, 0);
    int end = offset(row, 1);
    if (start < 0 || end < start || end > bytesOf(row).size()) {
      throw new GraphFluxException(
          "A text column is damaged: row "
              + row
              + " lies outside its buffer. Import the graph again.");
    }
    if (checks != null) {
      check(chunkOf(row), bytesOf(row), start, end - start);
    }
    return end - start;
  }
}
