package io.graphflux.files.internal.text;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.slf4j.LoggerFactory;

/** How a text table is cut into cells, and its first rows when cut that way, comments left out. */
record Dialect(char separator, boolean paddedQuotes, List<Line> sample) {
  /** In order of preference, since a semicolon file may have a decimal comma in every row. */
  private static final String SEPARATORS = "\t;,|";

  private static final int SAMPLE_ROWS = 100;
  private static final int SAMPLE_CHARS = 64 << 10;
  private static final int SAMPLE_CELLS = 1 << 20;
  private static final Pattern DECLARED =
      Pattern.compile("\"?sep=(.)\"?[,;\t]*\\R", Pattern.CASE_INSENSITIVE);
  private static final Pattern BLANK_SEPARATED_NUMBERS =
      Pattern.compile("[-0-9.]+[ \t]+[-0-9.]+([ \t].*)?|\\S+ \\S+ \\{.*");

  record Line(long number, List<String> cells) {}

  static Dialect detect(TextFile file, TextTable.Hints hints) {
    String start = readStart(file);
    Matcher declaration = DECLARED.matcher(start);
    boolean declared = declaration.lookingAt() && !declaration.group(1).equals("\"");
    Function<Character, Dialect> cutAt =
        separator ->
            sample(file, separator, start, declared, Boolean.FALSE.equals(hints.comments()));
    if (hints.separator() != null || declared) {
      return cutAt.apply(
          hints.separator() != null ? hints.separator() : declaration.group(1).charAt(0));
    }
    Dialect best =
        SEPARATORS
            .chars()
            .filter(separator -> start.indexOf(separator) >= 0)
            .mapToObj(separator -> cutAt.apply((char) separator))
            .filter(candidate -> candidate.agreement() > 0)
            .reduce((first, second) -> second.agreement() > first.agreement() ? second : first)
            .orElse(null);
    if (best != null
        && 2 * best.agreement() >= best.sample.size()
        && !best.startsWithBlankSeparatedNumbers()) {
      best.checkFirstCells(file);
      return best;
    }
    // A list of names, one a line, is not cut at its blanks.
    boolean mayBeOneColumn =
        hints.keyColumns() < 2
            && file.path().toString().toLowerCase(Locale.ROOT).matches(".*\\.[ct]sv(\\.gz)?");
    Dialect blanks = cutAt.apply(RowReader.BLANKS);
    return blanks.agreement() > 0 && !mayBeOneColumn
        ? blanks
        : best != null ? best : cutAt.apply(',');
  }

  private static String readStart(TextFile file) {
    try (Reader reader = file.open()) {
      char[] start = new char[SAMPLE_CHARS];
      String text = new String(start, 0, IOUtils.read(reader, start));
      if (text.indexOf('\0') >= 0) {
        throw file.wrongEncoding();
      }
      return text;
    } catch (IOException e) {
      throw file.failure(e);
    }
  }

  /**
   * A malformed row ends the sample. It is reported when the table is read, if this dialect wins.
   */
  private static Dialect sample(
      TextFile file, char separator, String start, boolean declared, boolean marksAreData) {
    boolean paddedQuotes =
        separator != RowReader.BLANKS
            && (start.contains(separator + " \"") || start.contains("\" " + separator));
    List<Line> lines = new ArrayList<>();
    try (RowReader rows = new RowReader(file, separator, paddedQuotes)) {
      long cells = 0;
      for (Row row = rows.next();
          row != null && lines.size() < SAMPLE_ROWS && cells < SAMPLE_CELLS;
          row = rows.next()) {
        if (!(declared && row.line() == 1) && (marksAreData || !row.startsWithCommentMark())) {
          lines.add(new Line(row.line(), row.texts()));
          cells += row.size();
        }
      }
    } catch (RowReader.MalformedRow e) {
      LoggerFactory.getLogger(Dialect.class).debug("The sample ends early", e);
    }
    return new Dialect(separator, paddedQuotes, lines);
  }

  /** The most common number of cells in a row; of two, the larger. */
  int width() {
    Map<Integer, Long> rows =
        sample.stream()
            .collect(Collectors.groupingBy(line -> line.cells().size(), Collectors.counting()));
    return rows.entrySet().stream()
        .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
        .map(Map.Entry::getKey)
        .orElse(0);
  }

  /**
   * How many rows this separator cuts at all, and how many of those it cuts into equally many
   * cells.
   */
  private long agreement() {
    Map<Integer, Long> rows =
        sample.stream()
            .filter(line -> line.cells().size() > 1)
            .collect(Collectors.groupingBy(line -> line.cells().size(), Collectors.counting()));
    return rows.values().stream().max(Long::compare).orElse(0L);
  }

  /** As when {@code 1 2 0,5} is cut at its decimal comma, or inside NetworkX's attributes. */
  private boolean startsWithBlankSeparatedNumbers() {
    return BLANK_SEPARATED_NUMBERS.matcher(sample.get(sample.size() - 1).cells().get(0)).matches();
  }

  /** Another separator in every row's first cell would cut the table just as evenly. */
  private void checkFirstCells(TextFile file) {
    SEPARATORS
        .chars()
        .filter(
            other ->
                other != separator
                    && sample.stream().allMatch(line -> line.cells().get(0).indexOf(other) >= 0))
        .findFirst()
        .ifPresent(
            other -> {
              throw new GraphFluxException(
                  file.path()
                      + " could be cut at "
                      + Messages.quote(separator)
                      + " or at "
                      + Messages.quote((char) other)
                      + ". Choose with "
                      + Setting.SEPARATOR
                      + ".");
            });
  }

  boolean hasDecimalCommas() {
    return separator != ',';
  }

  /** The separator in words. */
  String describe() {
    return switch (separator) {
      case '\t' -> "tabs";
      case ',' -> "commas";
      case ';' -> "semicolons";
      case RowReader.BLANKS -> "blanks";
      default -> Messages.quote(separator);
    };
  }
}
