package io.graphflux.files.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table in a text file: its column names, and its rows of data, each checked for its width. */
final class TextTable implements AutoCloseable {
  private static final Pattern SEP_LINE = Pattern.compile("(?i)sep=.?");

  private final Path path;
  private final int keyColumns;
  private final @Nullable Boolean comments;
  private final Consumer<String> notices;
  private final Dialect dialect;
  private final Heading heading;
  private final List<String> names;
  private final RowReader rows;
  private long commentLines;

  /** Opens a table whose first {@code keyColumns} columns hold keys. */
  TextTable(
      Path path,
      TableOptions options,
      int keyColumns,
      List<String> named,
      Consumer<String> notices) {
    this.path = path;
    this.keyColumns = keyColumns;
    this.notices = notices;
    comments = options.comments;
    TextFile file = new TextFile(path, options.encoding == null ? UTF_8 : options.encoding);
    dialect = Dialect.detect(file, options, keyColumns);
    heading = Heading.detect(dialect, keyColumns, options.header, named);
    names =
        IntStream.range(0, Math.max(heading.width(), keyColumns)).mapToObj(this::nameOf).toList();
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
    notices.accept(
        path
            + ": "
            + Messages.count(names.size())
            + " columns between "
            + dialect.describe()
            + ", "
            + (heading.header() == null
                ? "with no header."
                : "headed " + Messages.list(names) + "."));
    rows = new RowReader(file, dialect.separator(), dialect.paddedQuotes());
  }

  private String nameOf(int column) {
    Dialect.Line header = heading.header();
    String name =
        header == null || column >= header.cells().size()
            ? ""
            : header.cells().get(column).replaceAll("[\\p{Cc}]+", " ").strip();
    return name.isEmpty() ? "column_" + (column + 1) : name;
  }

  Path path() {
    return path;
  }

  List<String> names() {
    return names;
  }

  boolean hasDecimalCommas() {
    return dialect.hasDecimalCommas();
  }

  /** The next row of data, valid until the next call, or null after the last. */
  @Nullable Row next() {
    for (Row row = rows.next(); row != null; row = rows.next()) {
      if (row.startsWithCommentMark() && isComment(row)) {
        commentLines++;
      } else if (row.line() > heading.lastLine()
          && !(row.line() == 1 && SEP_LINE.matcher(row.text(0)).matches())) {
        check(row);
        return row;
      }
    }
    if (commentLines > 0) {
      notices.accept(path + ": skipped " + Messages.count(commentLines) + " comment lines.");
    }
    return null;
  }

  /** {@code # note} is plainly a comment. {@code #java,#jvm} could be an edge between two tags. */
  private boolean isComment(Row row) {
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
        row,
        "it starts with "
            + Messages.quote(first)
            + ", and could be a comment or a row. Pass --comments yes or no");
  }

  private void check(Row row) {
    if (row.size() != names.size()
        && (row.size() < names.size() || row.filledSize() > names.size())) {
      throw error(
          row,
          "it has "
              + row.size()
              + " cells between "
              + dialect.describe()
              + ", and the table needs "
              + names.size()
              + ". Mend the line, or pass --separator");
    }
    for (int column = 0; column < keyColumns; column++) {
      if (row.isEmpty(column)) {
        throw error(row, column, "the id is empty. Fill it in, or remove the line");
      }
    }
  }

  GraphFluxException error(Row row, String cause) {
    return new GraphFluxException(path + ", line " + row.line() + ": " + cause + ".");
  }

  GraphFluxException error(Row row, int column, String cause) {
    String name =
        heading.header() == null ? "" : " (" + Messages.printable(names.get(column)) + ")";
    return new GraphFluxException(
        path + ", line " + row.line() + ", column " + (column + 1) + name + ": " + cause + ".");
  }

  /** Advice for an error in the first row, which may be a header that was taken for data. */
  String headerAdvice(Row row) {
    boolean isFirst =
        heading.header() == null
            && !dialect.sample().isEmpty()
            && row.line() == dialect.sample().get(heading.titles().size()).number();
    return isFirst ? ". If the line is a header, pass --header yes" : "";
  }

  @Override
  public void close() {
    rows.close();
  }
}
