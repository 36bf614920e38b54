package io.graphflux.files.internal.text;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table in a text file: its column names, and its rows of data, each checked for its width. */
public final class TextTable implements TableSource {
  static final Pattern SEP_LINE = Pattern.compile("(?i)sep=.?");

  private final TextFile file;
  private final int keyColumns;
  private final boolean guessesHeader;
  private final @Nullable Boolean comments;
  private final @Nullable Boolean quotes;
  private final boolean decimalCommas;

  /** For each column, a cell whose comma is not clear; none where a flag or a format decides. */
  private final Map<Integer, String> unclearCommas = new TreeMap<>();

  private final Consumer<String> notices;
  private final Dialect dialect;
  private final Heading heading;
  private final List<String> names;
  private final RowReader rows;
  private final Row row;
  private final Cell cell = new Cell();
  private long commentLines;
  private long repeatedHeaders;

  /**
   * What is known of a text table beforehand. A null is detected.
   *
   * @param keyColumns how many of the first columns are likely to hold ids
   * @param named names that must be in a header, if there is one
   */
  public record Hints(
      @Nullable Boolean header,
      @Nullable Character separator,
      @Nullable Boolean comments,
      int keyColumns,
      List<String> named) {}

  public TextTable(Path path, Hints hints, ImportJob job) {
    keyColumns = hints.keyColumns();
    guessesHeader = hints.header() == null;
    comments = hints.comments();
    notices = job::notice;
    file = TextFile.of(path, job);
    quotes = job.options().quotes;
    if (Boolean.FALSE.equals(quotes)) {
      file.ignoreQuotes();
    }
    dialect = Dialect.detect(file, hints);
    heading = Heading.detect(dialect, keyColumns, hints.header(), hints.named());
    names =
        IntStream.range(0, Math.max(heading.width(), keyColumns))
            .mapToObj(heading::nameOf)
            .toList();
    heading
        .titles()
        .forEach(
            title ->
                notices.accept(
                    path
                        + ", line "
                        + title.number()
                        + ": skipped the title "
                        + Messages.quote(String.join(" ", title.cells()).strip())
                        + "."));
    if (hints.header() == null || hints.separator() == null) {
      notices.accept(
          path
              + ": "
              + Messages.count(names.size())
              + " columns between "
              + dialect.describe()
              + ", "
              + (heading.header() == null
                  ? "with no header" + firstRow() + "."
                  : "headed " + Messages.list(names) + "."));
    }
    decimalCommas =
        Objects.requireNonNullElse(job.options().decimalCommas, dialect.hasDecimalCommas());
    if (job.options().decimalCommas == null && hints.separator() == null) {
      findUnclearCommas();
    }
    rows = new RowReader(file, dialect.separator(), dialect.paddedQuotes());
    row = rows.row();
  }

  /** Between commas, such a cell stays text unless it is asked for as numbers. */
  private void findUnclearCommas() {
    DecimalMarks marks = new DecimalMarks(dialect, heading.lastLine());
    IntStream.range(keyColumns, names.size())
        .forEach(
            column -> marks.unclearCell(column).ifPresent(text -> unclearCommas.put(column, text)));
    if (decimalCommas) {
      unclearCommas.keySet().forEach(this::refuseUnclearComma);
      marks
          .groupedByPoints(keyColumns)
          .ifPresent(
              text -> {
                throw new GraphFluxException(
                    path()
                        + " has decimal commas, so the point in "
                        + Messages.quote(text)
                        + " may separate thousands. Remove such points, or pass "
                        + Setting.DECIMAL.to("comma")
                        + " if it is a fraction.");
              });
    }
  }

  private void refuseUnclearComma(int column) {
    if (unclearCommas.containsKey(column)) {
      throw new GraphFluxException(
          path()
              + ", column "
              + (column + 1)
              + ": the comma in "
              + Messages.quote(unclearCommas.get(column))
              + " may or may not be a decimal mark. Pass "
              + Setting.DECIMAL.to("comma or point")
              + ".");
    }
  }

  @Override
  public void numbers(int column, DoubleConsumer to) {
    if (!unclearCommas.isEmpty()) {
      refuseUnclearComma(column);
    }
    TableSource.super.numbers(column, to);
  }

  /** A header of unusual names above text ids cannot be told from data, so the user is shown it. */
  private String firstRow() {
    return dialect.sample().stream()
        .skip(heading.titles().size())
        .findFirst()
        .map(Dialect.Line::cells)
        .filter(cells -> cells.stream().noneMatch(Numbers::isNumber))
        .map(
            cells ->
                " (if " + Messages.list(cells) + " is one, pass " + Setting.HEADER.to("yes") + ")")
        .orElse("");
  }

  @Override
  public Path path() {
    return file.path();
  }

  @Override
  public List<String> names() {
    return names;
  }

  @Override
  public boolean hasDecimalCommas() {
    return decimalCommas;
  }

  @Override
  public boolean isSpacer(int column) {
    return dialect.sample().size() > 1
        && dialect.sample().stream()
            .skip(heading.titles().size())
            .allMatch(line -> column < line.cells().size() && line.cells().get(column).isEmpty());
  }

  @Override
  public double shareRead() {
    return file.shareRead();
  }

  @Override
  public Cell cell(int column) {
    return cell.view(row.chars(), row.start(column), row.end(column));
  }

  @Override
  public boolean next() {
    while (rows.next() != null) {
      if (row.startsWithCommentMark() && isComment()) {
        commentLines++;
      } else if (row.line() > heading.lastLine()
          && !(row.line() == 1 && SEP_LINE.matcher(row.text(0)).matches())) {
        checkWidth();
        checkQuotes();
        if (!repeatsHeader()) {
          return true;
        }
        repeatedHeaders++;
      }
    }
    if (repeatedHeaders > 0) {
      notices.accept(
          path() + ": skipped " + Messages.count(repeatedHeaders) + " repeats of the header.");
    }
    if (commentLines > 0) {
      notices.accept(path() + ": skipped " + Messages.count(commentLines) + " comment lines.");
    }
    return false;
  }

  /** {@code # note} is plainly a comment. {@code #java,#jvm} could be an edge between two tags. */
  private boolean isComment() {
    if (comments != null) {
      return comments;
    }
    String first = row.text(0);
    boolean fitsTable =
        dialect.sample().isEmpty() ? row.size() >= keyColumns : row.size() == names.size();
    if (!fitsTable || first.matches("[#%]+(\\s.*)?") || row.line() < heading.lastLine()) {
      return true;
    }
    throw error(
        "it starts with "
            + Messages.quote(first)
            + ", and could be a comment or a row. Pass "
            + Setting.COMMENTS.to("yes or no"));
  }

  /** As where parts were joined end to end. A format that knows its tables has no such rows. */
  private boolean repeatsHeader() {
    Dialect.Line header = heading.header();
    return guessesHeader
        && header != null
        && row.holds(0, header.cells().get(0))
        && row.texts().equals(header.cells());
  }

  /**
   * Most tab-separated files know no quoting, so a stray quote would swallow the rows up to the
   * next.
   */
  private void checkQuotes() {
    if (quotes == null
        && row.hasQuotedCell()
        && dialect.separator() == '\t'
        && row.texts().stream().anyMatch(text -> text.contains("\t") && text.lines().count() > 1)) {
      throw error(
          "a quote opens here and closes some rows later. Pass "
              + Setting.QUOTES.to("no, or yes")
              + " if that is one cell");
    }
  }

  private void checkWidth() {
    if (row.size() != names.size()
        && (row.size() < names.size() || row.filledSize() > names.size())) {
      throw error(
          "it has "
              + row.size()
              + " cells between "
              + dialect.describe()
              + ", and the table needs "
              + names.size()
              + ". Mend the line, or pass "
              + Setting.SEPARATOR);
    }
  }

  @Override
  public String place() {
    return path() + ", line " + row.line();
  }

  @Override
  public String headerAdvice() {
    boolean isFirst =
        heading.header() == null
            && !dialect.sample().isEmpty()
            && row.line() == dialect.sample().get(heading.titles().size()).number();
    return isFirst ? ". If the line is a header, pass " + Setting.HEADER.to("yes") : "";
  }

  @Override
  public void close() {
    rows.close();
  }
}
