package io.graphflux.draw.internal;

import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.RowIds;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * Rows of several columns on their way into one sample. They are asked for together, so that a
 * snapshot which lies elsewhere fetches them at once.
 */
public interface Gathering extends AutoCloseable {
  /**
   * Some rows of one column.
   *
   * @param seedRows from the place of a row among these to its seed's row, since seeds may see
   *     different versions
   */
  record Wanted(ColumnRef column, RowIds rows, IntUnaryOperator seedRows) {}

  /** The bytes of text in the rows of the i-th column; 0 for numbers. */
  long textBytes(int i);

  /** Copies those rows into Arrow buffers: values, or for text offsets and then values. */
  void write(int i, List<Region> buffers);

  @Override
  default void close() {}
}
