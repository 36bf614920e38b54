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
import io.graphflux.memory.internal.LongList;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntUnaryOperator;

/** Joins numbers, and lists of them, into one float32 vector a row. A list's first length holds. */
final class VectorReader implements ColumnReader {
  private final ImportJob job;
  private final Spill values;
  private final LongList cellBits = new LongList();
  private final boolean isRaw;
  private final MissingFeatures missing;

  /** For each column, how many numbers it gives; empty before the first row. */
  private int[] widths = {};

  private long missingRowsAtStart;
  private long filled;
  private long fitted;
  private long missingRows;

  VectorReader(ImportJob job) {
    this(job, false, job.options().missingFeatures);
  }

  private VectorReader(ImportJob job, boolean isRaw, MissingFeatures missing) {
    this.job = job;
    this.isRaw = isRaw;
    this.missing = missing;
    values = new Spill(job.scratch());
  }

  /**
   * Keeps one column as float64, with NaN for all that is missing.
   *
   * @param width how many numbers a row has, or 0 for as many as the first that has any
   */
  static VectorReader ofRawNumbers(ImportJob job, boolean allowsGaps, int width) {
    VectorReader reader =
        new VectorReader(job, true, allowsGaps ? MissingFeatures.NAN : MissingFeatures.ERROR);
    reader.widths = width == 0 ? reader.widths : new int[] {width};
    return reader;
  }

  @Override
  public void read(TableSource table, int[] columns) {
    if (widths.length == 0 && isRaw && readCell(table, columns[0]) == 0) {
      checked(Double.NaN, table, columns[0]);
      missingRowsAtStart++;
      return;
    }
    if (widths.length == 0) {
      IntUnaryOperator declared = column -> table.typeOf(column).map(ColumnType::width).orElse(1);
      start(
          Arrays.stream(columns)
              .map(column -> Math.max(readCell(table, column), declared.applyAsInt(column)))
              .toArray());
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
              String.format(
                  "the list has %s numbers, and the first row's has %s. Fix it, or pass %s",
                  given, widths[i], Setting.FIT_VECTORS));
        }
        fitted++;
      }
      for (int at = 0; at < widths[i]; at++) {
        double padding = given == 0 ? Double.NaN : 0;
        double value = at < given ? Double.longBitsToDouble(cellBits.array()[at]) : padding;
        add(checked(value, table, columns[i]));
      }
    }
  }

  private void start(int[] found) {
    widths = found;
    for (; widths.length > 0 && missingRowsAtStart > 0; missingRowsAtStart--) {
      addMissing();
    }
  }

  private int readCell(TableSource table, int column) {
    cellBits.resize(0);
    table.numbers(column, value -> cellBits.add(Double.doubleToRawLongBits(value)));
    return cellBits.size();
  }

  private void add(double value) {
    if (isRaw) {
      values.addLong(Double.doubleToLongBits(value));
    } else {
      values.addFloat((float) value);
    }
  }

  private double checked(double value, TableSource table, int column) {
    if (Float.isInfinite((float) value)) {
      throw table.error(
          column, Messages.quote(table.cell(column)) + " is not a number that float32 holds");
    }
    if (!Double.isNaN(value)) {
      return value;
    }
    if (missing == MissingFeatures.ERROR || missing == MissingFeatures.MEAN) {
      throw table.error(
          column,
          missing == MissingFeatures.ERROR
              ? "the feature is empty. Write a number there, or pass "
                  + Setting.MISSING_FEATURES.to("mean, zero or nan")
              : "the feature is empty, and a mean fills in only the x of nodes and the edge_attr of"
                  + " edges. Write a number there, or pass "
                  + Setting.MISSING_FEATURES.to("zero or nan"));
    }
    filled++;
    return missing == MissingFeatures.ZERO ? 0 : value;
  }

  @Override
  public void addMissing() {
    if (widths.length == 0) {
      missingRowsAtStart++;
    } else if (!isRaw) {
      missingRows++;
    }
    for (int i = Arrays.stream(widths).sum(); i > 0; i--) {
      add(isRaw ? Double.NaN : 0);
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
    if (isRaw && widths.length == 0) {
      start(new int[] {1});
    }
    int width = Arrays.stream(widths).sum();
    ColumnType type =
        isRaw && width == 1
            ? ColumnType.of(ElementType.FLOAT64)
            : ColumnType.of(isRaw ? ElementType.FLOAT64 : ElementType.FLOAT32, width);
    return widths.length == 0
        ? Optional.empty()
        : Optional.of(job.scratch().column(type, values.finish(type.rowBytes())));
  }
}
