package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.internal.TimeUnits;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Reads times for a graph whose unit is not known yet. Dates get the coarsest unit that holds them
 * all, and numbers get none, since they are in the graph's.
 */
final class SeedTimeReader implements ColumnReader {
  private static final List<TimeUnit> UNITS =
      List.of(TimeUnit.SECONDS, TimeUnit.MILLISECONDS, TimeUnit.MICROSECONDS, TimeUnit.NANOSECONDS);
  private static final int MISSING = -1;

  private final ImportJob job;
  private final Times times;
  private final boolean required;

  /** Numbers, or the seconds of dates. */
  private final LongList wholes = new LongList();

  private final IntList nanos = new IntList();
  private @Nullable Boolean dates;
  private int unit;

  SeedTimeReader(ImportJob job, boolean required) {
    this.job = job;
    times = new Times(job.options());
    this.required = required;
  }

  @Override
  public void read(TableSource table, int[] columns) {
    int column = columns[0];
    String cell = table.cell(column).toString();
    if (Numbers.isMissing(cell)) {
      if (required) {
        throw table.error(column, "the time is missing. Fill it in, or remove the row");
      }
      addMissing();
      return;
    }
    boolean isDate = !times.isNumber(cell);
    try {
      if (isDate) {
        add(times.instant(cell));
      } else {
        wholes.add(wholeNumber(cell, table.hasDecimalCommas()));
        nanos.add(0);
      }
    } catch (DateTimeException e) {
      throw table.error(
          column, Messages.quote(cell) + " " + times.notADate() + table.headerAdvice());
    } catch (ArithmeticException | NumberFormatException e) {
      throw table.error(
          column,
          Messages.quote(cell)
              + " is not a whole number that int64 holds. Write it in the graph's unit, or as a"
              + " date");
    }
    if (dates != null && dates != isDate) {
      throw table.error(
          column,
          Messages.quote(cell)
              + (isDate ? " is a date below numbers" : " is a number below dates")
              + ". Write all times alike");
    }
    dates = isDate;
  }

  private static long wholeNumber(String cell, boolean decimalCommas) {
    return new BigDecimal(decimalCommas ? cell.replace(',', '.') : cell).longValueExact();
  }

  private void add(Instant time) {
    wholes.add(time.getEpochSecond());
    nanos.add(time.getNano());
    while (time.getNano() % UNITS.get(unit).toNanos(1) != 0) {
      unit++;
    }
  }

  @Override
  public void addMissing() {
    wholes.add(MISSING);
    nanos.add(MISSING);
  }

  @Override
  public Optional<Column> finish(String place) {
    TimeUnit finest = UNITS.get(unit);
    long[] values = new long[wholes.size()];
    try {
      Arrays.setAll(
          values,
          row ->
              nanos.get(row) == MISSING
                  ? MISSING
                  : Math.addExact(
                      Math.multiplyExact(wholes.get(row), finest.convert(1, TimeUnit.SECONDS)),
                      nanos.get(row) / finest.toNanos(1)));
    } catch (ArithmeticException e) {
      throw new GraphFluxException(
          place + ": its times do not fit int64 in " + TimeUnits.name(finest) + ". Round them.", e);
    }
    if (Boolean.FALSE.equals(dates)) {
      job.notice(place + ": its numbers are taken to be in the unit of the graph's times.");
    }
    Column numbers = Column.of(values);
    return Optional.of(
        Boolean.TRUE.equals(dates)
            ? new Column(ColumnType.time(finest), numbers.values(), numbers.lifetime(), null)
            : numbers);
  }
}
