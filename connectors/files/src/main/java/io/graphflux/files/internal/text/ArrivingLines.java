package io.graphflux.files.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.files.internal.ImportOptions;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The lines of a file or a stream, each as soon as it ends. Bytes that are not text become U+FFFD,
 * so that they spoil only their own line.
 */
public final class ArrivingLines implements AutoCloseable {
  private static final int BUFFER = 64 << 10;
  private static final int SAMPLE_LINES = 100;

  private final Path name;
  private final Reader reader;
  private final boolean isStream;
  private final char[] buffer = new char[BUFFER];
  private final Deque<Line> putBack = new ArrayDeque<>();
  private int position;
  private int limit;
  private int lastBreak = -1;
  private boolean afterReturn;
  private long number;

  /** A line without its end. It supplies its own text, which spares each event an object. */
  public record Line(long number, String text) implements Supplier<String> {
    @Override
    public String get() {
      return text;
    }

    /** Why it can be no event in any format, or null. */
    public @Nullable String flaw() {
      if (text.length() > Row.LONGEST) {
        return "The line has more than " + Messages.count(Row.LONGEST) + " characters.";
      }
      return text.indexOf('\ufffd') >= 0 || text.indexOf('\0') >= 0
          ? Setting.spell(
              "The line has bytes that are not text. Mend it, or name its "
                  + Setting.ENCODING
                  + ".")
          : null;
    }
  }

  private ArrivingLines(Path name, Reader reader, boolean isStream) {
    this.name = name;
    this.reader = reader;
    this.isStream = isStream;
  }

  public static ArrivingLines of(Path path, ImportOptions options) {
    Charset encoding =
        Objects.requireNonNullElseGet(
            options.encoding,
            () ->
                TextLines.first(path).startsWith("{")
                    ? UTF_8
                    : TextFile.detect(path, options.notices));
    TextFile file = new TextFile(path, encoding);
    try {
      return new ArrivingLines(path, file.open(CodingErrorAction.REPLACE), false);
    } catch (IOException e) {
      throw file.failure(e);
    }
  }

  /** The stream is never closed, as that would wait for a read under way. */
  public static ArrivingLines of(Path name, InputStream stream, ImportOptions options) {
    return new ArrivingLines(
        name,
        new InputStreamReader(stream, Objects.requireNonNullElse(options.encoding, UTF_8)),
        true);
  }

  public Path name() {
    return name;
  }

  boolean isStream() {
    return isStream;
  }

  /** Whether {@link #next} would not wait for a stream's writer. */
  public boolean isReady() {
    skipFeedAfterReturn();
    return !isStream || position <= lastBreak || !putBack.isEmpty();
  }

  /** The first lines, which stay to be read. A stream is waited for only until one has content. */
  public List<Line> peek() {
    List<Line> lines = new ArrayList<>();
    int filled = 0;
    long length = 0;
    while (filled == 0 || (filled < SAMPLE_LINES && length < BUFFER && isReady())) {
      Line line = next();
      if (line == null) {
        break;
      }
      lines.add(line);
      if (!line.text().matches("(?s)\\s*([#%].*)?|(?i)sep=.") || lines.size() > BUFFER) {
        filled++;
        length += line.text().length();
      }
    }
    putBack(lines);
    return lines;
  }

  void putBack(List<Line> lines) {
    for (int i = lines.size() - 1; i >= 0; i--) {
      putBack.addFirst(lines.get(i));
    }
  }

  /** The next line, or null after the last. One that is too long is cut just past the limit. */
  public @Nullable Line next() {
    if (!putBack.isEmpty()) {
      return putBack.removeFirst();
    }
    StringBuilder begun = null;
    while (fill()) {
      int start = position;
      while (position < limit && !isBreak(buffer[position])) {
        position++;
      }
      int length = position - start;
      boolean ends = position < limit;
      afterReturn = ends && buffer[position++] == '\r';
      if (ends && begun == null) {
        return line(new String(buffer, start, length));
      }
      begun = begun == null ? new StringBuilder() : begun;
      begun.append(buffer, start, Math.min(length, Row.LONGEST + 1 - begun.length()));
      if (ends) {
        break;
      }
    }
    return begun == null ? null : line(begun.toString());
  }

  /** Files that were joined end to end have a byte-order mark at each seam. */
  private Line line(String text) {
    return new Line(++number, text.startsWith("\ufeff") ? text.substring(1) : text);
  }

  private static boolean isBreak(char c) {
    return c == '\n' || c == '\r';
  }

  private void skipFeedAfterReturn() {
    if (afterReturn && position < limit) {
      afterReturn = false;
      position += buffer[position] == '\n' ? 1 : 0;
    }
  }

  private boolean fill() {
    skipFeedAfterReturn();
    while (position == limit) {
      try {
        limit = reader.read(buffer);
      } catch (IOException e) {
        throw Messages.cannot("read", name, e);
      }
      position = 0;
      lastBreak = limit - 1;
      while (lastBreak >= 0 && !isBreak(buffer[lastBreak])) {
        lastBreak--;
      }
      skipFeedAfterReturn();
    }
    return position < limit;
  }

  @Override
  public void close() {
    try {
      if (!isStream) {
        reader.close();
      }
    } catch (IOException e) {
      throw Messages.cannot("read", name, e);
    }
  }
}
