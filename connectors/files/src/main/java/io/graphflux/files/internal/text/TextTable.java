package io.graphflux.files.internal.text;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.ImportOptions;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table in a text file or a stream: its column names, and its rows of data, each checked for its
 * width. Imports, feeds, seed tables and key files all read through it.
 */
public final class TextTable implements TableSource {
  private static final Pattern PLAIN_COMMENT = Pattern.compile("\\s*[#%]+(\\s.*|[,;]*)");
  private static final Pattern TOTAL = Pattern.compile("(?i)((grand )?totals?|sum):?");

  private static final String AS_ROW =
      " Remove it, or pass "
          + Setting.HEADER.to("yes")
          + " to read every line below the header as a row";

  private final TextLines lines;
  private final boolean asksForMarks;
  private final Hints hints;
  private final ImportOptions options;
  private final Dialect dialect;
  private final Heading heading;
  private final List<String> names;
  private final @Nullable Spelling[] spellings;
  private final RowReader rows;
  private final Cell cell = new Cell();
  private Row row = new Row(false);

  private long commentLines;
  private long repeatedHeaders;

  /**
   * What a format knows of its text table. A null is taken from the user's options, or detected.
   *
   * @param keyColumns how many of the first columns are likely to hold ids
   * @param named names that must be in a header, if there is one
   */
  public record Hints(
      @Nullable Boolean header,
      @Nullable Character separator,
      @Nullable Boolean comments,
      int keyColumns,
      List<String> named) {
    private Hints or(ImportOptions options) {
      return new Hints(
          header == null ? options.header : header,
          separator == null ? options.separator : separator,
          comments == null ? options.comments : comments,
          keyColumns,
          named);
    }
  }

  /** Opens a file, and tells the user what was detected. */
  public TextTable(Path file, Hints hints, ImportJob job) {
    this(TextLines.of(file, job.options().encoding), hints, job.options());
    if (this.hints.header() == null || this.hints.separator() == null) {
      describe().forEach(job::notice);
    }
  }

  /** Takes over the lines, of which none has been read. */
  public TextTable(TextLines lines, Hints given, ImportOptions options) {
    this.lines = lines;
    asksForMarks = options.decimalCommas == null && given.separator() == null;
    this.options = options;
    hints = given.or(options);

    try {
      dialect = Dialect.detect(lines.peek(), hints, options);
    } catch (GraphFluxException e) {
      lines.close();
      throw e;
    }
    heading = Heading.detect(dialect, hints);
    names = heading.names(hints.keyColumns());
    spellings = new Spelling[names.size()];
    rows = new RowReader(lines, dialect.separator(), options);
  }

  /** What was detected, in lines for the user. */
  public List<String> describe() {
    List<String> notices = new ArrayList<>();
    for (Dialect.Line title : heading.titles()) {
      String text = Messages.quote(String.join(" ", title.cells()).strip());
      notices.add(path() + ", line " + title.number() + ": skipped the title " + text + ".");
    }
    // A header of unusual names above text ids cannot be told from data, so the user is shown it.
    List<String> first = sample().findFirst().map(Dialect.Line::cells).orElse(List.of());
    String doubt =
        first.isEmpty() || first.stream().anyMatch(Numbers::isNumber)
            ? ""
            : " (if " + Messages.list(first) + " is one, pass " + Setting.HEADER.to("yes") + ")";
    String header = hasHeader() ? "headed " + Messages.list(names) : "with no header" + doubt;
    notices.add(
        names.size() == 1
            ? path() + ": one column, " + header + "."
            : String.format(
                "%s: %s columns between %s, %s.",
                path(), Messages.count(names.size()), dialect.describe(), header));
    return notices;
  }

  private Stream<Dialect.Line> sample() {
    return dialect.sample().stream()
        .filter(line -> line.number() > heading.lastLine() && !isHeader(line.cells()))
        .filter(line -> line.cells().size() >= names.size());
  }

  private boolean isHeader(List<String> cells) {
    return heading.header() != null && heading.header().cells().equals(cells);
  }

  public boolean hasHeader() {
    return heading.header() != null;
  }

  @Override
  public boolean next() {
    while (lines.advance()) {
      if (take()) {
        return true;
      }
    }
    report(repeatedHeaders, "repeats of the header");
    report(commentLines, "comment lines");
    return false;
  }

  private void report(long skipped, String what) {
    if (skipped > 0) {
      options.notices.accept(path() + ": skipped " + Messages.count(skipped) + " " + what + ".");
    }
  }

  /**
   * Reads the row that starts at the current line, and says whether it holds data.
   *
   * @throws BadRow after which the table can be read on
   */
  public boolean take() {
    lines.release();
    if (Dialect.isWrapping(lines)) {
      return false;
    }
    if (lines.startsWithCommentMark() && isComment()) {
      commentLines++;
      return false;
    }
    row = rows.cut();
    if (row.filledSize() == 0 || rows.number() <= heading.lastLine()) {
      return false;
    }
    if (row.size() < names.size() || row.filledSize() > names.size()) {
      throw rows.refuse(
          String.format(
              "it has %s cells between %s, and the table needs %s. Fix the line, or pass %s",
              row.size(), dialect.describe(), names.size(), Setting.SEPARATOR));
    }
    // Most tab-separated files know no quoting, so a stray quote swallows the rows up to the next.
    if (lines.number() > rows.number()
        && options.quotes == null
        && dialect.separator().equals("\t")
        && row.texts().stream().anyMatch(text -> text.contains("\t") && text.lines().count() > 1)) {
      throw rows.refuse(
          "a quote opens here and closes some rows later. Pass "
              + Setting.QUOTES.to("no, or yes")
              + " if that is one cell");
    }
    return hints.header() != null || !hasHeader() || isData();
  }

  /** {@code # note} is plainly a comment. {@code #java,#jvm} could be an edge between two tags. */
  private boolean isComment() {
    if (hints.comments() != null) {
      return hints.comments();
    }
    if (lines.number() < heading.lastLine() || PLAIN_COMMENT.matcher(lines.text()).matches()) {
      return true;
    }
    row = rows.cut();
    if (dialect.sample().isEmpty() ? row.size() < hints.keyColumns() : row.size() != names.size()) {
      return true;
    }
    throw rows.refuse(
        "it starts with "
            + Messages.quote(row.text(0))
            + ", and could be a comment or a row. Pass "
            + Setting.COMMENTS.to("yes or no"));
  }

  /** A header comes again where parts were joined end to end, and a report ends with its totals. */
  private boolean isData() {

    List<String> header = requireNonNull(heading.header()).cells();
    if (row.holds(0, header.get(0)) && row.texts().equals(header)) {
      if (repeatedHeaders == 0 && !lines.isStream() && headerNamesAKey()) {
        throw rows.refuse("it repeats the header, but other rows use its words as keys." + AS_ROW);
      }
      repeatedHeaders++;
      return false;
    }
    if (row.startsWithOneOf("GgSsTt")
        && TOTAL.matcher(row.text(0)).matches()
        && row.texts().subList(0, names.size()).contains("")
        && row.texts().stream().anyMatch(Numbers::isNumber)) {
      throw rows.refuse("it seems to hold the totals of the table." + AS_ROW);
    }
    return true;
  }

  /** A pass of its own over the file, which only a repeated header costs. */
  private boolean headerNamesAKey() {
    try (TextLines again = TextLines.of(path(), options.encoding)) {
      List<String> keys = names.subList(0, Math.max(1, hints.keyColumns()));
      return Dialect.rows(again, dialect.separator(), options, true)
          .filter(line -> !isHeader(line.cells()))
          .anyMatch(line -> line.cells().stream().limit(keys.size()).anyMatch(keys::contains));
    }
  }

  @Override
  public Path path() {
    return lines.path();
  }

  @Override
  public List<String> names() {
    return names;
  }

  @Override
  public boolean hasDecimalCommas() {
    return options.decimalCommas == null ? !dialect.separator().equals(",") : options.decimalCommas;
  }

  @Override
  public boolean isSpacer(int column) {
    return isNameless(column)
        && !dialect.sample().isEmpty()
        && sample().allMatch(line -> line.cells().get(column).isEmpty());
  }

  @Override
  public double shareRead() {
    return lines.shareRead();
  }

  @Override
  public Cell cell(int column) {
    return row.view(column, cell);
  }

  @Override
  public Cell value(int column) {
    Function<String, @Nullable String> plain = spelling(column, false).plain();
    if (plain == null || Numbers.isMissing(row.text(column))) {
      return cell(column);
    }
    String value = plain.apply(row.text(column));
    if (value == null) {
      throw new BadRow(
          place(column),
          Messages.quote(row.text(column))
              + " is not written like the column's first rows. Write them all alike");
    }
    return cell.view(value);
  }

  @Override
  public void numbers(int column, DoubleConsumer to) {
    spelling(column, true);
    TableSource.super.numbers(column, to);
  }

  /** Refuses a column whose values, or numbers, could be read in two ways. */
  public void checkSpelling(int column, boolean asNumbers) {
    spelling(column, asNumbers);
  }

  private Spelling spelling(int column, boolean asNumbers) {
    Spelling spelling = spellings[column];
    if (spelling == null) {
      List<String> cells = sample().map(line -> line.cells().get(column)).toList();
      spelling = Spelling.of(names.get(column), cells, dialect, asksForMarks, options);
      spellings[column] = spelling;
    }
    Spelling.Doubt doubt = spelling.doubt();
    if (doubt != null && (asNumbers || !doubt.mayBeText())) {
      Predicate<Dialect.Line> hasIt = each -> each.cells().get(column).equals(doubt.cell());
      long line = sample().filter(hasIt).findFirst().orElseThrow().number();
      throw new GraphFluxException(
          String.format(
              "%s, line %s, %s: %s %s.",
              path(), line, describe(column), Messages.quote(doubt.cell()), doubt.cause()));
    }
    return spelling;
  }

  /** The current row as it was written. */
  public String text() {
    return rows.text();
  }

  @Override
  public String place() {
    return rows.place();
  }

  @Override
  public String headerAdvice() {
    boolean isFirst =
        !hasHeader()
            && sample().findFirst().filter(line -> line.number() == rows.number()).isPresent();
    return isFirst ? ". If the line is a header, pass " + Setting.HEADER.to("yes") : "";
  }

  @Override
  public void close() {
    lines.close();
  }
}
