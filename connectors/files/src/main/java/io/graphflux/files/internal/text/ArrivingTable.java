package io.graphflux.files.internal.text;

import static java.util.stream.Collectors.joining;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportOptions;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A text table in {@link TextTable}'s dialects, whose rows are taken as they arrive. A bad row
 * spoils only itself.
 */
public final class ArrivingTable {
  /** How many further lines of a file a quoted cell may take. */
  private static final int MOST_CELL_LINES = 1000;

  private static final Pattern PLAIN_COMMENT = Pattern.compile("[#%]+(\\s.*)?");

  private final ArrivingLines lines;
  private final ImportOptions options;
  private final boolean quotes;
  private final Dialect dialect;
  private final Heading heading;
  private final List<String> names;
  private final Row plain;
  private final Cell cell = new Cell();
  private Row row;
  private char[] chars = new char[256];
  private String text = "";

  /** {@code named} are names that make a first row a header. */
  public ArrivingTable(ArrivingLines lines, ImportOptions options, List<String> named) {
    this.lines = lines;
    this.options = options;
    quotes = !Boolean.FALSE.equals(options.quotes);
    dialect =
        Dialect.detect(
            TextFile.of(lines.name(), sampleOf(lines.peek()), quotes),
            new TextTable.Hints(options.header, options.separator, options.comments, 2, named));
    heading = Heading.detect(dialect, 2, options.header, named);
    names = IntStream.range(0, heading.width()).mapToObj(heading::nameOf).toList();
    plain = new Row(dialect.separator() == RowReader.BLANKS);
    row = plain;
  }

  /** Bad lines after the first are blanked, so that they do not decide the dialect. */
  private static String sampleOf(List<ArrivingLines.Line> start) {
    boolean strayQuote = start.stream().filter(line -> hasOddQuotes(line.text())).count() % 2 == 1;
    return start.stream()
        .map(
            line ->
                line.number() > 1
                        && (line.flaw() != null || (strayQuote && hasOddQuotes(line.text())))
                    ? ""
                    : line.text())
        .collect(joining("\n", "", "\n"));
  }

  private static boolean hasOddQuotes(String text) {
    return text.chars().filter(c -> c == '"').count() % 2 == 1;
  }

  public Path path() {
    return lines.name();
  }

  public List<String> names() {
    return names;
  }

  public boolean hasHeader() {
    return heading.header() != null;
  }

  /** What was detected, in a line for the user. */
  public String describe() {
    return path()
        + ": "
        + Messages.count(names.size())
        + " columns between "
        + dialect.describe()
        + (hasHeader() ? ", headed " + Messages.list(names) : ", with no header")
        + (heading.titles().isEmpty() ? "." : ", below a title.");
  }

  /** The first rows of data that have the table's width. */
  public List<List<String>> sample() {
    return dialect.sample().stream()
        .filter(line -> line.number() > heading.lastLine() && line.cells().size() >= names.size())
        .map(Dialect.Line::cells)
        .filter(cells -> !cells.equals(names))
        .toList();
  }

  /** Whether a column seems to be mere layout, with no name and no values. */
  public boolean isSpacer(int column) {
    return !dialect.sample().isEmpty()
        && dialect.sample().stream()
            .skip(heading.titles().size())
            .allMatch(line -> column >= line.cells().size() || line.cells().get(column).isEmpty());
  }

  public boolean hasDecimalCommas() {
    return Objects.requireNonNullElse(options.decimalCommas, dialect.hasDecimalCommas());
  }

  /** Refuses a column of numbers whose commas or points could mean two things. */
  public void checkDecimalMarks(int column) {
    if (options.decimalCommas == null && options.separator == null && hasDecimalCommas()) {
      DecimalMarks marks = new DecimalMarks(dialect, heading.lastLine());
      marks
          .unclearCell(column)
          .or(() -> marks.groupedByPoints(2))
          .ifPresent(
              unclear -> {
                throw new GraphFluxException(
                    path()
                        + ": the mark in "
                        + Messages.quote(unclear)
                        + " may or may not be a decimal one. Pass "
                        + Setting.DECIMAL.to("comma or point")
                        + ".");
              });
    }
  }

  /**
   * Makes the row that starts at this line the current one, and says whether it holds data.
   *
   * @throws IllegalArgumentException with the reason, if it is malformed
   */
  public boolean take(ArrivingLines.Line line) {
    text = line.text();
    if (line.number() <= heading.lastLine() && !hasOddQuotes(text)) {
      return false;
    }
    if (isComment()) {
      return false;
    }
    if (line.flaw() != null) {
      throw new IllegalArgumentException(line.flaw());
    }
    cut();
    if (row.filledSize() == 0 || isHeading(line.number())) {
      return false;
    }
    if (row.startsWithCommentMark() && options.comments == null) {
      if (!fits()) {
        return false;
      }
      throw new SettingException(
          "The line could be a comment or a row. Pass " + Setting.COMMENTS.to("yes or no") + ".");
    }
    if (!fits()) {
      throw new IllegalArgumentException(
          "The line has "
              + row.size()
              + " cells between "
              + dialect.describe()
              + ", and the table needs "
              + names.size()
              + ".");
    }
    return true;
  }

  private boolean isComment() {
    return (text.startsWith("#") || text.startsWith("%"))
        && Objects.requireNonNullElseGet(
            options.comments, () -> PLAIN_COMMENT.matcher(text).matches());
  }

  /** A header may come again, where parts were joined end to end. */
  private boolean isHeading(long number) {
    Dialect.Line header = heading.header();
    return number <= heading.lastLine()
        || (number == 1 && TextTable.SEP_LINE.matcher(row.text(0)).matches())
        || (header != null
            && row.holds(0, header.cells().get(0))
            && row.texts().equals(header.cells()));
  }

  private boolean fits() {
    return row.size() >= names.size() && row.filledSize() <= names.size();
  }

  private void cut() {
    if (chars.length < text.length()) {
      chars = new char[text.length()];
    }
    text.getChars(0, text.length(), chars, 0);
    row = plain;
    if (!plain.cutPlain(chars, text.length(), dialect.separator(), quotes)
        && !parse(text)
        && !takeFurtherLines()) {
      throw new SettingException(
          "A quote is never closed, or text follows a closing one. Mend the line, or pass "
              + Setting.QUOTES.to("no")
              + ".");
    }
  }

  /**
   * Joins the lines up to the closing quote, if that makes a good row. On a stream, a stray quote
   * would hold up the events behind it.
   */
  private boolean takeFurtherLines() {
    if (lines.isStream() || !hasOddQuotes(text)) {
      return false;
    }
    List<ArrivingLines.Line> further = new ArrayList<>();
    StringBuilder joined = new StringBuilder(text);
    while (further.size() < MOST_CELL_LINES && joined.length() < Row.LONGEST) {
      ArrivingLines.Line line = lines.next();
      if (line == null) {
        break;
      }
      further.add(line);
      joined.append('\n').append(line.text());
      if (hasOddQuotes(line.text())) {
        if (parse(joined.toString()) && fits()) {
          text = joined.toString();
          return true;
        }
        break;
      }
    }
    lines.putBack(further);
    return false;
  }

  private boolean parse(String record) {
    char separator = dialect.separator();
    boolean padded =
        dialect.paddedQuotes()
            || (separator != RowReader.BLANKS && record.contains(separator + " \""));
    try (RowReader parser = new RowReader(TextFile.of(path(), record, quotes), separator, padded)) {
      Row parsed = parser.next();
      row = parsed == null ? new Row(false) : parsed;
      return true;
    } catch (RowReader.MalformedRow e) {
      return false;
    }
  }

  /** The current row as it was written. */
  public String text() {
    return text;
  }

  /** A cell of the current row, valid until the next call. */
  public Cell cell(int column) {
    return cell.view(row.chars(), row.start(column), row.end(column));
  }
}
