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
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** The lines of a file or a stream, each as soon as it ends. */
public final class TextLines implements AutoCloseable {
  static final int LONGEST = 16 << 20;

  private static final int NO_MARK = -1;
  private static final int SAMPLE_LINES = 100;
  private static final int SAMPLE_CHARS = 1 << 20;
  private static final Pattern NO_CONTENT = Pattern.compile("(?s)\\s*([#%].*|```.*)?|(?i)sep=.");

  private final Path path;
  private final Reader reader;
  private final boolean isStream;
  private final DoubleSupplier shareRead;

  /** What has been read, from the {@link #mark} or the current line on. A line costs no object. */
  private char[] chars = new char[2 * TextBytes.BUFFER];

  private int size;
  private int start;
  private int end;
  private int next;
  private int mark = NO_MARK;
  private long number;
  private long markedNumber;
  private boolean endsWithReturn;
  private boolean mayNotBeText;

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

  /** Takes over some of a file's bytes. */
  public static TextLines ofFile(Path file, InputStream bytes, @Nullable Charset encoding)
      throws IOException {
    return new TextLines(file, TextBytes.read(bytes, encoding), false, () -> Double.NaN);
  }

  /** The stream is never closed, as that would wait for a read under way. */
  public static TextLines of(Path name, InputStream stream, @Nullable Charset encoding) {
    return new TextLines(name, TextBytes.decode(stream, encoding), true, () -> Double.NaN);
  }

  /** Reads a whole file, and refuses it at the first line that is not in its encoding. */
  public static void checkEncoding(Path file, @Nullable Charset encoding) {
    try (TextLines lines = of(file, encoding)) {
      while (lines.advance()) {
        if (lines.holds(TextBytes.NOT_TEXT)) {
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

  /** Moves to the next line, whatever it holds. One that is too long is cut soon past the limit. */
  public boolean advance() {
    start = end = next;
    mayNotBeText = false;
    if (endsWithReturn && (end < size || fill()) && chars[end] == '\n') {
      start = ++end;
    }
    do {
      end = breakFrom(end);
    } while (end == size && fill());
    next = Math.min(end + 1, size);
    endsWithReturn = end < size && chars[end] == '\r';
    if (start == size) {
      return false;
    }
    // Files that were joined end to end have a byte-order mark at each seam.
    start += chars[start] == '\ufeff' ? 1 : 0;
    number++;
    return true;
  }

  private int breakFrom(int from) {
    int at = from;
    for (; at < size && chars[at] != '\n' && chars[at] != '\r'; at++) {
      mayNotBeText |= chars[at] == 0 || chars[at] == TextBytes.NOT_TEXT;
    }
    return at;
  }

  /** Reads on behind an unfinished line, and says whether there was anything left. */
  private boolean fill() {
    size = end = Math.min(end, start + LONGEST + 2);
    if (size + TextBytes.BUFFER > chars.length) {
      int from = mark == NO_MARK ? start : mark;
      size -= from;
      char[] old = chars;
      chars = 2 * size > old.length ? new char[size + size / 2 + 2 * TextBytes.BUFFER] : old;
      System.arraycopy(old, from, chars, 0, size);
      start -= from;
      end = size;
      mark = mark == NO_MARK ? NO_MARK : 0;
    }
    try {
      int count = reader.read(chars, size, TextBytes.BUFFER);
      size += Math.max(0, count);
      return count > 0;
    } catch (IOException e) {
      throw Messages.cannot("read", path, e);
    }
  }

  private boolean holds(char sought) {
    return mayNotBeText && text().indexOf(sought) >= 0;
  }

  /** Throws {@link BadRow} if the line is too long, or is not text. */
  public void check() {
    if (length() > LONGEST && !holds(TextBytes.NOT_TEXT)) {
      throw new BadRow(
          place(),
          String.format(
              "the line has more than %s characters. Check that it is the right file",
              Messages.count(LONGEST)));
    }
    if (holds('\0')) {
      throw new BadRow(
          place(),
          "the line has a zero byte, so the file is neither text nor in a known format. For UTF-16,"
              + " pass "
              + Setting.ENCODING.to("UTF-16LE"));
    }
    if (holds(TextBytes.NOT_TEXT)) {
      throw new BadRow(
          place(),
          "the line has bytes that are not text. Fix them, or if the file is not UTF-8, name its"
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
    next = mark;
    number = markedNumber - 1;
    endsWithReturn = false;
    release();
  }

  void release() {
    mark = NO_MARK;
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
        sample.append(text()).append('\n');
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
    return !isStream
        || breakFrom(endsWithReturn && next < size && chars[next] == '\n' ? next + 1 : next) < size;
  }

  public boolean isStream() {
    return isStream;
  }

  public String text() {
    return new String(chars, start, length());
  }

  public int length() {
    return end - start;
  }

  void copy(int from, int count, char[] to, int at) {
    System.arraycopy(chars, start + from, to, at, count);
  }

  boolean startsWithCommentMark() {
    int at = start;
    while (at < end && chars[at] <= ' ') {
      at++;
    }
    return at < end && (chars[at] == '#' || chars[at] == '%');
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
