package io.graphflux.train.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.SeedTable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Turns a seed table's {@code y}, as its user wrote it, into the class numbers of the graph. */
final class TableLabels {
  private static final Set<String> MISSING = Set.of("", "NA");

  private TableLabels() {}

  /** The plan with any such column as int64, with class names if they come from the table. */
  static Plan numbered(Plan plan, Optional<ColumnType> stored) {
    Frame table = plan.table().map(SeedTable::frame).orElse(null);
    Column given = table == null ? null : table.columns().get(Names.LABEL);
    if (table == null || given == null || given.type().width() != 1) {
      return plan;
    }
    Map<String, Column> columns = new HashMap<>(table.columns());
    columns.put(
        Names.LABEL,
        given.type().element() == ElementType.TEXT
            ? ofTexts(given, stored)
            : ofNumbers(given, stored.map(ColumnType::classes).orElse(List.of())));
    return plan.seedTable(Frame.of(table.length(), columns));
  }

  private static Column ofTexts(Column given, Optional<ColumnType> stored) {
    List<String> texts = LongStream.range(0, given.length()).mapToObj(given::getText).toList();
    List<String> names =
        stored
            .map(ColumnType::classes)
            .orElseGet(
                () ->
                    texts.stream()
                        .filter(text -> !MISSING.contains(text))
                        .distinct()
                        .sorted()
                        .toList());
    Map<String, Long> numbers = numbersOf(names);
    long[] classes = new long[texts.size()];
    for (int row = 0; row < classes.length; row++) {
      classes[row] = numbers.getOrDefault(texts.get(row), -1L);
      if (classes[row] < 0 && !MISSING.contains(texts.get(row))) {
        throw refuse(
            row,
            Messages.quote(texts.get(row))
                + " is not a class of the graph's y. "
                + (names.isEmpty()
                    ? "Give a class number."
                    : "There are: " + Messages.list(names) + "."));
      }
    }
    return Column.of(classes).withClasses(names);
  }

  /** An import numbers the labels 1, 2 and 5 from 0, so numbers that are all names are names. */
  private static Column ofNumbers(Column given, List<String> names) {
    long[] values = new long[(int) given.length()];
    BitSet missing = new BitSet();
    for (int row = 0; row < values.length; row++) {
      double value = given.getDouble(row);
      missing.set(row, Double.isNaN(value));
      if (!missing.get(row) && value != Math.rint(value)) {
        throw refuse(row, value + " is not a class. Give a whole number or a name.");
      }
      values[row] =
          missing.get(row)
              ? -1
              : given.type().element().isInteger() ? given.getLong(row) : (long) value;
    }
    Map<String, Long> numbers = numbersOf(names);
    if (Arrays.stream(values)
        .allMatch(value -> value < 0 || numbers.containsKey(Long.toString(value)))) {
      Arrays.setAll(
          values,
          row -> missing.get(row) ? -1 : numbers.getOrDefault(Long.toString(values[row]), -1L));
    }
    return Column.of(values);
  }

  private static Map<String, Long> numbersOf(List<String> names) {
    Map<String, Long> numbers = new HashMap<>();
    IntStream.range(0, names.size())
        .forEach(number -> numbers.put(names.get(number), (long) number));
    return numbers;
  }

  private static IllegalArgumentException refuse(int row, String cause) {
    return new IllegalArgumentException(
        "--seed-table: Row " + (row + 1) + ", column \"y\": " + cause);
  }
}
