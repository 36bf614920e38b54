package io.graphflux.sample.internal;

import io.graphflux.frame.Column;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.RowIds;
import java.util.List;
import java.util.function.Consumer;

/** One field's rows, and how to write them into its buffers once the sample has its block. */
record Content(long rows, long textBytes, Consumer<List<Region>> write) {
  /** Lists of numbers, one after the other. */
  static Content of(RowIds... lists) {
    long rows = 0;
    for (RowIds list : lists) {
      rows += list.size();
    }
    return new Content(
        rows,
        0,
        buffers -> {
          long offset = 0;
          for (RowIds list : lists) {
            list.copyTo(buffers.get(0), offset);
            offset += (long) list.size() * (list instanceof IntList ? Integer.BYTES : Long.BYTES);
          }
        });
  }

  static Content of(int... values) {
    return of(new IntList(values));
  }

  static Content of(long[] values) {
    return of(new LongList(values));
  }

  static Content of(float[] values) {
    return new Content(
        values.length, 0, buffers -> buffers.get(0).buffer().asFloatBuffer().put(values));
  }

  static Content of(byte[] values) {
    return new Content(values.length, 0, buffers -> buffers.get(0).put(0, values));
  }

  /** Rows of a column that needs no pinning. */
  static Content taken(Column column, RowIds rows) {
    return new Content(
        rows.size(),
        column.values().textBytes(rows),
        buffers -> column.values().gather(rows, buffers));
  }

  /** The same elements, so many to a row. */
  Content inRowsOf(int width) {
    return new Content(rows / width, textBytes, write);
  }
}
