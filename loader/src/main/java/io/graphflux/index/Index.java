package io.graphflux.index;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.index.internal.ColumnKernels;
import io.graphflux.index.internal.IndexState;
import io.graphflux.internal.Internal;

/**
 * An index on Arrow memory. One that views a column is valid as long as that column, and so are its
 * slices; the results of other operations need no closing. Any thread may read it.
 */
public final class Index extends AbstractIndex<Index, Column> {
  @Internal
  public Index(IndexState<Column> state) {
    super(ColumnKernels.INSTANCE, state);
  }

  /** An int64 index that knows nothing yet. */
  public static Index of(long... values) {
    return of(Column.of(values));
  }

  /** Views a column of single int32 or int64, with what it has kept of {@link #toColumn}. */
  public static Index of(Column column) {
    ColumnType type = column.type();
    if (!type.shape().isEmpty()
        || (type.element() != ElementType.INT32 && type.element() != ElementType.INT64)) {
      throw new IllegalArgumentException(
          "An index has one dimension, of int32 or int64, unlike " + column + ".");
    }
    return new Index(
        new IndexState<>(
            as(ColumnType.of(type.element()), column), type.dimSize(), type.isSorted()));
  }

  /**
   * The validated values as a column that carries this index's dimSize and order into a graph and
   * its store. Rows that are gathered from it, here or by a worker, keep the dimSize.
   */
  public Column toColumn() {
    return as(ColumnType.of(type()).asIndex(validate().state().dimSize(), isSorted()), values());
  }

  @Internal
  @Override
  protected Index with(IndexState<Column> next) {
    return new Index(next);
  }

  private static Column as(ColumnType type, Column column) {
    return new Column(type, column.values(), column.lifetime(), null);
  }
}
