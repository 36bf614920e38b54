package io.graphflux.memory.internal;

import io.graphflux.internal.Mix;
import java.lang.ref.Reference;
import java.util.stream.LongStream;
import org.apache.arrow.memory.util.MemoryUtil;

/** Hashes a row together with its row number. Stores hold sums of these, so it never changes. */
@SuppressWarnings("ReachabilityFenceUsage") // After a throw, no memory is touched.
public final class RowHash {
  private RowHash() {}

  /** The hash of a row of one 64-bit word. */
  public static long ofWord(long row, long word) {
    return term(Mix.at(Long.BYTES, row), 0, word);
  }

  /** The hash of a row of any length, read as little-endian words, the last padded with zeros. */
  public static long of(long row, Region region, long offset, long length) {
    long address = region.at(offset, length);
    long key = Mix.at(length, row);
    long words = length / Long.BYTES;
    long sum = 0;
    for (long i = 0; i < words; i++) {
      sum += term(key, i, MemoryUtil.getLong(address + i * Long.BYTES));
    }
    if (length % Long.BYTES != 0 || length == 0) {
      long tail = 0;
      for (long i = length - 1; i >= words * Long.BYTES; i--) {
        tail = tail << 8 | Byte.toUnsignedLong(MemoryUtil.getByte(address + i));
      }
      sum += term(key, words, tail);
    }
    Reference.reachabilityFence(region);
    return sum;
  }

  /** The sum of the hashes of all rows. */
  static long sum(Rows rows) {
    int width = rows.width();
    long sum = 0;
    for (int c = 0; c < rows.chunkCount(); c++) {
      Region chunk = rows.chunk(c);
      long first = c * rows.rowsInChunk(0);
      sum +=
          Halves.sum(
              rows.rowsInChunk(c),
              chunk.size() / Long.BYTES,
              (half, from, to) ->
                  LongStream.range(from, to)
                      .map(i -> of(first + i, chunk, i * width, width))
                      .sum());
    }
    return sum;
  }

  private static long term(long key, long index, long word) {
    return Mix.scramble(Mix.seek(key, index) ^ word);
  }
}
