package io.graphflux.files.internal.text;

import io.graphflux.files.internal.ImportOptions;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.Times;
import io.graphflux.frame.internal.TimeText;
import io.graphflux.internal.Setting;
import java.time.DateTimeException;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a column of a text table writes its numbers or dates, judged by its first rows.
 *
 * @param plain writes a cell as {@code -1234.5} or {@code 2024-05-01T09:00}, or gives null if it is
 *     unlike the first ones. It is null itself where cells need no change
 */
record Spelling(@Nullable Function<String, @Nullable String> plain, @Nullable Doubt doubt) {
  /**
   * Why a column could be read in two ways.
   *
   * @param cause the end of a sentence about the cell
   * @param mayBeText whether it matters only to someone who asks for numbers
   */
  record Doubt(String cell, String cause, boolean mayBeText) {}

  private static final Spelling AS_WRITTEN = new Spelling(null, null);

  private static final Pattern WITH_COMMA = Pattern.compile("[-+]?[0-9]+,[0-9]+");
  private static final Pattern ONE_GROUP = Pattern.compile("[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}");
  private static final Pattern NEGATIVE = Pattern.compile("\\((.+)\\)|(.+)-");
  private static final Pattern CURRENCY = Pattern.compile("\\p{Sc}");
  private static final Pattern NAMES_TIME = Pattern.compile("(?i).*(date|time).*");

  /** Ways to group thousands: the mark between groups, and then the decimal mark. */
  private static final List<String> GROUPINGS = List.of(",.", ".,", "_,", "_.");

  private static final List<String> DATES =
      List.of(
          "d/M/uuuu",
          "M/d/uuuu",
          "d-M-uuuu",
          "M-d-uuuu",
          "d.M.uuuu",
          "d MMM uuuu",
          "d-MMM-uuuu",
          "MMM d, uuuu",
          "d MMMM uuuu",
          "MMMM d, uuuu");

  /** {@code asksForMarks} is false where a flag or a format has said what a comma means. */
  static Spelling of(
      String name,
      List<String> sample,
      Dialect dialect,
      boolean asksForMarks,
      ImportOptions options) {
    List<String> cells = sample.stream().filter(cell -> !Numbers.isMissing(cell)).toList();
    if (cells.isEmpty()) {
      return AS_WRITTEN;
    }
    if (options.epochUnit == null
        && NAMES_TIME.matcher(name).matches()
        && cells.stream().allMatch(Times::mayBeSpreadsheetDate)) {
      return new Spelling(null, new Doubt(cells.get(0), Times.SPREADSHEET_DATES, false));
    }
    if (cells.stream().allMatch(Numbers::isNumber)) {
      String unclear = asksForMarks ? unclearMark(cells, dialect) : null;
      return unclear == null ? AS_WRITTEN : markDoubt(unclear, dialect);
    }
    return numbers(cells, dialect, asksForMarks, options)
        .or(() -> options.dateFormat == null ? dates(cells) : Optional.empty())
        .orElse(AS_WRITTEN);
  }

  /** A semicolon file's commas are decimal, and beside those {@code 5.000} is hardly five. */
  private static @Nullable String unclearMark(List<String> cells, Dialect dialect) {
    List<String> withComma = cells.stream().filter(WITH_COMMA.asMatchPredicate()).toList();
    String separator = dialect.separator();
    if (withComma.isEmpty()) {
      Stream<String> all = dialect.sample().stream().flatMap(line -> line.cells().stream());
      String grouped = cells.stream().filter(ONE_GROUP.asMatchPredicate()).findFirst().orElse(null);
      return grouped != null
              && !separator.equals(",")
              && all.anyMatch(WITH_COMMA.asMatchPredicate())
          ? grouped
          : null;
    }
    boolean unclear =
        separator.equals(",")
            || cells.stream().anyMatch(cell -> cell.contains("."))
            || (!separator.equals(";")
                && withComma.stream().allMatch(ONE_GROUP.asMatchPredicate()));
    return unclear ? withComma.get(0) : null;
  }

  private static Spelling markDoubt(String cell, Dialect dialect) {
    String cause =
        "has a comma or point that could be a decimal mark, a thousands separator or a list"
            + " separator. Remove thousands separators, or pass "
            + Setting.DECIMAL.to("comma or point");
    return new Spelling(null, new Doubt(cell, cause, dialect.separator().equals(",")));
  }

  /** Numbers as a spreadsheet shows them: with one currency, brackets for minus, or thousands. */
  private static Optional<Spelling> numbers(
      List<String> cells, Dialect dialect, boolean asksForMarks, ImportOptions options) {
    String currency =
        CURRENCY.matcher(cells.get(0)).results().findFirst().map(MatchResult::group).orElse("");
    List<String> bare = cells.stream().map(cell -> bare(cell, currency)).toList();
    // Years and notes are put in brackets too.
    if (cells.stream().allMatch(NEGATIVE.asMatchPredicate())) {
      return Optional.empty();
    }
    if (bare.stream().allMatch(cell -> !Double.isNaN(Numbers.parse(cell, false)))) {
      return Optional.of(ungrouped("_.", currency));
    }
    List<String> fitting =
        GROUPINGS.stream()
            .filter(marks -> bare.stream().allMatch(grouped(marks).asMatchPredicate()))
            .toList();
    if (fitting.isEmpty() || options.fitVectors) {
      return Optional.empty();
    }
    boolean mayBeLists =
        bare.equals(cells)
            && fitting.get(0).equals(",.")
            && cells.stream().map(cell -> cell.split(",").length).distinct().count() == 1
            && cells.stream().noneMatch(cell -> cell.contains(",0"));
    Stream<List<String>> readings =
        fitting.stream().map(marks -> bare.stream().map(cell -> ungroup(cell, marks)).toList());
    if (mayBeLists || readings.distinct().count() > 1) {
      return asksForMarks ? Optional.of(markDoubt(cells.get(0), dialect)) : Optional.empty();
    }
    return Optional.of(ungrouped(fitting.get(0), currency));
  }

  private static Spelling ungrouped(String marks, String currency) {
    Pattern grouped = grouped(marks);
    return new Spelling(
        cell -> {
          String bare = bare(cell, currency);
          return grouped.matcher(bare).matches() ? ungroup(bare, marks) : null;
        },
        null);
  }

  private static Pattern grouped(String marks) {
    return Pattern.compile(
        String.format(
            "[-+]?([1-9][0-9]{0,2}([%s][0-9]{3})+|[0-9]+)([%s][0-9]+)?([eE][-+]?[0-9]+)?",
            marks.charAt(0), marks.charAt(1)));
  }

  private static String ungroup(String cell, String marks) {
    return cell.replace(marks.substring(0, 1), "").replace(marks.charAt(1), '.');
  }

  /**
   * With ASCII's digits and minus, no currency, and an underscore for a space between thousands.
   */
  private static String bare(String cell, String currency) {
    if (cell.contains("_")) {
      return "";
    }
    char[] chars =
        cell.replace(currency, "")
            .replace('\u00a0', '_')
            .replace('\u202f', '_')
            .replace('\u2212', '-')
            .toCharArray();
    for (int i = 0; i < chars.length; i++) {
      chars[i] -= (char) (chars[i] >= '\uff0b' && chars[i] <= '\uff19' ? '\uff10' - '0' : 0);
    }
    String bare = new String(chars).replaceAll("^[ _]+|[ _]+$", "");
    Matcher negative = NEGATIVE.matcher(bare);
    return negative.matches() ? negative.replaceFirst("-$1$2") : bare;
  }

  /** Dates that do not start with their year. They are read where only one order fits them all. */
  private static Optional<Spelling> dates(List<String> cells) {
    List<Function<String, @Nullable String>> fitting =
        DATES.stream()
            .map(Spelling::dateReader)
            .filter(reader -> cells.stream().allMatch(cell -> reader.apply(cell) != null))
            .toList();
    if (fitting.size() > 1 && cells.get(0).matches("[0-9]+[-/][0-9].*")) {
      String cause =
          "could start with its day or its month. Say how dates are written, as in "
              + Setting.DATE_FORMAT.to("dd/MM/yyyy");
      return Optional.of(new Spelling(null, new Doubt(cells.get(0), cause, false)));
    }
    return fitting.stream().findFirst().map(reader -> new Spelling(reader, null));
  }

  private static Function<String, @Nullable String> dateReader(String pattern) {
    DateTimeFormatter format =
        new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern(pattern + "[ h:mm[:ss] a][ H:mm[:ss]]")
            .toFormatter(Locale.ENGLISH)
            .withResolverStyle(ResolverStyle.STRICT);
    return cell -> {
      try {
        return TimeText.instant(format.parse(cell)).toString();
      } catch (DateTimeException e) {
        return null;
      }
    };
  }
}
