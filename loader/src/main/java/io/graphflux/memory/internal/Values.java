package io.graphflux.memory.internal;

import java.util.List;

/**
 * A column's bytes, in chunks of 2^shift rows. A chunk is one Arrow record batch in a store, and so
 * one mapping.
 */
public sealed interface Values permits Rows, Texts {
  /** The size up to which a new chunk is filled. */
  long CHUNK_BYTES = 1 << 30;

  long count();

  int chunkCount();

  long rowsInChunk(int chunk);

  /** A chunk's Arrow buffers, validity left out. */
  List<Region> buffers(int chunk);

  /** The bytes of one row. */
  Region row(long row);

  /** The sum of {@link RowHash} over all rows, which therefore does not depend on the chunks. */
  long hash();

  Values copy(Space space);

  /** The bytes of text that {@link #gather} will write for these rows; 0 for numbers. */
  long textBytes(RowIds ids);

  /** Copies rows to the start of Arrow buffers: values, or for text offsets and then values. */
  void gather(RowIds ids, List<Region> buffers);

  /** How many chunks of 2^shift rows hold {@code count} rows. No rows take one empty chunk. */
  static int chunksFor(long count, int shift) {
    return count == 0 ? 1 : Math.toIntExact(((count - 1) >>> shift) + 1);
  }

  /** How many of {@code count} rows a chunk holds. */
  static long rowsIn(int chunk, long count, int shift) {
    return Math.min(count - ((long) chunk << shift), 1L << shift);
  }
}
