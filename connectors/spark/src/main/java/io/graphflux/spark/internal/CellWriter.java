package io.graphflux.spark.internal;

import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.TypedText;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.frame.internal.TimeText;
import io.graphflux.internal.Messages;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Makes one stored column's value from a row, as the import of files would. */
interface CellWriter extends Serializable {
  /** As seconds this is beyond the year 5000, and as milliseconds it is 1973. */
  long TOO_LATE_FOR_SECONDS = 100_000_000_000L;

  /**
   * Returns false if it filled in a missing value.
   *
   * @throws BadCell if the value cannot be stored
   */
  boolean write(Row row, Packer to);

  static CellWriter text(InputColumn column) {
    return (row, to) -> {
      to.addText(InputColumn.spell(column.valueIn(row)));
      return !row.isNullAt(column.index());
    };
  }

  /** Scalars or tensors. */
  static CellWriter numbers(InputColumn column, ColumnType type) {
    ElementType element = type.element();
    List<Integer> shape = type.shape();
    return (row, to) -> {
      boolean whole = true;
      for (Object item : items(column, row, shape)) {
        whole &= item != null;
        to.add(
            item == null ? TypedText.missing(element) : bits(column, item, element),
            element.bytes());
      }
      return whole;
    };
  }

  /** The numbers of several columns, as one float32 vector. */
  static CellWriter features(Map<InputColumn, List<Integer>> shapes) {
    return (row, to) -> {
      shapes.forEach(
          (column, shape) -> {
            for (Object item : items(column, row, shape)) {
              float value = item == null ? Float.NaN : (float) real(item);
              if (Float.isNaN(value)) {
                throw new BadCell(
                    column, "the feature is null or NaN. Fill it in, as with na().fill()");
              }
              if (Float.isInfinite(value)) {
                throw new BadCell(
                    column, item + " is not a number that float32 holds. Scale or clip it");
              }
              to.add(Float.floatToRawIntBits(value), Float.BYTES);
            }
          });
      return true;
    };
  }

  /** With no unit, in seconds. */
  static CellWriter times(InputColumn column, @Nullable TimeUnit given) {
    TimeUnit unit = Objects.requireNonNullElse(given, TimeUnit.SECONDS);
    return (row, to) -> {
      Object value = column.valueIn(row);
      if (!column.isTime() ? Numbers.isMissing(InputColumn.spell(value)) : value == null) {
        to.add(-1, Long.BYTES);
        return false;
      }
      long time = time(column, Objects.requireNonNull(value), unit);
      if (given == null
          && !column.isTime()
          && (time >= TOO_LATE_FOR_SECONDS || time <= -TOO_LATE_FOR_SECONDS)) {
        throw new BadCell(
            column, time + " is too large for seconds since 1970. Name its unit with timeUnit()");
      }
      to.add(time, Long.BYTES);
      return true;
    };
  }

  private static long time(InputColumn column, Object value, TimeUnit unit) {
    try {
      if (value instanceof Instant instant) {
        return since1970(instant, unit);
      }
      String text = InputColumn.spell(value);
      return Numbers.isNumber(text)
          ? new BigDecimal(text).longValueExact()
          : since1970(TimeText.instant(TimeText.yearFirst(text)), unit);
    } catch (ArithmeticException e) {
      throw new BadCell(
          column,
          Messages.quote(value)
              + " is not a whole number of "
              + unit.name().toLowerCase(Locale.ROOT)
              + " that int64 holds. Choose another timeUnit(), or round it");
    } catch (DateTimeException | NumberFormatException e) {
      throw new BadCell(
          column,
          Messages.quote(value)
              + " is not a number or a date that starts with its year. Convert it with"
              + " to_timestamp()");
    }
  }

  private static long since1970(Instant instant, TimeUnit unit) {
    if (instant.getNano() % unit.toNanos(1) != 0) {
      throw new ArithmeticException();
    }
    return Math.addExact(
        Math.multiplyExact(instant.getEpochSecond(), unit.convert(1, TimeUnit.SECONDS)),
        instant.getNano() / unit.toNanos(1));
  }

  /** In row-major order. Those of a null are all null. */
  private static List<@Nullable Object> items(InputColumn column, Row row, List<Integer> shape) {
    List<@Nullable Object> items = new ArrayList<>();
    flatten(column, column.valueIn(row), shape, 0, items);
    return items;
  }

  private static void flatten(
      InputColumn column,
      @Nullable Object value,
      List<Integer> shape,
      int depth,
      List<@Nullable Object> items) {
    if (depth == shape.size()) {
      items.add(value);
      return;
    }
    List<?> list = value == null ? Collections.nCopies(shape.get(depth), null) : (List<?>) value;
    if (list.size() != shape.get(depth)) {
      throw new BadCell(
          column,
          "it has a list of "
              + list.size()
              + " values, and another row's shape is "
              + shape
              + ". Give all rows one shape, or drop the column");
    }
    list.forEach(item -> flatten(column, item, shape, depth + 1, items));
  }

  private static long bits(InputColumn column, Object item, ElementType element) {
    return element.isFloatingPoint()
        ? Elements.floatBits(real(item), element)
        : whole(column, item);
  }

  private static double real(Object item) {
    return item instanceof Boolean flag ? (flag ? 1 : 0) : ((Number) item).doubleValue();
  }

  /** An integer or a boolean. */
  static long whole(InputColumn column, Object item) {
    if (item instanceof BigDecimal decimal && decimal.toBigInteger().bitLength() >= Long.SIZE) {
      throw new BadCell(
          column, decimal + " does not fit in int64. Cast the column to string or double");
    }
    return item instanceof Boolean flag ? (flag ? 1 : 0) : ((Number) item).longValue();
  }
}
