package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.cell.Times;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Reads times for a graph whose unit is not known yet. Dates get the coarsest unit that holds them
 * all, and numbers get none, since they are in the graph's.
 */
final class SeedTimeReader implements ColumnReader {
  private final ImportJob job;
  private final boolean required;
  private final Times dates;
  private final TextSpill texts;
  private @Nullable Boolean areDates;
  private TimeUnit unit = TimeUnit.SECONDS;

  SeedTimeReader(ImportJob job, boolean required) {
    this.job = job;
    this.required = required;
    dates = new Times(job.options());
    texts = new TextSpill(job.scratch());
  }

  @Override
  public void read(TableSource table, int[] columns) {
    int column = columns[0];
    String cell = table.value(column).toString();
    if (Numbers.isMissing(cell)) {
      if (required) {
        throw table.error(column, "the time is missing. Fill it in, or remove the row");
      }
      addMissing();
      return;
    }
    TimeUnit needed = dates.unitOfDate(cell);
    boolean isDate = needed != null;
    if (needed != null) {
      unit = needed.compareTo(unit) < 0 ? needed : unit;
    } else if (!Numbers.isNumber(cell)) {
      throw table.error(
          column, Messages.quote(cell) + " " + dates.notADate() + table.headerAdvice());
    } else if (Numbers.parse(cell, true) % 1 != 0) {
      throw table.error(
          column,
          Messages.quote(cell)
              + " is not a whole number. Write it in the graph's unit, or as a date");
    }
    if (areDates != null && areDates != isDate) {
      throw table.error(
          column,
          Messages.quote(cell)
              + (isDate ? " is a date below numbers" : " is a number below dates")
              + ". Write all times alike");
    }
    areDates = isDate;
    texts.add(cell);
  }

  @Override
  public void addMissing() {
    texts.add("");
  }

  @Override
  public Optional<Column> finish(String place) {
    boolean numbers = !Boolean.TRUE.equals(areDates);
    TimeUnit known = numbers ? job.options().epochUnit : unit;
    // Numbers of no known unit are read in any that changes none.
    Times times = new Times(job.options(), known == null ? TimeUnit.NANOSECONDS : known);
    TextSpill.Cells cells = texts.finish();
    Spill values = new Spill(job.scratch());
    for (long row = 0; row < cells.count(); row++) {
      String cell = cells.text(row);
      try {
        values.addLong(cell.isEmpty() ? -1 : times.parse(cell));
      } catch (IllegalArgumentException e) {
        throw new GraphFluxException(
            place
                + ": "
                + Messages.quote(cell)
                + " does not fit int64. Round the times, or write them in a coarser unit.",
            e);
      }
    }
    if (known == null && areDates != null) {
      job.notice(place + ": its numbers are taken to be in the unit of the graph's times.");
    }
    ColumnType type = known == null ? ColumnType.of(ElementType.INT64) : times.type();
    return Optional.of(job.scratch().column(type, values.finish(Long.BYTES)));
  }
}
