package io.graphflux.files.internal.table;

import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.Spill;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import java.util.Optional;

/** Joins numeric cells into one float32 vector a row. */
final class FeatureReader implements ColumnReader {
  private final TextTable table;
  private final int[] columns;
  private final Scratch scratch;
  private final Spill values;

  FeatureReader(TextTable table, int[] columns, Scratch scratch) {
    this.table = table;
    this.columns = columns;
    this.scratch = scratch;
    values = new Spill(scratch);
  }

  @Override
  public void read(Row row) {
    for (int column : columns) {
      float value = (float) Numbers.parse(row, column, table.hasDecimalCommas());
      if (!Float.isFinite(value)) {
        String cause =
            row.isEmpty(column)
                ? "the feature is empty"
                : Messages.quote(row.text(column)) + " is not a number that float32 holds";
        throw table.error(
            row,
            column,
            cause
                + ". Write a number there, or leave the column out of --features"
                + table.headerAdvice(row));
      }
      values.addFloat(value);
    }
  }

  @Override
  public void addMissing() {
    for (int i = 0; i < columns.length; i++) {
      values.addFloat(0);
    }
  }

  @Override
  public Optional<Column> finish() {
    ColumnType type = ColumnType.of(ElementType.FLOAT32, columns.length);
    return Optional.of(scratch.column(type, values.finish(type.rowBytes())));
  }
}
