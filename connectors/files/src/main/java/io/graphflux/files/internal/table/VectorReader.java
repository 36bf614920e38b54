package io.graphflux.files.internal.table;

import io.graphflux.files.MissingFeatures;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.IntList;
import java.util.Arrays;
import java.util.Optional;

/** Joins numbers, and lists of them, into one float32 vector a row. A list's first length holds. */
final class VectorReader implements ColumnReader {
  private final ImportJob job;
  private final Spill values;
  private final IntList cellBits = new IntList();

  /** For each column, how many numbers it gives; empty before the first row. */
  private int[] widths = {};

  private long missingRowsAtStart;
  private long filled;
  private long fitted;
  private long missingRows;

  VectorReader(ImportJob job) {
    this.job = job;
    values = new Spill(job.scratch());
  }

  @Override
  public void read(TableSource table, int[] columns) {
    if (widths.length == 0) {
      start(table, columns);
    }
    if (columns.length != widths.length) {
      throw table.error(
          "its vector has "
              + columns.length
              + " columns, and an earlier table's had "
              + widths.length);
    }
    for (int i = 0; i < columns.length; i++) {
      int given = readCell(table, columns[i]);
      if (given != widths[i] && given > 0) {
        if (!job.options().fitVectors) {
          throw table.error(
              columns[i],
              "the list has "
                  + given
                  + " numbers, and the first row's has "
                  + widths[i]
                  + ". Mend it, or pass "
                  + Setting.FIT_VECTORS);
        }
        fitted++;
      }
      for (int at = 0; at < widths[i]; at++) {
        values.addFloat(
            checked(
                at < given
                    ? Float.intBitsToFloat(cellBits.array()[at])
                    : given == 0 ? Float.NaN : 0,
                table,
                columns[i]));
      }
    }
  }

  private void start(TableSource table, int[] columns) {
    widths =
        Arrays.stream(columns)
            .map(
                column ->
                    Math.max(
                        readCell(table, column),
                        table.typeOf(column).map(ColumnType::width).orElse(1)))
            .toArray();
    for (; widths.length > 0 && missingRowsAtStart > 0; missingRowsAtStart--) {
      addMissing();
    }
  }

  private int readCell(TableSource table, int column) {
    cellBits.resize(0);
    table.numbers(column, value -> cellBits.add(Float.floatToRawIntBits((float) value)));
    return cellBits.size();
  }

  private float checked(float value, TableSource table, int column) {
    if (Float.isInfinite(value)) {
      throw table.error(
          column, Messages.quote(table.cell(column)) + " is not a number that float32 holds");
    }
    if (!Float.isNaN(value)) {
      return value;
    }
    if (job.options().missingFeatures == MissingFeatures.ERROR) {
      throw table.error(
          column,
          "the feature is empty. Write a number there, or pass "
              + Setting.MISSING_FEATURES.to("zero or nan"));
    }
    filled++;
    return job.options().missingFeatures == MissingFeatures.ZERO ? 0 : value;
  }

  @Override
  public void addMissing() {
    if (widths.length == 0) {
      missingRowsAtStart++;
    } else {
      missingRows++;
    }
    for (int i = Arrays.stream(widths).sum(); i > 0; i--) {
      values.addFloat(0);
    }
  }

  @Override
  public Optional<Column> finish(String place) {
    if (filled > 0) {
      job.notice(place + ": filled in " + Messages.count(filled) + " empty features.");
    }
    if (missingRows > 0) {
      job.notice(place + ": " + Messages.count(missingRows) + " rows that no table gives are 0.");
    }
    if (fitted > 0) {
      job.notice(place + ": cut or padded " + Messages.count(fitted) + " lists.");
    }
    ColumnType type = ColumnType.of(ElementType.FLOAT32, Arrays.stream(widths).sum());
    return widths.length == 0
        ? Optional.empty()
        : Optional.of(job.scratch().column(type, values.finish(type.rowBytes())));
  }
}
