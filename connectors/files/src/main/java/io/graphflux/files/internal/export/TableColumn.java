package io.graphflux.files.internal.export;

import static java.util.Objects.requireNonNull;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Values;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table to write, as a view of a graph's values.
 *
 * @param values null for a column whose int64 value is {@code rowAt} itself
 * @param rowAt for each of the table's rows, the row of the values
 */
record TableColumn(String name, ColumnType type, @Nullable Values values, LongUnaryOperator rowAt) {
  static TableColumn of(String name, Column column) {
    return new TableColumn(name, column.type(), column.values(), row -> row);
  }

  /** The numbers 0, 1, 2 and so on. */
  static TableColumn counting(String name) {
    return new TableColumn(name, ColumnType.of(ElementType.INT64), null, row -> row);
  }

  TableColumn named(String other) {
    return new TableColumn(other, type, values, rowAt);
  }

  /** The values of this column at the rows that {@code ids} lists. */
  TableColumn at(Column ids) {
    return new TableColumn(name, type, values, ids.rows()::integer);
  }

  boolean isText() {
    return type.element() == ElementType.TEXT;
  }

  byte[] utf8(long row) {
    return requireNonNull(values).row(rowAt.applyAsLong(row)).toByteArray();
  }

  long whole(long row, int item) {
    long at = rowAt.applyAsLong(row);
    return values instanceof Rows rows
        ? Elements.readLong(type.element(), rows.chunkOf(at), offset(rows, at, item))
        : at;
  }

  double real(long row, int item) {
    long at = rowAt.applyAsLong(row);
    return values instanceof Rows rows
        ? Elements.readDouble(type.element(), rows.chunkOf(at), offset(rows, at, item))
        : (double) at;
  }

  private long offset(Rows rows, long at, int item) {
    return rows.offsetOf(at) + (long) item * type.element().bytes();
  }
}
