package io.graphflux.draw.internal;

import io.graphflux.feature.FeatureRequest;
import io.graphflux.feature.FeatureSource;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.RowIds;
import io.graphflux.memory.internal.Texts;
import io.graphflux.memory.internal.Values;
import java.util.List;
import java.util.function.Consumer;

/**
 * The size of one field of a sample, and a function that writes the field once the sample's memory
 * is reserved.
 */
public record Content(long rows, long textBytes, Consumer<List<Region>> write) {
  /** Lists of numbers, one after the other. */
  public static Content of(RowIds... lists) {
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

  public static Content of(int... values) {
    return of(new IntList(values));
  }

  public static Content of(long[] values) {
    return of(new LongList(values));
  }

  public static Content of(float[] values) {
    return new Content(
        values.length, 0, buffers -> buffers.get(0).buffer().asFloatBuffer().put(values));
  }

  public static Content of(byte[] values) {
    return new Content(values.length, 0, buffers -> buffers.get(0).put(0, values));
  }

  /** Rows of a column that needs no pinning. */
  public static Content taken(Column column, RowIds rows) {
    return new Content(
        rows.size(),
        column.values().textBytes(rows),
        buffers -> column.values().gather(rows, buffers));
  }

  /** Rows of numbers that a source writes. */
  public static Content read(ColumnRows rows, ColumnType type, FeatureSource source) {
    return new Content(
        rows.ids().size(),
        0,
        buffers -> source.read(new FeatureRequest(rows, type, buffers.get(0))));
  }

  /** A copy of all of a column that lies in one piece. The caller pins it until that is written. */
  public static Content copyOf(Values values) {
    List<Region> from = values.buffers(0);
    return new Content(
        values.count(),
        values instanceof Texts ? from.get(1).size() : 0,
        buffers -> {
          for (int i = 0; i < from.size(); i++) {
            buffers.get(i).put(0, from.get(i), 0, buffers.get(i).size());
          }
        });
  }

  /** The same elements, so many to a row. */
  public Content inRowsOf(int width) {
    return new Content(rows / width, textBytes, write);
  }
}
