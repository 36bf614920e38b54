package io.graphflux.files.internal.text;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The cells of the row that the parser read last. It is reused, so that a cell costs no object. */
final class Row extends AbstractBaseCsvCallbackHandler<Row> {
  static final int MOST_CELLS = 1 << 20;
  static final int LONGEST = 16 << 20;

  private final boolean blankSeparated;
  private char[] chars = new char[256];
  private int[] ends = new int[16];
  private int size;
  private boolean startsQuoted;
  private boolean hasQuoted;

  Row(boolean blankSeparated) {
    this.blankSeparated = blankSeparated;
  }

  @Override
  protected void handleBegin(long line) {
    size = 0;
    hasQuoted = false;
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

  /**
   * Cuts a line without the parser. False if it has a quote anywhere but closely around a whole
   * cell, which only the parser can judge.
   */
  boolean cutPlain(char[] line, int length, char separator, boolean quotes) {
    handleBegin(0);
    int start = 0;
    int marks = 0;
    for (int i = 0; i <= length; i++) {
      if (i == length || line[i] == separator) {
        boolean quoted = marks == 2 && line[start] == '"' && line[i - 1] == '"';
        if ((marks > 0 && !quoted) || size >= MOST_CELLS) {
          return false;
        }
        handleField(size, line, start + marks / 2, i - start - marks, quoted);
        start = i + 1;
        marks = 0;
      } else if (quotes && line[i] == '"') {
        marks++;
      }
    }
    return true;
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
    startsQuoted = size == 0 ? quoted : startsQuoted;
    hasQuoted |= quoted;
    ends[++size] = at + end - first;
  }

  private void grow(int length) {
    if (size >= MOST_CELLS || length > LONGEST) {
      throw new IllegalStateException("The row is past a limit");
    }
    ends = Arrays.copyOf(ends, Math.min(MOST_CELLS + 1, Math.max(ends.length, 2 * size + 2)));
    chars = Arrays.copyOf(chars, Math.min(LONGEST, Math.max(chars.length, 2 * length)));
  }

  private static boolean isBlank(char c) {
    return c == ' ' || c == '\t' || c == '\u00a0';
  }

  boolean hasQuotedCell() {
    return hasQuoted;
  }

  long line() {
    return getStartingLineNumber();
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

  char[] chars() {
    return chars;
  }

  int start(int cell) {
    return ends[cell];
  }

  int end(int cell) {
    return ends[cell + 1];
  }

  boolean isEmpty(int cell) {
    return start(cell) == end(cell);
  }

  boolean holds(int cell, String text) {
    return end(cell) - start(cell) == text.length()
        && text.contentEquals(CharBuffer.wrap(chars, start(cell), text.length()));
  }

  String text(int cell) {
    return new String(chars, start(cell), end(cell) - start(cell));
  }

  List<String> texts() {
    return IntStream.range(0, size).mapToObj(this::text).toList();
  }

  boolean startsWithCommentMark() {
    return size > 0 && !startsQuoted && !isEmpty(0) && (chars[0] == '#' || chars[0] == '%');
  }
}
