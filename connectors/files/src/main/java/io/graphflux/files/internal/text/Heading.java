package io.graphflux.files.internal.text;

import io.graphflux.files.internal.cell.EndNames;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.text.Dialect.Line;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What stands above a table's data.
 *
 * @param titles the lines of text above the table
 * @param header the line of column names, if there is one
 */
record Heading(List<Line> titles, @Nullable Line header, int width) {
  private static final int MOST_TITLES = 5;

  /** Usual names of key columns, once case and all but letters are taken out. */
  private static final Pattern KEY_NAME =
      Pattern.compile(
          "(src|source|from|dst|dest|destination|target|to|head|tail|start|end|sender|receiver|citing|cited|key|name|relation|rel|predicate|subject|object|index|idx|id|)(node|vertex)?(id|key)?");

  /** These also occur as ids, with a number, so they count only as they stand. */
  private static final Pattern PLAIN_KEY_NAME =
      Pattern.compile("(?i:user|item|[a-z]+[_ :-]id|:\\w+)|[a-zA-Z]*[a-z]I[dD]");

  private static final Pattern NUMBERED_ENDS =
      Pattern.compile("(?i)((id|node|vertex)[_ ]?)1,\\1[2]");

  /** {@code named} are the columns that the user's options call by name. */
  static Heading detect(
      Dialect dialect, int keyColumns, @Nullable Boolean hasHeader, List<String> named) {
    List<Line> lines = dialect.sample();
    int width = dialect.width();
    int titles = 0;
    while (keyColumns > 0
        && titles < Math.min(MOST_TITLES, lines.size() - 1)
        && mayBeTitle(lines.get(titles), width, dialect)) {
      titles++;
    }
    titles = Math.max(titles, lineOfEndNames(lines, keyColumns, hasHeader));
    List<Line> table = lines.subList(titles, lines.size());
    boolean headed =
        !table.isEmpty() && (hasHeader != null ? hasHeader : isHeader(table, keyColumns, named));
    if (titles > 0 && !headed && !Numbers.isNumber(table.get(0).cells().get(0))) {
      // Above text ids with no header, a short line is more likely a broken row.
      return new Heading(
          List.of(),
          !Boolean.FALSE.equals(hasHeader) && isHeader(lines, keyColumns, named)
              ? lines.get(0)
              : null,
          width);
    }
    return new Heading(
        lines.subList(0, titles),
        headed ? table.get(0) : null,
        headed ? table.get(0).cells().size() : width);
  }

  /** Text above a line of the usual names of an edge's ends is a title, however it is cut. */
  private static int lineOfEndNames(List<Line> lines, int keyColumns, @Nullable Boolean hasHeader) {
    return keyColumns < 2 || hasHeader != null
        ? 0
        : IntStream.range(0, Math.min(MOST_TITLES + 1, lines.size()))
            .takeWhile(line -> lines.get(line).cells().stream().noneMatch(Numbers::isNumber))
            .filter(line -> EndNames.namesBoth(lines.get(line).cells()))
            .findFirst()
            .orElse(0);
  }

  private static boolean mayBeTitle(Line line, int width, Dialect dialect) {
    List<String> cells = line.cells();
    if (width < 2 || Numbers.isNumber(cells.get(0)) || isKeyName(cells.get(0))) {
      return false;
    }
    return cells.stream().skip(1).allMatch(String::isEmpty)
        || (dialect.separator() == RowReader.BLANKS && cells.size() != width);
  }

  private static boolean isHeader(List<Line> table, int keyColumns, List<String> named) {
    List<String> first = table.get(0).cells();
    List<String> keys = first.subList(0, Math.min(keyColumns, first.size()));
    if (keys.stream().anyMatch(Numbers::isNumber)) {
      return false;
    }
    if (keyColumns == 2 && EndNames.namesBoth(first)) {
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
            .filter(
                column ->
                    table.stream()
                        .anyMatch(
                            line ->
                                column < line.cells().size()
                                    && !line.cells().get(column).isEmpty()))
            .limit(keyColumns)
            .mapToObj(first::get)
            .allMatch(Heading::isKeyName);
  }

  /** An empty name is how pandas heads its index. */
  private static boolean isKeyName(String cell) {
    String letters = cell.toLowerCase(Locale.ROOT).replaceAll("[ _:-]", "");
    return KEY_NAME.matcher(letters).matches() || PLAIN_KEY_NAME.matcher(cell).matches();
  }

  private static boolean isTextAboveNumbers(List<Line> table, int column) {
    String top = table.get(0).cells().get(column);
    List<String> below =
        table.stream()
            .skip(1)
            .filter(line -> column < line.cells().size())
            .map(line -> line.cells().get(column))
            .filter(cell -> !Numbers.isMissing(cell))
            .toList();
    return !Numbers.isMissing(top)
        && !Numbers.isNumber(top)
        && !below.isEmpty()
        && below.stream().allMatch(Numbers::isNumber);
  }

  String nameOf(int column) {
    String name =
        header == null || column >= header.cells().size()
            ? ""
            : header.cells().get(column).replaceAll("[\\p{Cc}]+", " ").strip();
    return name.isEmpty() ? "column_" + (column + 1) : name;
  }

  /** The number of the last line above the data, or 0. */
  long lastLine() {
    return header != null
        ? header.number()
        : titles.isEmpty() ? 0 : titles.get(titles.size() - 1).number();
  }
}
