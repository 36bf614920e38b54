package io.graphflux.files.internal.text;

import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** The lines of a file or a stream, each as soon as it ends, and as a view that costs no object. */
public final class TextLines implements AutoCloseable {
  static final int LONGEST = 16 << 20;

  private static final int SAMPLE_LINES = 100;
  private static final int SAMPLE_CHARS = 1 << 20;
  private static final Pattern NO_CONTENT = Pattern.compile("(?s)\\s*([#%].*|```.*)?|(?i)sep=.");

  private final Path path;
  private final Reader reader;
  private final boolean isStream;
  private final DoubleSupplier shareRead;

  /** The current line is from start to end, and what is still to read from position to limit. */
  private char[] chars = new char[2 * TextBytes.BUFFER];

  private int start;
  private int end;
  private int position;
  private int limit;
  private long number;
  private boolean afterReturn;
  private boolean hasBadBytes;
  private boolean hasZero;
  private int mark = -1;
  private long markedNumber;

  private TextLines(Path path, Reader reader, boolean isStream, DoubleSupplier shareRead) {
    this.path = path;
    this.reader = reader;
    this.isStream = isStream;
    this.shareRead = shareRead;
  }

  public static TextLines of(Path file, @Nullable Charset encoding) {
    try {
      double size = Math.max(1, Files.size(file));
      BoundedInputStream counted =
          BoundedInputStream.builder().setInputStream(TextBytes.open(file)).get();
      return new TextLines(
          file, TextBytes.read(counted, encoding), false, () -> counted.getCount() / size);
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    }
  }

  /** The stream is never closed, as that would wait for a read under way. */
  public static TextLines of(Path name, InputStream stream, @Nullable Charset encoding) {
    return new TextLines(name, TextBytes.decode(stream, encoding), true, () -> Double.NaN);
  }

  /** Reads a whole file, and refuses it at the first line that is not in its encoding. */
  public static void checkEncoding(Path file, @Nullable Charset encoding) {
    try (TextLines lines = of(file, encoding)) {
      while (lines.advance()) {
        if (lines.hasBadBytes) {
          lines.check();
        }
      }
    }
  }

  /** Moves to the next line, which must be text, and says whether there is one. */
  public boolean next() {
    boolean found = advance();
    check();
    return found;
  }

  /** Moves to the next line, whatever it holds. One that is too long is cut just past the limit. */
  public boolean advance() {
    hasBadBytes = false;
    hasZero = false;
    start = position;
    do {
      skipFeedAfterReturn();
      findBreak();
    } while (position == limit && fill());
    end = position;
    if (position < limit) {
      afterReturn = chars[position++] == '\r';
    } else if (start == end) {
      return false;
    }
    // Files that were joined end to end have a byte-order mark at each seam.
    start += chars[start] == '\ufeff' ? 1 : 0;
    number++;
    return true;
  }

  private void skipFeedAfterReturn() {
    if (afterReturn && position < limit) {
      afterReturn = false;
      position += chars[position] == '\n' ? 1 : 0;
      start = position;
    }
  }

  private void findBreak() {
    char[] text = chars;
    int at = position;
    for (int last = limit; at < last; at++) {
      char c = text[at];
      if (c <= '\r' || c == TextBytes.NOT_TEXT) {
        if (c == '\n' || c == '\r') {
          break;
        }
        hasZero |= c == 0;
        hasBadBytes |= c == TextBytes.NOT_TEXT;
      }
    }
    position = at;
  }

  private boolean fill() {
    int kept = mark >= 0 ? mark : start;
    limit = Math.min(limit, start + LONGEST + 1) - kept;
    if (limit + TextBytes.BUFFER > chars.length) {
      chars = Arrays.copyOf(chars, 2 * chars.length);
    }
    if (kept > 0) {
      System.arraycopy(chars, kept, chars, 0, limit);
    }
    position = limit;
    start -= kept;
    mark = Math.min(mark, 0);
    try {
      limit += Math.max(0, reader.read(chars, limit, TextBytes.BUFFER));
    } catch (IOException e) {
      throw Messages.cannot("read", path, e);
    }
    return position < limit;
  }

  /** Throws {@link BadRow} if the line is too long, or is not text. */
  public void check() {
    if (end - start > LONGEST && !hasBadBytes) {
      throw new BadRow(
          place(),
          "the line has more than "
              + Messages.count(LONGEST)
              + " characters. Check that it is the right file");
    }
    if (hasZero) {
      throw new BadRow(
          place(),
          "the line has a zero byte, so this is no text, and in no known format. For UTF-16, pass "
              + Setting.ENCODING.to("UTF-16LE"));
    }
    if (hasBadBytes) {
      throw new BadRow(
          place(),
          "the line has bytes that are not text. Mend them, or if the file is not UTF-8, name its"
              + " encoding, as in "
              + Setting.ENCODING.to("windows-1252"));
    }
  }

  /** Keeps the text from the current line on, until {@link #rewind} or {@link #release}. */
  void mark() {
    mark = start;
    markedNumber = number;
  }

  /** Makes the marked line the next one. */
  void rewind() {
    position = mark;
    number = markedNumber - 1;
    afterReturn = false;
    release();
  }

  void release() {
    mark = -1;
  }

  int markedLength() {
    return end - mark;
  }

  /** From the marked line to the end of the current one. */
  String markedText() {
    return new String(chars, mark, end - mark);
  }

  /**
   * A copy of the next lines, which stay to be read. A stream is waited for only until one has
   * content.
   */
  public Supplier<TextLines> peek() {
    StringBuilder sample = new StringBuilder();
    if (advance()) {
      mark();
      int filled = 0;
      do {
        sample.append(chars, start, end - start).append('\n');
        filled += NO_CONTENT.matcher(text()).matches() ? 0 : 1;
      } while ((filled == 0
              ? sample.length() < LONGEST
              : filled < SAMPLE_LINES && sample.length() < SAMPLE_CHARS && isReady())
          && advance());
      rewind();
    }
    String text = sample.toString();
    return () -> new TextLines(path, new StringReader(text), isStream, () -> Double.NaN);
  }

  /** Whether the next line can be had without waiting for a stream's writer. */
  public boolean isReady() {
    int at = position + (afterReturn && position < limit && chars[position] == '\n' ? 1 : 0);
    while (isStream && at < limit && chars[at] != '\n' && chars[at] != '\r') {
      at++;
    }
    return !isStream || at < limit;
  }

  public boolean isStream() {
    return isStream;
  }

  /** Holds the line from {@link #start} to {@link #end}, until the next one is read. */
  public char[] chars() {
    return chars;
  }

  public int start() {
    return start;
  }

  public int end() {
    return end;
  }

  public String text() {
    return new String(chars, start, end - start);
  }

  public long number() {
    return number;
  }

  public Path path() {
    return path;
  }

  public String place() {
    return path + ", line " + number;
  }

  public double shareRead() {
    return shareRead.getAsDouble();
  }

  @Override
  public void close() {
    try {
      if (!isStream) {
        reader.close();
      }
    } catch (IOException e) {
      throw Messages.cannot("read", path, e);
    }
  }
}
