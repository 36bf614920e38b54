package io.graphflux.files.internal.text;

import io.graphflux.files.internal.cell.KeyNames;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.text.Dialect.Line;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The title lines and the header above a table's data.
 *
 * @param titles the lines of text above the table
 * @param header the line of column names, if there is one
 */
record Heading(List<Line> titles, @Nullable Line header, int width) {
  private static final int MOST_TITLES = 5;

  private static final Pattern NUMBERED_ENDS =
      Pattern.compile("(?i)((id|node|vertex)[_ ]?)1,\\1[2]");

  static Heading detect(Dialect dialect, TextTable.Hints hints) {
    int keyColumns = hints.keyColumns();
    Boolean hasHeader = hints.header();
    List<String> named = hints.named();
    List<Line> lines = dialect.sample();
    int width = dialect.width();
    int titles = 0;
    while (keyColumns > 0
        && titles < Math.min(MOST_TITLES, lines.size() - 1)
        && mayBeTitle(lines.get(titles), width, dialect)) {
      titles++;
    }
    titles = Math.max(titles, hasHeader == null ? lineOfKeyNames(lines, keyColumns, width) : 0);
    List<Line> table = lines.subList(titles, lines.size());
    boolean headed =
        !table.isEmpty() && (hasHeader != null ? hasHeader : isHeader(table, keyColumns, named));
    if (titles > 0 && !headed && !Numbers.isNumber(table.get(0).cells().get(0))) {
      // Above text ids with no header, a short line is more likely a broken row.
      boolean isFirst = !Boolean.FALSE.equals(hasHeader) && isHeader(lines, keyColumns, named);
      return new Heading(List.of(), isFirst ? lines.get(0) : null, width);
    }
    return new Heading(
        lines.subList(0, titles),
        headed ? table.get(0) : null,
        headed ? table.get(0).cells().size() : width);
  }

  /** Text above a line of the usual names of keys is a title, unless it looks like a row. */
  private static int lineOfKeyNames(List<Line> lines, int keyColumns, int width) {
    for (int at = 0; keyColumns > 0 && at < Math.min(MOST_TITLES + 1, lines.size()); at++) {
      List<String> cells = lines.get(at).cells();
      if (keyColumns == 2 ? KeyNames.namesBoth(cells) : KeyNames.isNode(cells.get(0))) {
        return at;
      }
      boolean isFull = cells.size() == width && !cells.contains("");
      boolean isProse =
          (keyColumns == 2 || width == 1) && String.join("", cells).matches(".*[ :].*");
      if (Numbers.isNumber(cells.get(0)) || (isFull && !isProse)) {
        break;
      }
    }
    return 0;
  }

  private static boolean mayBeTitle(Line line, int width, Dialect dialect) {
    List<String> cells = line.cells();
    if (width < 2 || Numbers.isNumber(cells.get(0)) || KeyNames.isKey(cells.get(0))) {
      return false;
    }
    return cells.stream().skip(1).allMatch(String::isEmpty)
        || (dialect.separator().equals(RowReader.BLANKS) && cells.size() != width);
  }

  private static boolean isHeader(List<Line> table, int keyColumns, List<String> named) {
    List<String> first = table.get(0).cells();
    List<String> keys = first.subList(0, Math.min(keyColumns, first.size()));
    if (keys.stream().anyMatch(Numbers::isNumber)) {
      return false;
    }
    if (keyColumns == 2 && KeyNames.namesBoth(first)) {
      return true;
    }
    return startsWithKeyNames(table, keyColumns)
        || NUMBERED_ENDS.matcher(String.join(",", keys)).matches()
        || first.stream().anyMatch(cell -> named.stream().anyMatch(cell::equalsIgnoreCase))
        || (keyColumns > 0
            && IntStream.range(0, keys.size())
                .allMatch(column -> isTextAboveNumbers(table, column)))
        || (first.stream().noneMatch(Numbers::isNumber)
            && IntStream.range(keys.size(), first.size())
                .anyMatch(column -> isTextAboveNumbers(table, column)));
  }

  /** Empty cells above empty cells are a margin, and say nothing. */
  private static boolean startsWithKeyNames(List<Line> table, int keyColumns) {
    List<String> first = table.get(0).cells();
    return keyColumns > 0
        && IntStream.range(0, first.size())
            .filter(column -> cellsOf(table, column).anyMatch(cell -> !cell.isEmpty()))
            .limit(keyColumns)
            .mapToObj(first::get)
            .allMatch(KeyNames::isKey);
  }

  private static boolean isTextAboveNumbers(List<Line> table, int column) {
    String top = table.get(0).cells().get(column);
    List<String> below =
        cellsOf(table, column).skip(1).filter(cell -> !Numbers.isMissing(cell)).toList();
    return !Numbers.isMissing(top)
        && !Numbers.isNumber(top)
        && !below.isEmpty()
        && below.stream().allMatch(Numbers::isNumber);
  }

  private static Stream<String> cellsOf(List<Line> table, int column) {
    return table.stream()
        .map(Line::cells)
        .filter(cells -> column < cells.size())
        .map(cells -> cells.get(column));
  }

  /** The names of all columns, and of at least so many. */
  List<String> names(int least) {
    return IntStream.range(0, Math.max(width, least)).mapToObj(this::nameOf).toList();
  }

  private String nameOf(int column) {
    String name =
        header == null || column >= header.cells().size()
            ? ""
            : header.cells().get(column).replaceAll("[\\p{Cc}]+", " ").strip();
    return name.isEmpty() ? "column_" + (column + 1) : name;
  }

  /** The number of the last line above the data, or 0. */
  long lastLine() {
    long lastTitle = titles.isEmpty() ? 0 : titles.get(titles.size() - 1).number();
    return header == null ? lastTitle : header.number();
  }
}
