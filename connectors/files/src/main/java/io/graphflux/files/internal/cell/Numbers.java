package io.graphflux.files.internal.cell;

import com.fasterxml.jackson.core.io.NumberInput;
import io.graphflux.frame.ElementType;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.DoubleConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers, and lists of them, as tables spell them. */
public final class Numbers {

  private static final Set<String> MISSING =
      Set.of("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL");
  private static final Pattern BRACKETS = Pattern.compile("[\\[\\](){}]");
  private static final int LONGEST = 400;

  private Numbers() {}

  public static boolean isNumber(String cell) {
    return !Double.isNaN(parse(cell, true));
  }

  /** Whether a cell among numbers says that there is none. */
  public static boolean isMissing(String cell) {
    return MISSING.contains(cell);
  }

  /** The cell's value, or NaN if it is no number. */
  public static double parse(String cell, boolean decimalCommas) {
    return parse(cell.toCharArray(), 0, cell.length(), decimalCommas);
  }

  public static double parse(Cell cell, boolean decimalCommas) {
    return parse(cell.chars(), cell.start(), cell.end(), decimalCommas);
  }

  private static double parse(char[] chars, int from, int to, boolean decimalCommas) {
    int first = skipSign(chars, from, to);
    int point = skipDigits(chars, first, to);
    boolean hasComma = point < to && decimalCommas && chars[point] == ',';
    int end =
        hasComma || (point < to && chars[point] == '.') ? skipDigits(chars, point + 1, to) : point;
    boolean hasDigit = point > first || end > point + 1;
    if (!hasDigit || to - from > LONGEST || (end < to && !isExponent(chars, end, to))) {
      return Double.NaN;
    }
    return hasComma
        ? Double.parseDouble(new String(chars, from, to - from).replace(',', '.'))
        : NumberInput.parseDouble(chars, from, to - from, true);
  }

  /** The cell's value if it is an integer of at most 18 digits, and otherwise null. */
  public static @Nullable Long shortInteger(Cell cell) {
    char[] chars = cell.chars();
    int first = skipSign(chars, cell.start(), cell.end());
    if (first == cell.end()
        || cell.end() - first > 18
        || skipDigits(chars, first, cell.end()) < cell.end()) {
      return null;
    }
    long value = 0;
    for (int i = first; i < cell.end(); i++) {
      value = 10 * value + chars[i] - '0';
    }
    return chars[cell.start()] == '-' ? -value : value;
  }

  private static boolean isExponent(char[] chars, int from, int to) {
    int digits = skipSign(chars, from + 1, to);
    return (chars[from] == 'e' || chars[from] == 'E')
        && digits < to
        && skipDigits(chars, digits, to) == to;
  }

  private static int skipSign(char[] chars, int from, int to) {
    return from < to && (chars[from] == '-' || chars[from] == '+') ? from + 1 : from;
  }

  private static int skipDigits(char[] chars, int from, int to) {
    int end = from;
    while (end < to && chars[end] >= '0' && chars[end] <= '9') {
      end++;
    }
    return end;
  }

  /**
   * Gives one number, or those of a list, with NaN for each that is missing. False if it is
   * neither.
   */
  static boolean parseList(Cell cell, boolean decimalCommas, DoubleConsumer to) {
    double single = parse(cell, decimalCommas);
    if (!Double.isNaN(single)) {
      to.accept(single);
      return true;
    }
    if (isBracketed(cell.toString())) {
      return false;
    }
    for (String item : items(cell.toString())) {
      double value = parse(item, true);
      if (Double.isNaN(value) && !isMissing(item)) {
        return false;
      }
      to.accept(value);
    }
    return true;
  }

  /** Whether a cell is one number in round brackets, as accountants write a negative one. */
  public static boolean isBracketed(String cell) {
    return cell.startsWith("(") && items(cell).size() == 1;
  }

  /**
   * A list's items. Brackets are layout; the separator is a semicolon, a bar, a comma or else
   * blanks.
   */
  public static List<String> items(String list) {
    String bare = BRACKETS.matcher(list).replaceAll(" ").strip();
    if (bare.isEmpty()) {
      return List.of();
    }
    String separator =
        bare.contains(";") ? ";" : bare.contains("|") ? "\\|" : bare.contains(",") ? "," : "\\s+";
    return Arrays.stream(bare.split(separator, -1)).map(String::strip).toList();
  }

  /** Whether the cell is how an int64 is printed, so that storing it as one loses nothing. */
  public static boolean isPlainInteger(String cell) {
    int first = cell.startsWith("-") ? 1 : 0;
    int end = first;
    while (end < cell.length() && cell.charAt(end) >= '0' && cell.charAt(end) <= '9') {
      end++;
    }
    return end > first
        && end == cell.length()
        && end <= 20
        && (cell.charAt(first) != '0' || cell.length() == 1)
        && (cell.length() < 19 || new BigInteger(cell).bitLength() < Long.SIZE);
  }

  /** pandas turns integer ids with gaps into floats with NaN, so those read as they were meant. */
  public static String spell(double value, ElementType element) {
    if (Double.isNaN(value)) {
      return "";
    }
    if (value == Math.rint(value) && Math.abs(value) < 0x1p53) {
      return Long.toString((long) value);
    }
    return element == ElementType.FLOAT64 ? Double.toString(value) : Float.toString((float) value);
  }
}
