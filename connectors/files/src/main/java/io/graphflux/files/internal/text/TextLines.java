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
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** The lines of a file or a stream, each as soon as it ends. */
public final class TextLines implements AutoCloseable {
  static final int LONGEST = 16 << 20;

  private static final int SAMPLE_LINES = 100;
  private static final int SAMPLE_CHARS = 1 << 20;
  private static final int MOST_MARKED = 1 << 18;
  private static final Pattern NO_CONTENT = Pattern.compile("(?s)\\s*([#%].*|```.*)?|(?i)sep=.");

  private final Path path;
  private final Reader reader;
  private final boolean isStream;
  private final DoubleSupplier shareRead;

  private final char[] buffer = new char[TextBytes.BUFFER];
  private final StringBuilder unfinished = new StringBuilder();
  private final Deque<Line> ahead = new ArrayDeque<>();

  /** The lines from the {@link #mark} to the current one. */
  private final Deque<Line> marked = new ArrayDeque<>();

  private Line line = new Line("", "");
  private String lastBreak = "";
  private long number;

  /** A line, and the break before it. */
  private record Line(String before, String text) {}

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
        if (lines.hasBadBytes()) {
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
    while (ahead.isEmpty()) {
      if (!fill()) {
        return false;
      }
    }
    line = ahead.remove();
    number++;
    if (!marked.isEmpty()) {
      marked.add(line);
    }
    return true;
  }

  /** Takes the lines of one read, and says whether there was anything left. */
  private boolean fill() {
    int count;
    try {
      count = reader.read(buffer);
    } catch (IOException e) {
      throw Messages.cannot("read", path, e);
    }
    String text = new String(buffer, 0, Math.max(0, count));
    int start = 0;
    for (int feed = -1, back = -1; ; ) {
      feed = feed < start ? next(text, '\n', start) : feed;
      back = back < start ? next(text, '\r', start) : back;
      int end = Math.min(feed, back);
      if (end == text.length()) {
        break;
      }
      if (feed == start && unfinished.isEmpty() && lastBreak.equals("\r")) {
        lastBreak = "\r\n";
      } else {
        endLine(text.substring(start, end));
        lastBreak = end == back ? "\r" : "\n";
      }
      start = end + 1;
    }
    if (count >= 0) {
      unfinished.append(buffer, start, Math.min(count - start, LONGEST + 1 - unfinished.length()));
    } else if (!unfinished.isEmpty()) {
      endLine("");
    }
    return count >= 0 || !ahead.isEmpty();
  }

  private static int next(String text, char mark, int from) {
    int at = text.indexOf(mark, from);
    return at < 0 ? text.length() : at;
  }

  private void endLine(String end) {
    String text = unfinished.isEmpty() ? end : unfinished + end;
    unfinished.setLength(0);
    // Files that were joined end to end have a byte-order mark at each seam.
    ahead.add(new Line(lastBreak, text.startsWith("\ufeff") ? text.substring(1) : text));
  }

  private boolean hasBadBytes() {
    return text().indexOf(TextBytes.NOT_TEXT) >= 0;
  }

  /** Throws {@link BadRow} if the line is too long, or is not text. */
  public void check() {
    if (text().length() > LONGEST && !hasBadBytes()) {
      throw new BadRow(
          place(),
          String.format(
              "the line has more than %s characters. Check that it is the right file",
              Messages.count(LONGEST)));
    }
    if (text().indexOf(0) >= 0) {
      throw new BadRow(
          place(),
          "the line has a zero byte, so this is no text, and in no known format. For UTF-16, pass "
              + Setting.ENCODING.to("UTF-16LE"));
    }
    if (hasBadBytes()) {
      throw new BadRow(
          place(),
          "the line has bytes that are not text. Mend them, or if the file is not UTF-8, name its"
              + " encoding, as in "
              + Setting.ENCODING.to("windows-1252"));
    }
  }

  /** Keeps the text from the current line on, until {@link #rewind} or {@link #release}. */
  void mark() {
    release();
    marked.add(line);
  }

  /** Makes the marked line the next one. */
  void rewind() {
    number -= marked.size();
    marked.descendingIterator().forEachRemaining(ahead::push);
    release();
  }

  void release() {
    marked.clear();
  }

  /** Whether no more lines should be kept. */
  boolean isMarkFull() {
    return marked.size() >= MOST_MARKED;
  }

  /** From the marked line to the end of the current one. */
  String markedText() {
    String all = marked.stream().map(each -> each.before + each.text).collect(Collectors.joining());
    return all.substring(marked.element().before.length());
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
              ? sample.length() < LONGEST && !isMarkFull()
              : filled < SAMPLE_LINES && sample.length() < SAMPLE_CHARS && isReady())
          && advance());
      rewind();
    }
    String text = sample.toString();
    return () -> new TextLines(path, new StringReader(text), isStream, () -> Double.NaN);
  }

  /** Whether the next line can be had without waiting for a stream's writer. */
  public boolean isReady() {
    return !isStream || !ahead.isEmpty();
  }

  public boolean isStream() {
    return isStream;
  }

  public String text() {
    return line.text;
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
