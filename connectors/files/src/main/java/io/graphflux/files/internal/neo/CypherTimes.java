package io.graphflux.files.internal.neo;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.IsoFields;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Dates and moments as Cypher writes them: ISO 8601 in any of its forms, and a zone's name. */
final class CypherTimes {
  private static final Pattern MOMENT =
      Pattern.compile(
          "(?<year>\\d{4})(?:-?(?<month>\\d\\d)(?:-?(?<day>\\d\\d))?"
              + "|-?W(?<week>\\d\\d)(?:-?(?<weekday>\\d))?"
              + "|-?Q(?<quarter>\\d)(?:-?(?<quarterday>\\d\\d))?"
              + "|-?(?<yearday>\\d{3}))?"
              + "(?:[T ](?<hour>\\d\\d)(?::?(?<minute>\\d\\d)"
              + "(?::?(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?)?"
              + "(?<offset>Z|[-+]\\d\\d(?::?\\d\\d)?)?(?:\\[(?<zone>[^\\]]+)])?)?");

  private CypherTimes() {}

  /**
   * The same moment in UTC, or empty for text of another form.
   *
   * @param zone of a moment that names none
   * @throws DateTimeException if there is no such moment or zone
   */
  static Optional<String> inUtc(String text, ZoneId zone) {
    Matcher parts = MOMENT.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String fraction = Objects.toString(parts.group("fraction"), "") + "000000000";
    LocalDateTime local =
        date(parts)
            .atTime(
                LocalTime.of(
                    number(parts, "hour", 0),
                    number(parts, "minute", 0),
                    number(parts, "second", 0),
                    Integer.parseInt(fraction.substring(0, 9))));
    Optional<ZoneId> named =
        Optional.ofNullable(parts.group("zone")).map(name -> ZoneId.of(name.replace(' ', '_')));
    ZonedDateTime moment =
        Optional.ofNullable(parts.group("offset"))
            .map(ZoneOffset::of)
            .map(offset -> ZonedDateTime.ofStrict(local, offset, named.orElse(offset)))
            .orElseGet(() -> local.atZone(named.orElse(zone)));
    return Optional.of(DateTimeFormatter.ISO_INSTANT.format(moment));
  }

  private static LocalDate date(Matcher parts) {
    int year = number(parts, "year", 0);
    if (parts.group("week") != null) {
      return LocalDate.parse(
          parts.group("year") + "-W" + parts.group("week") + "-" + number(parts, "weekday", 1),
          DateTimeFormatter.ISO_WEEK_DATE);
    }
    if (parts.group("quarter") != null) {
      LocalDate first = LocalDate.of(year, 3 * number(parts, "quarter", 0) - 2, 1);
      int day = number(parts, "quarterday", 1);
      first.range(IsoFields.DAY_OF_QUARTER).checkValidValue(day, IsoFields.DAY_OF_QUARTER);
      return first.plusDays(day - 1L);
    }
    return parts.group("yearday") != null
        ? LocalDate.ofYearDay(year, number(parts, "yearday", 0))
        : LocalDate.of(year, number(parts, "month", 1), number(parts, "day", 1));
  }

  private static int number(Matcher parts, String name, int otherwise) {
    return parts.group(name) == null ? otherwise : Integer.parseInt(parts.group(name));
  }
}
