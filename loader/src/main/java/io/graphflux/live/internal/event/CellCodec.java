package io.graphflux.live.internal.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.frame.internal.TimeText;
import io.graphflux.internal.Messages;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.arrow.memory.util.Float16;
import org.jspecify.annotations.Nullable;

/** Turns users' values into the bytes of one column's rows. Not for several threads. */
public final class CellCodec {
  private static final Pattern BETWEEN_NUMBERS = Pattern.compile("[\\s,;]+");
  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?(([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][+-]?[0-9]+)?|Infinity)|NaN");
  private static final Pattern WHOLE = Pattern.compile("[+-]?[0-9]+");
  private static final int LONGEST_NUMBER = 400;
  private static final double EXACT_IN_EVERY_TYPE = 256;
  private static final double EXACT_IN_DOUBLE = 0x1p53;

  private final String name;
  private ColumnType type;
  private @Nullable Consumer<String> onNewClass;
  private final Map<String, Integer> classes = new HashMap<>();
  private final ByteBuffer row;
  private final byte[] missing;

  public CellCodec(String name, ColumnType type) {
    this.name = name;
    this.type = type;
    type.classes().forEach(each -> classes.put(each, classes.size()));
    row = ByteBuffer.allocate(type.rowBytes()).order(ByteOrder.LITTLE_ENDIAN);
    // As in an import, a node that nobody described has features of 0, and no label.
    if (type.element().isFloatingPoint() && type.shape().isEmpty()) {
      putReal(Double.NaN);
    } else if (type.element().isInteger()
        && type.element() != ElementType.BOOL
        && type.element() != ElementType.UINT8) {
      Arrays.fill(row.array(), (byte) -1);
    }
    missing = row.array().clone();
  }

  /** With any classes that it has added. */
  public ColumnType type() {
    return type;
  }

  /** From now on a name that is no class becomes one, and the listener is told. */
  public void addNewClasses(Consumer<String> listener) {
    onNewClass = listener;
  }

  /** Takes back the class that was added last. */
  public void dropLastClass() {
    List<String> all = type.classes();
    classes.remove(all.get(all.size() - 1));
    type = type.withClasses(all.subList(0, all.size() - 1));
  }

  public byte[] missing() {
    return missing;
  }

  public static byte[] missingOf(ColumnType type) {
    return new CellCodec("", type.withClasses(List.of())).missing;
  }

  public static long wholeNumber(String name, Object value) {
    return new CellCodec(name, ColumnType.of(ElementType.INT64)).whole(value);
  }

  /** The key that a node has if it is given this one. */
  public String asKey(String key) {
    if (type.element() == ElementType.TEXT) {
      return new String(key.getBytes(UTF_8), UTF_8);
    }
    encode(key);
    return Long.toString(whole(key));
  }

  /** An empty cell of a text file gives nothing, unless the column is text. */
  public boolean isNothing(@Nullable Object value) {
    return value == null
        || (type.element() != ElementType.TEXT && value instanceof String text && text.isBlank());
  }

  /** The bytes, until the next call. */
  public byte[] encode(Object value) {
    if (type.element() == ElementType.TEXT) {
      if (value instanceof Collection || value instanceof Map || value.getClass().isArray()) {
        throw refuse(value, "text");
      }
      return value.toString().getBytes(UTF_8);
    }
    row.clear();
    if (type.shape().isEmpty()) {
      put(value);
      return row.array();
    }
    List<Object> elements = new ArrayList<>();
    flatten(value, elements);
    if (elements.size() != type.width()) {
      throw new IllegalArgumentException(
          "Column "
              + Messages.quote(name)
              + " has "
              + type.width()
              + " numbers a row, not "
              + elements.size()
              + ".");
    }
    elements.forEach(this::put);
    return row.array();
  }

  private static void flatten(Object value, List<Object> into) {
    if (value instanceof Collection<?> list) {
      list.forEach(each -> flatten(each == null ? "null" : each, into));
    } else if (value.getClass().isArray()) {
      IntStream.range(0, Array.getLength(value))
          .forEach(i -> flatten(Objects.requireNonNullElse(Array.get(value, i), "null"), into));
    } else if (value instanceof String text) {
      BETWEEN_NUMBERS
          .splitAsStream(text.replace('[', ' ').replace(']', ' ').strip())
          .forEach(into::add);
    } else {
      into.add(value);
    }
  }

  private void put(Object value) {
    if (type.element().isFloatingPoint()) {
      double real = real(value);
      putReal(real);
      if (Math.abs(real) > EXACT_IN_EVERY_TYPE
          && real == Math.rint(real)
          && Double.isFinite(real)) {
        checkKept(value, real);
      }
      return;
    }
    long whole = whole(value);
    boolean fits =
        switch (type.element()) {
          case BOOL -> whole == 0 || whole == 1;
          case UINT8 -> whole == (whole & 0xff);
          case INT8 -> whole == (byte) whole;
          case INT16 -> whole == (short) whole;
          case INT32 -> whole == (int) whole;
          default -> true;
        };
    if (!fits) {
      throw refuse(value, "a value of " + type.element());
    }
    switch (type.element().bytes()) {
      case Long.BYTES -> row.putLong(whole);
      case Integer.BYTES -> row.putInt((int) whole);
      case Short.BYTES -> row.putShort((short) whole);
      default -> row.put((byte) whole);
    }
  }

  private void putReal(double value) {
    switch (type.element()) {
      case FLOAT64 -> row.putDouble(value);
      case FLOAT32 -> row.putFloat((float) value);
      case FLOAT16 -> row.putShort(Float16.toFloat16((float) value));
      default -> row.putShort(Elements.toBfloat16((float) value));
    }
    if (Double.isFinite(value)
        && Double.isInfinite(
            number(type.element(), row.array(), row.position() - type.element().bytes()))) {
      throw refuse(value, "a value of " + type.element());
    }
  }

  /**
   * Refuses the whole number that was just put, if that changed it. One with a point or an exponent
   * is a measure, so only its significant digits count, and a half-width column may round it.
   */
  private void checkKept(Object value, double real) {
    int bytes = type.element().bytes();
    double kept = number(type.element(), row.array(), row.position() - bytes);
    if (kept == real && Math.abs(real) < EXACT_IN_DOUBLE) {
      return;
    }
    String text = value.toString().strip();
    BigDecimal given = new BigDecimal(text);
    BigDecimal stored = new BigDecimal(kept);
    if (!WHOLE.matcher(text).matches()) {
      if (bytes < Float.BYTES || Math.abs(real) >= EXACT_IN_DOUBLE) {
        return;
      }
      stored = stored.round(new MathContext(given.stripTrailingZeros().precision()));
    }
    if (stored.compareTo(given) != 0) {
      throw new IllegalArgumentException(
          String.format(
              "Column %s is of %s, which would change %s to %s. Use a column of int64 for it.",
              Messages.quote(name),
              type.element(),
              given.toPlainString(),
              new BigDecimal(kept).toPlainString()));
    }
  }

  private double real(Object value) {
    if (value instanceof Number number) {
      return number.doubleValue();
    }
    if (value instanceof Boolean flag) {
      return flag ? 1 : 0;
    }
    if (value instanceof String text
        && text.length() <= LONGEST_NUMBER
        && DECIMAL.matcher(text.strip()).matches()) {
      return Double.parseDouble(text);
    }
    throw refuse(value, "a number");
  }

  private long whole(Object value) {
    if (!classes.isEmpty()) {
      Integer known = classes.get(value.toString());
      if (known != null) {
        return known;
      }
      if (onNewClass != null && value instanceof String text && NewClasses.isName(text)) {
        type = NewClasses.add(name, type, text);
        classes.put(text, classes.size());
        onNewClass.accept(text);
        return classes.size() - 1L;
      }
      long number = value instanceof Number ? exact(value) : Long.MIN_VALUE;
      if (number < -1 || number >= classes.size()) {
        throw refuse(value, "one of its classes (" + Messages.list(type.classes()) + ")");
      }
      return number;
    }
    if (value instanceof Long || value instanceof Integer) {
      return ((Number) value).longValue();
    }
    if (value instanceof String text) {
      try {
        return Long.parseLong(text);
      } catch (NumberFormatException e) {
        return unusual(text.strip());
      }
    }
    return unusual(value);
  }

  private long unusual(Object value) {
    String text = value.toString();
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return text.equalsIgnoreCase("true") ? 1 : 0;
    }
    if (type.timeUnit().isEmpty() || value instanceof Number) {
      return exact(value);
    }
    try {
      return TimeText.moment(text, type.timeUnit());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Column " + Messages.quote(name) + ": " + e.getMessage(), e);
    }
  }

  private long exact(Object value) {
    if (value instanceof Double real && Math.abs(real) >= EXACT_IN_DOUBLE) {
      throw refuse(value, "a whole number, written in full with no point or exponent");
    }
    try {
      if (value.toString().length() <= LONGEST_NUMBER) {
        return new BigDecimal(value.toString()).longValueExact();
      }
    } catch (NumberFormatException | ArithmeticException e) {
      throw refuse(value, "a whole number");
    }
    throw refuse(value, "a whole number");
  }

  private IllegalArgumentException refuse(Object value, String wanted) {
    return new IllegalArgumentException(
        "Column "
            + Messages.quote(name)
            + " needs "
            + wanted
            + ", not "
            + (value.getClass().isArray() ? "an array" : Messages.quote(value))
            + ".");
  }

  static double number(ElementType type, byte[] bytes, int at) {
    ByteBuffer view = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    return switch (type) {
      case FLOAT64 -> view.getDouble(at);
      case FLOAT32 -> view.getFloat(at);
      case FLOAT16 -> Float16.toFloat(view.getShort(at));
      case BFLOAT16 -> Float.intBitsToFloat(view.getShort(at) << Short.SIZE);
      case INT64 -> (double) view.getLong(at);
      case INT32 -> view.getInt(at);
      case INT16 -> view.getShort(at);
      case INT8 -> bytes[at];
      default -> Byte.toUnsignedInt(bytes[at]);
    };
  }
}
