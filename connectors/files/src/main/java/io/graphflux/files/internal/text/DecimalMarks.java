package io.graphflux.files.internal.text;

import io.graphflux.files.internal.cell.Numbers;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Looks in a table's first rows for numbers whose comma could mean two things. */
record DecimalMarks(Dialect dialect, long lastHeadingLine) {
  private static final Pattern WITH_COMMA = Pattern.compile("[-+]?[0-9]+,[0-9]+");
  private static final Pattern POINT_THOUSANDS = Pattern.compile("[-+]?[1-9][0-9]{0,2}\\.[0-9]{3}");
  private static final Pattern THOUSANDS = Pattern.compile("[-+]?[1-9][0-9]{0,2},[0-9]{3}");

  /** A cell such as {@code 5.000} in a table that has decimal commas, where it is hardly five. */
  Optional<String> groupedByPoints(int keyColumns) {
    List<String> cells =
        dialect.sample().stream().flatMap(line -> line.cells().stream().skip(keyColumns)).toList();
    return cells.stream().anyMatch(WITH_COMMA.asMatchPredicate())
        ? cells.stream().filter(POINT_THOUSANDS.asMatchPredicate()).findFirst()
        : Optional.empty();
  }

  /** A cell of the column that is not clear, or nothing. A semicolon file's commas are decimal. */
  Optional<String> unclearCell(int column) {
    List<String> cells =
        dialect.sample().stream()
            .filter(line -> line.number() > lastHeadingLine && column < line.cells().size())
            .map(line -> line.cells().get(column))
            .filter(cell -> !Numbers.isMissing(cell))
            .toList();
    List<String> withComma = cells.stream().filter(WITH_COMMA.asMatchPredicate()).toList();
    if (withComma.isEmpty() || !cells.stream().allMatch(Numbers::isNumber)) {
      return Optional.empty();
    }
    boolean unclear =
        dialect.separator() == ','
            || cells.stream().anyMatch(cell -> cell.contains("."))
            || (dialect.separator() != ';'
                && withComma.stream().allMatch(THOUSANDS.asMatchPredicate()));
    return unclear ? Optional.of(withComma.get(0)) : Optional.empty();
  }
}
