package io.graphflux.files.internal.cell;

import io.graphflux.files.internal.ImportOptions;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the type of a column from its cells: the first of bool, int64, float64, time, vector and
 * text that fits. So {@code 007} is text, and a gap among integers makes them float64.
 */
@SuppressWarnings("EnumOrdinal") // Every cell is counted, so the counts are an array.
public final class Inference {
  private static final ColumnType TEXT = ColumnType.of(ElementType.TEXT);

  /** One number with a decimal comma, or with thousands separators, which is not a list. */
  private static final Pattern ONE_NUMBER =
      Pattern.compile("[-+]?([0-9.]+,[0-9]+|[0-9]{1,3}(,[0-9]{3})+(\\.[0-9]+)?)");

  /** A number with a unit or marks, or a date whose order is not known. */
  private static final Pattern NEARLY_A_VALUE =
      Pattern.compile(
          "[-+(]?\\p{Sc}? ?[0-9]([0-9.,]*\\)?|[0-9.,]*"
              + " ?(%|\\p{Sc}|°?[a-zA-Z]{1,3})|[0-9]*[-/.][0-9]+[-/.][0-9]+.*)");

  /** What one cell is. A long integer may not come back from a float64. */
  public enum Kind {
    MISSING,
    BOOL,
    INTEGER,
    LONG_INTEGER,
    REAL,
    DATE,
    LIST,
    TEXT
  }

  private final Times times;
  private final long[] counts = new long[Kind.values().length];
  private TimeUnit unit = TimeUnit.SECONDS;
  private @Nullable String firstText;
  private int listWidth;
  private boolean listsOfIntegers = true;

  public Inference(ImportOptions options) {
    times = new Times(options);
  }

  public Kind add(String cell, boolean decimalCommas) {
    return note(cell, kindOf(cell, decimalCommas));
  }

  /** For a cell that its file says is text. It can still be a date. */
  public void addText(String cell) {
    note(cell, addDate(cell) ? Kind.DATE : Kind.TEXT);
  }

  private Kind note(String cell, Kind kind) {
    counts[kind.ordinal()]++;
    if (kind == Kind.TEXT && firstText == null) {
      firstText = cell;
    }
    return kind;
  }

  private Kind kindOf(String cell, boolean decimalCommas) {
    if (Numbers.isPlainInteger(cell)) {
      return cell.length() < 16 ? Kind.INTEGER : Kind.LONG_INTEGER;
    }
    if (Double.isFinite(Numbers.parse(cell, decimalCommas)) || TypedText.isInfinity(cell)) {
      return isCode(cell) ? Kind.TEXT : Kind.REAL;
    }
    if (Numbers.isMissing(cell)) {
      return Kind.MISSING;
    }
    if (cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false")) {
      return Kind.BOOL;
    }
    return addDate(cell) ? Kind.DATE : addList(cell) ? Kind.LIST : Kind.TEXT;
  }

  /** Whether a number has a leading zero, or more digits than a float64 keeps and no fraction. */
  private static boolean isCode(String number) {
    int first = Character.isDigit(number.charAt(0)) ? 0 : 1;
    int end = first;
    while (end < number.length() && Character.isDigit(number.charAt(end))) {
      end++;
    }
    return number.charAt(0) != '.'
        && end - first > 1
        && (number.charAt(first) == '0' || (end == number.length() && end - first > 15));
  }

  private boolean addDate(String cell) {
    TimeUnit needed = times.unitOfDate(cell);
    unit = needed != null && needed.compareTo(unit) < 0 ? needed : unit;
    return needed != null;
  }

  /** A list counts if it is as long as the first. */
  private boolean addList(String cell) {
    if (!cell.startsWith("[")
        && (Character.isLetter(cell.charAt(0))
            || !cell.contains(",")
            || ONE_NUMBER.matcher(cell).matches())) {
      return false;
    }
    List<String> items = Numbers.items(cell);
    Predicate<String> fits =
        item ->
            Numbers.isMissing(item)
                ? cell.startsWith("[")
                : Float.isFinite((float) Numbers.parse(item, false));
    if (items.stream().allMatch(Numbers::isMissing)
        || (listWidth > 0 && items.size() != listWidth)
        || !items.stream().allMatch(fits)) {
      return false;
    }
    listWidth = items.size();
    listsOfIntegers = listsOfIntegers && items.stream().allMatch(Numbers::isPlainInteger);
    return true;
  }

  public long count(Kind... kinds) {
    return Arrays.stream(kinds).mapToLong(kind -> counts[kind.ordinal()]).sum();
  }

  /** The first cell of text, if the user may have meant the column to be of numbers or times. */
  public Optional<String> surprisingText() {
    boolean mostlyValues = 2 * count(Kind.TEXT, Kind.MISSING) <= count(Kind.values());
    return Optional.ofNullable(firstText)
        .filter(text -> mostlyValues || NEARLY_A_VALUE.matcher(text).matches());
  }

  /** The type that holds every cell. A time has the coarsest unit that does. */
  public ColumnType typeOfAll() {
    long all = count(Kind.values());
    long given = all - count(Kind.MISSING);
    if (given == 0 || (count(Kind.BOOL, Kind.LONG_INTEGER) > 0 && given < all)) {
      return TEXT;
    }
    ColumnType type = typeOf(given);
    return given < all && type.equals(ColumnType.of(ElementType.INT64))
        ? ColumnType.of(ElementType.FLOAT64)
        : type;
  }

  /**
   * The type that holds at least half of the cells, for events: one bad event is rejected, and does
   * not make its column text.
   */
  public ColumnType typeOfMost() {
    long given = count(Kind.values()) - count(Kind.MISSING);
    return given == 0 ? ColumnType.of(ElementType.FLOAT64) : typeOf((given + 1) / 2);
  }

  private ColumnType typeOf(long cells) {
    if (count(Kind.BOOL) >= cells) {
      return ColumnType.of(ElementType.BOOL);
    }
    if (count(Kind.INTEGER, Kind.LONG_INTEGER) >= cells && count(Kind.REAL) == 0) {
      return ColumnType.of(ElementType.INT64);
    }
    if (count(Kind.INTEGER, Kind.REAL) >= cells) {
      return ColumnType.of(ElementType.FLOAT64);
    }
    if (count(Kind.DATE) >= cells) {
      return ColumnType.time(unit);
    }
    return count(Kind.LIST) >= cells
        ? ColumnType.of(listsOfIntegers ? ElementType.INT64 : ElementType.FLOAT32, listWidth)
        : TEXT;
  }
}
