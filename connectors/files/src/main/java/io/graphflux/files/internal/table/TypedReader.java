package io.graphflux.files.internal.table;

import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.cell.TypedText;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import java.util.Optional;

/** Keeps a column in the type that was declared for it, or that its file gives it. */
final class TypedReader implements ColumnReader {
  private final ImportJob job;
  private final ColumnType type;
  private final Spill values;
  private final TextSpill texts;
  private long rows;
  private long missing;

  TypedReader(ImportJob job, ColumnType type) {
    this.job = job;
    this.type = type;
    values = new Spill(job.scratch());
    texts = new TextSpill(job.scratch());
  }

  @Override
  public Object meaning() {
    return type;
  }

  @Override
  public void read(TableSource table, int[] columns) {
    if (type.element() == ElementType.TEXT) {
      texts.add(table.cell(columns[0]).toString());
    } else if (table.copy(columns[0], type, values)) {
      rows++;
    } else {
      addMissing();
    }
  }

  @Override
  public void addMissing() {
    if (type.element() == ElementType.TEXT) {
      texts.add("");
      return;
    }
    rows++;
    missing++;
    TypedText.appendMissing(type, values);
  }

  @Override
  public Optional<Column> finish(String place) {
    if (type.element() == ElementType.TEXT) {
      return Optional.of(texts.finish().toColumn());
    }
    reportMissing(job, place, missing, type.element());
    Rows all =
        type.width() == 0 ? Rows.allocate(job.scratch(), rows, 0) : values.finish(type.rowBytes());
    return Optional.of(job.scratch().column(type, all));
  }

  static void reportMissing(ImportJob job, String place, long missing, ElementType element) {
    if (missing > 0) {
      job.notice(
          String.format(
              "%s: %s missing values are %s.",
              place,
              Messages.count(missing),
              (element.isFloatingPoint() ? "NaN" : TypedText.missing(element))));
    }
  }
}
