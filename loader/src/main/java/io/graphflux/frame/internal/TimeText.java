package io.graphflux.frame.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.internal.Messages;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses timestamps and durations as users write them. A bare number is in the unit of the column
 * that it is compared with. Anything else needs a column that has a unit, and is rounded down to
 * it.
 */
public final class TimeText {
  private static final Pattern NUMBER = Pattern.compile("-?[0-9]{1,19}");
  private static final Pattern DATE_AS_NUMBER =
      Pattern.compile("([12][0-9]{3})(?:(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])?)?");
  private static final Pattern LENGTH = Pattern.compile("([0-9]{1,18})(ns|us|ms|s|m|h|d|w)");
  private static final DateTimeFormatter DATE =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-M-d")
          .optionalStart()
          .appendPattern("[ ]['T']")
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .appendPattern("[ ][XXXXX][X]['UTC']")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "ns",
          ChronoUnit.NANOS,
          "us",
          ChronoUnit.MICROS,
          "ms",
          ChronoUnit.MILLIS,
          "s",
          ChronoUnit.SECONDS,
          "m",
          ChronoUnit.MINUTES,
          "h",
          ChronoUnit.HOURS,
          "d",
          ChronoUnit.DAYS,
          "w",
          ChronoUnit.WEEKS);

  private TimeText() {}

  /** A number, a date, or a date with a time of day, which with no zone is in UTC. */
  public static long moment(String text, Optional<TimeUnit> unit) {
    return parse(
        text,
        unit,
        TimeText::sinceEpoch,
        "a number, or a date such as 2020-01-31 or 2020-01-31T12:00:00Z");
  }

  /**
   * The error for a number that was meant as a year or a date, as in 2004 or 20040131: the times
   * that it is compared with are real dates, and none lies near it.
   *
   * @param times counts those from one number to another
   */
  public static Optional<String> dateMeantBy(String text, TimeUnit unit, LongBinaryOperator times) {
    Matcher date = DATE_AS_NUMBER.matcher(text);
    if (!date.matches()) {
      return Optional.empty();
    }
    long year = unit.convert(ChronoUnit.YEARS.getDuration());
    if (times.applyAsLong(1, 2 * Long.parseLong(text)) > 0
        || times.applyAsLong(year, Long.MAX_VALUE) + times.applyAsLong(Long.MIN_VALUE, -year)
            == 0) {
      return Optional.empty();
    }
    return Optional.of(
        "The graph's times are dates, so "
            + text
            + " would be read as "
            + unit.name().toLowerCase(Locale.ROOT)
            + " since 1970. For the date, write "
            + date.group(1)
            + "-"
            + Objects.requireNonNullElse(date.group(2), "01")
            + "-"
            + Objects.requireNonNullElse(date.group(3), "01")
            + ".");
  }

  /** A number, a number with a unit such as {@code 90s} or {@code 7d}, or ISO's {@code PT90S}. */
  public static long length(String text, Optional<TimeUnit> unit) {
    return parse(
        text, unit, TimeText::duration, "a number, or a length such as 90s, 15m, 12h or 7d");
  }

  private static long parse(
      String text, Optional<TimeUnit> unit, Function<String, Duration> reader, String forms) {
    try {
      if (NUMBER.matcher(text).matches()) {
        return new BigInteger(text).longValueExact();
      }
      Duration value = reader.apply(text);
      TimeUnit target =
          unit.orElseThrow(
              () ->
                  new IllegalArgumentException(
                      "The graph's times are plain numbers, so give a number in place of "
                          + Messages.quote(text)
                          + "."));
      return Math.addExact(
          Math.multiplyExact(value.getSeconds(), target.convert(1, TimeUnit.SECONDS)),
          target.convert(value.getNano(), TimeUnit.NANOSECONDS));
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(Messages.quote(text) + " is not " + forms + ".", e);
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException(
          Messages.quote(text) + " does not fit int64 in the graph's unit of time.", e);
    }
  }

  private static Duration sinceEpoch(String text) {
    return Duration.between(Instant.EPOCH, instant(yearFirst(text)));
  }

  /** Reads a date that starts with its year, with any time of day and zone. */
  public static TemporalAccessor yearFirst(String text) {
    return DATE.parse(text.replace('/', '-'));
  }

  /** A date with no time of day is at midnight, and one with no zone is in UTC. */
  public static Instant instant(TemporalAccessor parsed) {
    LocalTime time =
        Objects.requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
    ZoneId zone = Objects.requireNonNullElse(parsed.query(TemporalQueries.zone()), ZoneOffset.UTC);
    return LocalDate.from(parsed).atTime(time).atZone(zone).toInstant();
  }

  private static Duration duration(String text) {
    Matcher parts = LENGTH.matcher(text);
    return parts.matches()
        ? requireNonNull(UNITS.get(parts.group(2)))
            .getDuration()
            .multipliedBy(Long.parseLong(parts.group(1)))
        : Duration.parse(text);
  }
}
