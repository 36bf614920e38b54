package io.graphflux.files.internal.text;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportOptions;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** How a text table is cut into cells, and its first rows when cut that way, comments left out. */
record Dialect(String separator, List<Line> sample) {
  /** In order of preference, since a semicolon file may have a decimal comma in every row. */
  private static final List<String> SEPARATORS = List.of("\t", ";", ",", "::", "|");

  private static final Pattern DECLARED = Pattern.compile("(?i)\"?sep=([^\"])\"?[,;\t]*");
  private static final Pattern FENCE = Pattern.compile("```\\w*\\s*");
  private static final Pattern BLANK_SEPARATED_NUMBERS =
      Pattern.compile("[-0-9.]+[ \t]+[-0-9.]+([ \t].*)?|\\S+ \\S+ \\{.*");

  record Line(long number, List<String> cells) {}

  static Dialect detect(Supplier<TextLines> start, TextTable.Hints hints, ImportOptions options) {
    boolean marksAreData = Boolean.FALSE.equals(hints.comments());
    Function<String, Dialect> cutAt =
        mark -> new Dialect(mark, rows(start.get(), mark, options, marksAreData).toList());
    TextLines first = start.get();
    Matcher declaration = DECLARED.matcher(first.advance() ? first.text() : "");
    // A file that is not text gets no error about its columns.
    if (!first.startsWithCommentMark()) {
      first.check();
    }
    if (hints.separator() != null) {
      return cutAt.apply(hints.separator().toString());
    }
    if (declaration.matches()) {
      return cutAt.apply(declaration.group(1));
    }
    Dialect best =
        SEPARATORS.stream()
            .map(cutAt)
            .filter(candidate -> candidate.agreement() > 0 && !candidate.cutsNames(hints))
            .reduce((one, other) -> other.agreement() > one.agreement() ? other : one)
            .orElse(null);
    if (best != null
        && 2 * best.agreement() >= best.sample.size()
        && !best.startsWithBlankSeparatedNumbers()) {
      best.checkFirstCells(first.path());
      return best;
    }
    // A list of names, one a line, is not cut at its blanks.
    boolean mayBeOneColumn =
        hints.keyColumns() < 2
            && first.path().toString().toLowerCase(Locale.ROOT).matches(".*\\.[ct]sv(\\.gz)?");
    Dialect blanks = cutAt.apply(RowReader.BLANKS);
    return blanks.agreement() > 0 && !mayBeOneColumn
        ? blanks
        : best != null ? best : cutAt.apply(",");
  }

  /** The rows that hold anything. A bad one is left out, and reported when the table is read. */
  static Stream<Line> rows(
      TextLines lines, String separator, ImportOptions options, boolean marksAreData) {
    RowReader rows = new RowReader(lines, separator, options);
    return Stream.generate(lines::advance)
        .takeWhile(found -> found)
        .filter(found -> !isWrapping(lines) && (marksAreData || !lines.startsWithCommentMark()))
        .mapMulti(
            (found, to) -> {
              try {
                Row row = rows.cut();
                if (row.filledSize() > 0) {
                  to.accept(new Line(rows.number(), row.texts()));
                }
              } catch (BadRow e) {
                LoggerFactory.getLogger(Dialect.class).trace("A bad row is left out", e);
              }
            });
  }

  /** Whether the line tells Excel the separator, or is Markdown's fence around a pasted table. */
  static boolean isWrapping(TextLines line) {
    return (line.number() == 1 && DECLARED.matcher(line.text()).matches())
        || (line.text().startsWith("`") && FENCE.matcher(line.text()).matches());
  }

  /** The most common number of cells in a row; of two, the larger. */
  int width() {
    return rowsByWidth().entrySet().stream()
        .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
        .map(Map.Entry::getKey)
        .orElse(0);
  }

  /** How many rows this separator cuts into equally many cells, and more than one. */
  private long agreement() {
    Map<Integer, Long> rows = new HashMap<>(rowsByWidth());
    rows.remove(1);
    return rows.values().stream().max(Long::compare).orElse(0L);
  }

  private Map<Integer, Long> rowsByWidth() {
    return sample.stream().collect(groupingBy(line -> line.cells().size(), counting()));
  }

  /** Two colons also stand inside names, as in {@code std::map std::pair}. */
  private boolean cutsNames(TextTable.Hints hints) {
    List<String> last = sample.get(sample.size() - 1).cells();
    return separator.equals("::")
        && !Numbers.isNumber(last.get(0))
        && (hints.keyColumns() < 2 || last.stream().anyMatch(cell -> cell.matches(".*[\\s|].*")));
  }

  /** As when {@code 1 2 0,5} is cut at its decimal comma, or inside NetworkX's attributes. */
  private boolean startsWithBlankSeparatedNumbers() {
    return BLANK_SEPARATED_NUMBERS.matcher(sample.get(sample.size() - 1).cells().get(0)).matches();
  }

  /** Another separator in every row's first cell would cut the table just as evenly. */
  private void checkFirstCells(Path file) {
    for (String other : SEPARATORS) {
      if (other.length() == 1
          && !other.equals(separator)
          && sample.stream().allMatch(line -> line.cells().get(0).contains(other))) {
        throw new GraphFluxException(
            String.format(
                "%s could be cut at %s or at %s. Choose with %s.",
                file, Messages.quote(separator), Messages.quote(other), Setting.SEPARATOR));
      }
    }
  }

  /** The separator in words. */
  String describe() {
    return switch (separator) {
      case "\t" -> "tabs";
      case "," -> "commas";
      case ";" -> "semicolons";
      case RowReader.BLANKS -> "blanks";
      default -> Messages.quote(separator);
    };
  }
}
