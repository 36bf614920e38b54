package io.graphflux.files.internal.numbered;

import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.text.TextLines;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.IntList;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * Lines of values between semicolons, commas or else blanks. Unlike in a table, a line of empty
 * values counts, since leaving it out would shift all that follow. Blank lines and comments do not.
 */
public final class NumberLines implements TableSource {
  /** Every whole number below this is a double. */
  static final long EXACT = 1L << 53;

  private final Path path;
  private final TextLines lines;
  private final BooleanSupplier scan;
  private final IntList bounds = new IntList();
  private final Cell cell = new Cell();
  private char[] chars = {};
  private char separator;

  public NumberLines(Path path, ImportJob job) {
    this.path = path;
    lines = TextLines.of(path, job.options().encoding);
    scan = scan(job);
  }

  /** As {@link #next}, with progress reports. */
  public boolean advance() {
    return scan.getAsBoolean();
  }

  /** Moves to the next line, which must have this many values. */
  public boolean advance(int width) {
    boolean found = advance();
    if (found) {
      expect(width);
    }
    return found;
  }

  void expect(int width) {
    if (width() != width) {
      throw error("it has " + width() + " values, and needs " + width + ". Fix the line");
    }
  }

  @Override
  public boolean next() {
    while (lines.advance()) {
      chars = lines.text().toCharArray();
      int first = skipBlanks(0, chars.length);
      if (first < chars.length && chars[first] != '#' && chars[first] != '%') {
        lines.check();
        cut(first);
        return true;
      }
    }
    return false;
  }

  private void cut(int first) {
    int end = dropBlanks(first, chars.length);
    separator = ' ';
    for (int i = first; i < end && separator != ';'; i++) {
      separator = chars[i] == ';' || chars[i] == ',' ? chars[i] : separator;
    }
    bounds.resize(0);
    for (int start = first; start <= end; ) {
      int stop = start;
      while (stop < end && (separator == ' ' ? chars[stop] > ' ' : chars[stop] != separator)) {
        stop++;
      }
      addCell(start, dropBlanks(start, stop));
      start = skipBlanks(stop + 1, end);
    }
  }

  private void addCell(int from, int to) {
    boolean quoted = to - from > 1 && chars[from] == '"' && chars[to - 1] == '"';
    bounds.add(quoted ? from + 1 : from);
    bounds.add(quoted ? to - 1 : to);
  }

  private int skipBlanks(int from, int to) {
    int at = from;
    while (at < to && chars[at] <= ' ') {
      at++;
    }
    return at;
  }

  private int dropBlanks(int from, int to) {
    int at = to;
    while (at > from && chars[at - 1] <= ' ') {
      at--;
    }
    return at;
  }

  /** How many values the current line has. */
  public int width() {
    return bounds.size() / 2;
  }

  /** A value, or NaN if the cell says that there is none. */
  public double number(int column) {
    double value = Numbers.parse(cell(column), hasDecimalCommas());
    if (!Double.isFinite(value) && !Numbers.isMissing(cell(column).toString())) {
      throw error(column, Messages.quote(cell(column)) + " is not a finite number. Fix it");
    }
    return value;
  }

  /** A whole number in a closed range. {@code what} is a noun with its article. */
  public long integer(int column, long least, long most, String what) {
    double value = Numbers.parse(cell(column), false);
    if (value != Math.rint(value) || value < least || value > most) {
      throw error(
          column,
          Messages.quote(cell(column))
              + " is not "
              + what
              + " from "
              + Messages.count(least)
              + " to "
              + Messages.count(most)
              + ". Fix it");
    }
    return (long) value;
  }

  /** A whole number of any sign. */
  public long integer(int column) {
    return integer(column, 1 - EXACT, EXACT - 1, "a whole number");
  }

  /** Whether a value is written as an integer: {@code 1}, but not {@code 1.0}. */
  boolean isSpelledWhole(int column) {
    int end = bounds.array()[2 * column + 1];
    for (int i = bounds.array()[2 * column]; i < end; i++) {
      char c = chars[i];
      if (c != '-' && (c < '0' || c > '9')) {
        return false;
      }
    }
    return !cell(column).isEmpty();
  }

  @Override
  public Cell cell(int column) {
    return cell.view(chars, bounds.array()[2 * column], bounds.array()[2 * column + 1]);
  }

  @Override
  public boolean hasDecimalCommas() {
    return separator == ';';
  }

  @Override
  public Path path() {
    return path;
  }

  @Override
  public List<String> names() {
    return IntStream.rangeClosed(1, width()).mapToObj(column -> "column_" + column).toList();
  }

  @Override
  public String place() {
    return lines.place();
  }

  @Override
  public double shareRead() {
    return lines.shareRead();
  }

  @Override
  public void close() {
    lines.close();
  }
}
