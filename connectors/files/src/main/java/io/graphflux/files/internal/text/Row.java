package io.graphflux.files.internal.text;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import io.graphflux.files.internal.cell.Cell;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The cells of the row that the parser read last. It is reused, so that a cell costs no object. */
final class Row extends AbstractBaseCsvCallbackHandler<Row> {
  static final int MOST_CELLS = 1 << 20;

  private final boolean blankSeparated;
  private char[] chars = new char[256];
  private int[] ends = new int[16];
  private int size;
  private boolean hasPaddedQuote;

  Row(boolean blankSeparated) {
    this.blankSeparated = blankSeparated;
  }

  @Override
  protected void handleBegin(long line) {
    size = 0;
    hasPaddedQuote = false;
  }

  @Override
  protected void handleField(int index, char[] buffer, int offset, int length, boolean quoted) {
    if (quoted || !blankSeparated) {
      add(buffer, offset, offset + length, quoted);
      return;
    }
    for (int start = offset, i = offset; i <= offset + length; i++) {
      if (i == offset + length || buffer[i] == '\t') {
        if (i > start) {
          add(buffer, start, i, false);
        }
        start = i + 1;
      }
    }
  }

  @Override
  protected Row buildRecord() {
    return this;
  }

  /** Blanks around a cell are layout, unless quotes keep them. */
  private void add(char[] buffer, int from, int to, boolean quoted) {
    int first = from;
    int end = to;
    while (!quoted && first < end && isBlank(buffer[first])) {
      first++;
    }
    while (!quoted && first < end && isBlank(buffer[end - 1])) {
      end--;
    }
    int at = ends[size];
    if (size + 1 >= ends.length || at + end - first > chars.length) {
      grow(at + end - first);
    }
    System.arraycopy(buffer, first, chars, at, end - first);
    hasPaddedQuote |= first > from && first < end && buffer[first] == '"';
    ends[++size] = at + end - first;
  }

  private void grow(int length) {
    if (size >= MOST_CELLS || length > TextLines.LONGEST) {
      throw new IllegalStateException("The row is past a limit");
    }
    ends = Arrays.copyOf(ends, Math.min(MOST_CELLS + 1, Math.max(ends.length, 2 * size + 2)));
    chars = Arrays.copyOf(chars, Math.min(TextLines.LONGEST, Math.max(chars.length, 2 * length)));
  }

  private static boolean isBlank(char c) {
    return c == ' ' || c == '\t' || c == '\u00a0';
  }

  boolean hasPaddedQuote() {
    return hasPaddedQuote;
  }

  int size() {
    return size;
  }

  /** The number of cells up to the last that holds anything. */
  int filledSize() {
    int filled = size;
    while (filled > 0 && isEmpty(filled - 1)) {
      filled--;
    }
    return filled;
  }

  Cell view(int cell, Cell view) {
    return view.view(chars, ends[cell], ends[cell + 1]);
  }

  private boolean isEmpty(int cell) {
    return ends[cell] == ends[cell + 1];
  }

  boolean holds(int cell, String text) {
    return ends[cell + 1] - ends[cell] == text.length()
        && text.contentEquals(CharBuffer.wrap(chars, ends[cell], text.length()));
  }

  String text(int cell) {
    return new String(chars, ends[cell], ends[cell + 1] - ends[cell]);
  }

  List<String> texts() {
    return IntStream.range(0, size).mapToObj(this::text).toList();
  }

  boolean startsWithOneOf(String letters) {
    return !isEmpty(0) && letters.indexOf(chars[0]) >= 0;
  }
}
