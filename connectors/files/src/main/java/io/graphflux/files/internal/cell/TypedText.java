package io.graphflux.files.internal.cell;

import io.graphflux.files.internal.Spill;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.internal.Messages;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;

/** Reads a cell's text as a row of a type that was declared for it. */
public final class TypedText {
  private static final Pattern INFINITY = Pattern.compile("(?i)[-+]?inf(inity)?");

  private TypedText() {}

  static boolean append(TableSource table, int column, ColumnType type, Spill to) {
    String cell = (type.shape().isEmpty() ? table.value(column) : table.cell(column)).toString();
    if (cell.isEmpty()) {
      return false;
    }
    List<String> items = type.shape().isEmpty() ? List.of(cell) : Numbers.items(cell);
    if (items.size() != type.width()) {
      throw table.error(
          column, "it has " + items.size() + " values, and " + type + " needs " + type.width());
    }
    try {
      for (String item : items) {
        to.add(bits(item, type.element(), table.hasDecimalCommas()), type.element().bytes());
      }
    } catch (NumberFormatException | ArithmeticException e) {
      throw table.error(
          column, Messages.quote(cell) + " is not " + type + ". Fix it, or declare another type");
    }
    return true;
  }

  public static void appendMissing(ColumnType type, Spill to) {
    for (int i = 0; i < type.width(); i++) {
      to.add(missing(type.element()), type.element().bytes());
    }
  }

  /** An element's bits for a missing value: NaN, -1, or 0 where the type has no sign. */
  public static long missing(ElementType element) {
    return element.isFloatingPoint()
        ? Elements.floatBits(Double.NaN, element)
        : element == ElementType.BOOL || element == ElementType.UINT8 ? 0 : -1;
  }

  static boolean isInfinity(String item) {
    return item.length() > 2
        && "iInN".indexOf(item.charAt(1)) >= 0
        && INFINITY.matcher(item).matches();
  }

  /**
   * One element. Throws {@link NumberFormatException} or {@link ArithmeticException} if it is none.
   */
  public static long bits(String item, ElementType element, boolean decimalCommas) {
    if (element.isFloatingPoint()) {
      double value =
          !isInfinity(item)
              ? Numbers.parse(item, decimalCommas)
              : item.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
      if (Double.isNaN(value) && !Numbers.isMissing(item)) {
        throw new NumberFormatException();
      }
      // Rounding twice, through a double, could miss the float by a bit.
      return Elements.floatBits(
          element == ElementType.FLOAT32 && Double.isFinite(value)
              ? Float.parseFloat(item.replace(',', '.'))
              : value,
          element);
    }
    if (Numbers.isPlainInteger(item)) {
      return integerBits(Long.parseLong(item), element);
    }
    if (element == ElementType.BOOL
        && (item.equalsIgnoreCase("true") || item.equalsIgnoreCase("false"))) {
      return Boolean.parseBoolean(item) ? 1 : 0;
    }
    if (!Numbers.isNumber(item)) {
      throw new NumberFormatException();
    }
    return integerBits(new BigDecimal(item).longValueExact(), element);
  }

  /** The value itself, or an {@link ArithmeticException} if the type does not hold it. */
  public static long integerBits(long value, ElementType element) {
    int unused = Long.SIZE - element.bytes() * Byte.SIZE;
    boolean fits =
        switch (element) {
          case BOOL -> value >>> 1 == 0;
          case UINT8 -> value >>> Byte.SIZE == 0;
          default -> value << unused >> unused == value;
        };
    if (!fits) {
      throw new ArithmeticException();
    }
    return value;
  }
}
