package io.graphflux.files.internal.events;

import io.graphflux.files.internal.ImportOptions;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.cell.Times;
import io.graphflux.frame.ColumnType;
import io.graphflux.internal.Messages;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Reads cells as tables spell them, so that the thread that commits has no text to parse. What is
 * not understood stays text, for the graph to refuse.
 */
final class CellValues {
  private final TableSource table;
  private final ImportOptions options;

  CellValues(TableSource table, ImportOptions options) {
    this.table = table;
    this.options = options;
  }

  /** The current row's value, or null if it has none. */
  @Nullable Object read(EventHeader.Binding binding) {
    ColumnType type = binding.type();
    int column = binding.columns()[0];
    if (binding.columns().length > 1 || (type != null && !type.shape().isEmpty())) {
      return vector(
          Arrays.stream(binding.columns()).mapToObj(at -> table.value(at).toString()).toList());
    }
    Cell cell = binding.isText() ? table.cell(column) : table.value(column);
    if (cell.isEmpty()) {
      return null;
    }
    if (type == null || binding.isText()) {
      return cell.toString();
    }
    TimeUnit unit = type.timeUnit().orElse(null);
    boolean isAsWritten = unit == null || (options.dateFormat == null && options.epochUnit == null);
    Long whole = isAsWritten ? Numbers.shortInteger(cell) : null;
    if (whole != null) {
      return whole;
    }
    return unit == null ? number(cell.toString()) : time(cell.toString(), binding.name(), unit);
  }

  private @Nullable Object number(String cell) {
    if (Numbers.isPlainInteger(cell)) {
      return Long.parseLong(cell);
    }
    double value = Numbers.parse(cell, table.hasDecimalCommas());
    if (Double.isNaN(value)) {
      return Numbers.isMissing(cell) ? null : cell;
    }
    if (Math.abs(value) >= 0x1p53) {
      // A double may have lost digits, which the column either keeps or refuses.
      return cell.replace(',', '.');
    }
    return value;
  }

  private @Nullable Object vector(List<String> cells) {
    if (cells.stream().allMatch(Numbers::isMissing)) {
      return null;
    }
    List<Object> items = new ArrayList<>();
    for (String cell : cells) {
      boolean single =
          cell.isEmpty() || !Double.isNaN(Numbers.parse(cell, table.hasDecimalCommas()));
      for (String item :
          single || Numbers.isBracketed(cell) ? List.of(cell) : Numbers.items(cell)) {
        items.add(Objects.requireNonNullElse(number(item), Double.NaN));
      }
    }
    return items;
  }

  private @Nullable Long time(String cell, String column, TimeUnit unit) {
    try {
      return Numbers.isMissing(cell) ? null : new Times(options, unit).parse(cell);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "In " + Messages.quote(column) + ", " + Messages.quote(cell) + " " + e.getMessage() + ".",
          e);
    }
  }
}
