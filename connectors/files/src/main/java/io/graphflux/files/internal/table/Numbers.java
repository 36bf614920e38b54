package io.graphflux.files.internal.table;

import java.math.BigInteger;
import java.util.Set;
import java.util.regex.Pattern;

/** Numbers as tables spell them. */
final class Numbers {
  private static final Pattern DECIMAL =
      Pattern.compile("[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?");
  private static final Pattern PLAIN_INTEGER = Pattern.compile("0|-?[1-9][0-9]{0,18}");
  private static final Set<String> MISSING =
      Set.of("", "NA", "N/A", "#N/A", "NaN", "nan", "null", "NULL");
  private static final int LONGEST = 400;

  private Numbers() {}

  static boolean isNumber(String cell) {
    return cell.length() <= LONGEST && DECIMAL.matcher(cell).matches();
  }

  /** Whether a cell among numbers says that there is none. */
  static boolean isMissing(String cell) {
    return MISSING.contains(cell);
  }

  /** The cell's value, or NaN if it is no number. */
  static double parse(String cell, boolean decimalCommas) {
    return isNumber(cell) && (decimalCommas || cell.indexOf(',') < 0)
        ? Double.parseDouble(cell.replace(',', '.'))
        : Double.NaN;
  }

  /**
   * As above, and without making a string of a single digit, which most cells of a word vector are.
   */
  static double parse(Row row, int cell, boolean decimalCommas) {
    if (row.end(cell) - row.start(cell) == 1) {
      char digit = row.chars()[row.start(cell)];
      return digit >= '0' && digit <= '9' ? digit - '0' : Double.NaN;
    }
    return parse(row.text(cell), decimalCommas);
  }

  /** Whether the cell is how an int64 is printed, so that storing it as one loses nothing. */
  static boolean isPlainInteger(String cell) {
    return PLAIN_INTEGER.matcher(cell).matches()
        && (cell.length() < 19 || new BigInteger(cell).bitLength() < Long.SIZE);
  }
}
