package io.graphflux.files.internal.text;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyReader;

/** A text file line by line, for formats that are not tables with quotes and headers. */
public final class TextLines implements AutoCloseable {
  private static final int PEEK = 64 << 10;

  private final TextFile file;
  private final Reader reader;
  private final char[] buffer = new char[PEEK];
  private int position;
  private int limit;
  private char[] line = new char[256];
  private int length;
  private long number;

  public TextLines(Path path, ImportJob job) {
    file = TextFile.of(path, job);
    try {
      reader = file.open();
    } catch (IOException e) {
      throw file.failure(e);
    }
  }

  /** The start of a file's first line, to tell its format by. Empty if it cannot be read. */
  public static String first(Path path) {
    try (Reader text = new TextFile(path, StandardCharsets.ISO_8859_1).open()) {
      char[] start = new char[PEEK];
      int count = IOUtils.read(text, start);
      return new String(start, 0, count).lines().findFirst().orElse("");
    } catch (IOException e) {
      return "";
    }
  }

  /**
   * A file's characters, for a format that has a parser of its own. A failure to read or decode
   * them is a {@link GraphFluxException}.
   */
  public static Reader reader(Path path, ImportJob job) {
    TextFile file = TextFile.of(path, job);
    try {
      return new ProxyReader(file.open()) {
        @Override
        protected void handleIOException(IOException e) {
          throw file.failure(e);
        }
      };
    } catch (IOException e) {
      throw file.failure(e);
    }
  }

  /** Moves to the next line, and says whether there is one. */
  public boolean next() {
    length = 0;
    if (!fill()) {
      return false;
    }
    number++;
    while (fill() && buffer[position++] != '\n') {
      if (length == line.length) {
        grow();
      }
      line[length++] = buffer[position - 1];
    }
    return true;
  }

  private boolean fill() {
    if (position == limit) {
      try {
        limit = Math.max(0, reader.read(buffer));
      } catch (IOException e) {
        throw file.failure(e);
      }
      position = 0;
    }
    return position < limit;
  }

  private void grow() {
    if (length >= Row.LONGEST) {
      throw new GraphFluxException(
          place()
              + ": it has more than "
              + Messages.count(Row.LONGEST)
              + " characters. Check that it is the right file.");
    }
    line = Arrays.copyOf(line, 2 * length);
  }

  /** The line's characters, with a carriage return if it ends in one. Valid until the next. */
  public char[] chars() {
    return line;
  }

  public int length() {
    return length;
  }

  public String text() {
    return new String(line, 0, length).strip();
  }

  public String place() {
    return file.path() + ", line " + number;
  }

  public double shareRead() {
    return file.shareRead();
  }

  @Override
  public void close() {
    try {
      reader.close();
    } catch (IOException e) {
      throw file.failure(e);
    }
  }
}
