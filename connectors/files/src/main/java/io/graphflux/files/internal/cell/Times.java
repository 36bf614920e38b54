package io.graphflux.files.internal.cell;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphflux.files.internal.ImportOptions;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.internal.TimeText;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.math.BigDecimal;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns dates and epoch numbers into the store's unit. A date with no zone is in UTC. */
public final class Times {
  /** The end of an error about a column whose cells all {@link #mayBeSpreadsheetDate}. */
  public static final String SPREADSHEET_DATES =
      "could be seconds, or a spreadsheet's count of days. Format the cells as dates"
          + " before you save them, or pass "
          + Setting.EPOCH_UNIT.to("s");

  private static final Pattern YEAR_FIRST =
      Pattern.compile("[0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}([T ].*)?");
  private static final Pattern COMPACT_DATE =
      Pattern.compile("(19|20)[0-9]{2}(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])");

  /** As seconds this is beyond the year 5000, and as milliseconds it is 1973. */
  private static final double TOO_LATE_FOR_SECONDS = 1e11;

  private static final BigDecimal NANOS_PER_SECOND = BigDecimal.valueOf(1_000_000_000);

  private final ImportOptions options;
  private final TimeUnit unit;

  /** In the unit that the options give the store. */
  public Times(ImportOptions options) {
    this(
        options,
        requireNonNullElse(options.timeUnit, requireNonNullElse(options.epochUnit, SECONDS)));
  }

  public Times(ImportOptions options, TimeUnit unit) {
    this.options = options;
    this.unit = unit;
  }

  public ColumnType type() {
    return ColumnType.time(unit);
  }

  /** The coarsest unit that holds the cell, if it is a date, and otherwise null. */
  public @Nullable TimeUnit unitOfDate(String cell) {
    try {
      boolean isYearFirst =
          cell.length() > 7 && cell.charAt(4) < '0' && YEAR_FIRST.matcher(cell).matches();
      if (!isYearFirst && !isInFormat(cell)) {
        return null;
      }
      int nanos = instant(cell).get(ChronoField.NANO_OF_SECOND);
      return Stream.of(SECONDS, TimeUnit.MILLISECONDS, TimeUnit.MICROSECONDS)
          .filter(each -> nanos % each.toNanos(1) == 0)
          .findFirst()
          .orElse(TimeUnit.NANOSECONDS);
    } catch (DateTimeException e) {
      return null;
    }
  }

  /**
   * The time, or an {@link IllegalArgumentException} whose message ends a sentence about the cell.
   */
  public long parse(String cell) {
    double number = isInFormat(cell) ? Double.NaN : Numbers.parse(cell, true);
    if (Math.abs(number) >= TOO_LATE_FOR_SECONDS
        && unit == SECONDS
        && options.timeUnit == null
        && options.epochUnit == null) {
      throw new SettingException(
          "is too large for seconds since 1970. Pass " + Setting.EPOCH_UNIT.to("ms, us, ns or s"));
    }
    TimeUnit epochUnit = requireNonNullElse(options.epochUnit, unit);
    if (epochUnit == unit && Math.abs(number) < 1e15 && number == Math.rint(number)) {
      return (long) number;
    }
    try {
      BigDecimal nanos =
          Double.isNaN(number)
              ? nanosOf(instant(cell))
              : exact(cell, number).multiply(BigDecimal.valueOf(epochUnit.toNanos(1)));
      return nanos.divide(BigDecimal.valueOf(unit.toNanos(1))).longValueExact();
    } catch (ArithmeticException e) {
      throw new SettingException(
          String.format(
              "is not a whole number of %s that int64 holds. Choose another %s, and for numbers"
                  + " name their %s",
              unit.name().toLowerCase(Locale.ROOT), Setting.TIME_UNIT, Setting.EPOCH_UNIT),
          e);
    } catch (DateTimeException e) {
      throw new SettingException(notADate(), e);
    }
  }

  /** The end of a sentence about a cell that is no time. */
  public String notADate() {
    return "is not a number or a date "
        + (options.dateFormat == null ? "that starts with its year" : "in the given format")
        + ". Say how it is written, as in "
        + Setting.DATE_FORMAT.to("dd/MM/yyyy");
  }

  /** Whether a cell is the number by which spreadsheets keep a day from 2000 to 2039. */
  public static boolean mayBeSpreadsheetDate(String cell) {
    double days = Numbers.parse(cell, true);
    return days >= 36_526 && days < 51_136;
  }

  /** Whether no flag says that a cell such as 20190501 is a number of seconds. */
  public boolean mayBeCompactDate(String cell) {
    return options.dateFormat == null
        && options.epochUnit == null
        && COMPACT_DATE.matcher(cell).matches();
  }

  private static BigDecimal exact(String cell, double number) {
    // An extreme exponent would cost time and memory, only to be refused.
    if (Math.abs(number) > 1e30 || (number != 0 && Math.abs(number) < 1e-30)) {
      throw new ArithmeticException();
    }
    return number == 0 ? BigDecimal.ZERO : new BigDecimal(cell.replace(',', '.'));
  }

  private boolean isInFormat(String cell) {
    if (options.dateFormat == null) {
      return false;
    }
    ParsePosition position = new ParsePosition(0);
    return options.dateFormat.parseUnresolved(cell, position) != null
        && position.getIndex() == cell.length();
  }

  private Instant instant(String cell) {
    TemporalAccessor parsed =
        options.dateFormat != null && isInFormat(cell)
            ? options.dateFormat.parse(cell)
            : TimeText.yearFirst(cell);
    if (parsed.query(TemporalQueries.localTime()) == null
        && parsed.isSupported(ChronoField.HOUR_OF_AMPM)) {
      throw new DateTimeException("An hour of hh needs AM or PM");
    }
    return TimeText.instant(parsed);
  }

  private static BigDecimal nanosOf(Instant instant) {
    return BigDecimal.valueOf(instant.getEpochSecond())
        .multiply(NANOS_PER_SECOND)
        .add(BigDecimal.valueOf(instant.getNano()));
  }
}
