package io.graphflux.files.internal.events;

import static java.util.Objects.requireNonNull;

import io.graphflux.files.internal.ImportOptions;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.table.Times;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import java.text.ParsePosition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads cells as tables spell them, so that the thread that commits has no text to parse. What is
 * not understood stays text, for the graph to refuse.
 */
final class CellValues {
  private final boolean decimalCommas;
  private final ImportOptions options;
  private final Map<TimeUnit, Times> times = new EnumMap<>(TimeUnit.class);

  CellValues(boolean decimalCommas, ImportOptions options) {
    this.decimalCommas = decimalCommas;
    this.options = options;
  }

  /** The value, or null if the row has none. */
  @Nullable Object read(IntFunction<Cell> row, EventHeader.Binding binding) {
    ColumnType type = binding.type();
    if (binding.columns().length > 1) {
      return vector(
          Arrays.stream(binding.columns()).mapToObj(at -> row.apply(at).toString()).toList());
    }
    Cell cell = row.apply(binding.columns()[0]);
    if (cell.isEmpty()) {
      return null;
    }
    if (type == null || type.element() == ElementType.TEXT) {
      return cell.toString();
    }
    if (!type.shape().isEmpty()) {
      return vector(List.of(cell.toString()));
    }
    if (!type.classes().isEmpty()) {
      return cell.toString();
    }
    if (type.timeUnit().isPresent() && options.dateFormat != null) {
      return time(cell.toString(), binding.name(), type.timeUnit().orElseThrow());
    }
    Long whole = Numbers.shortInteger(cell);
    if (whole != null) {
      return whole;
    }
    return type.timeUnit().isPresent()
        ? time(cell.toString(), binding.name(), type.timeUnit().orElseThrow())
        : number(cell.toString());
  }

  private @Nullable Object number(String cell) {
    if (Numbers.isPlainInteger(cell)) {
      return Long.parseLong(cell);
    }
    double value = Numbers.parse(cell, decimalCommas);
    if (Double.isNaN(value)) {
      return Numbers.isMissing(cell) ? null : cell;
    }
    return value;
  }

  private @Nullable Object vector(List<String> cells) {
    if (cells.stream().allMatch(Numbers::isMissing)) {
      return null;
    }
    List<Object> items = new ArrayList<>();
    for (String cell : cells) {
      boolean single = cell.isEmpty() || !Double.isNaN(Numbers.parse(cell, decimalCommas));
      for (String item : single ? List.of(cell) : Numbers.items(cell)) {
        items.add(Objects.requireNonNullElse(number(item), Double.NaN));
      }
    }
    return items;
  }

  private @Nullable Long time(String cell, String column, TimeUnit unit) {
    try {
      return Numbers.isMissing(cell) ? null : times(unit).parse(cell);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "In " + Messages.quote(column) + ", " + Messages.quote(cell) + " " + e.getMessage() + ".",
          e);
    }
  }

  private Times times(TimeUnit unit) {
    return times.computeIfAbsent(
        unit,
        absent -> {
          ImportOptions inUnit = new ImportOptions();
          inUnit.timeUnit = unit;
          inUnit.dateFormat = options.dateFormat;
          return new Times(inUnit);
        });
  }

  /** What a cell looks like with no type to go by: a list, a boolean, a number, a time or text. */
  Object guess(String cell) {
    if (cell.startsWith("[")) {
      return requireNonNull(vector(List.of(cell)));
    }
    if (cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false")) {
      return Boolean.parseBoolean(cell);
    }
    if (options.dateFormat != null
        && options.dateFormat.parseUnresolved(cell, new ParsePosition(0)) != null) {
      return Instant.EPOCH;
    }
    // As 007 is, which would not come back from a number.
    boolean isCode = cell.matches("0[0-9]+");
    return isCode ? cell : Objects.requireNonNullElse(number(cell), Double.NaN);
  }
}
