package io.graphflux.files.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** Opens a file as characters: unzipped if it is gzipped, and in one encoding. */
public final class TextBytes {
  /** Stands for bytes that the encoding has no character for. Unicode keeps it out of text. */
  static final char NOT_TEXT = '\uffff';

  static final int BUFFER = 64 << 10;

  private TextBytes() {}

  /**
   * A file's text, for a parser of its own. It is first read once, to name any line that is not
   * text.
   */
  public static Reader strict(Path file, @Nullable Charset encoding) throws IOException {
    TextLines.checkEncoding(file, encoding);
    return read(open(file), encoding);
  }

  /**
   * A file's start, with a character for each byte, to tell its format by. Empty if it cannot be
   * read.
   */
  public static String start(Path file) {
    try (Reader text = read(open(file), StandardCharsets.ISO_8859_1)) {
      char[] start = new char[BUFFER];
      return new String(start, 0, IOUtils.read(text, start));
    } catch (IOException e) {
      return "";
    }
  }

  public static String firstLine(Path file) {
    return start(file).lines().findFirst().orElse("");
  }

  public static InputStream open(Path file) throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new IOException("it is a folder or a pipe, and a text table must be a file");
    }
    return Files.newInputStream(file);
  }

  public static boolean isGzipped(Path file) throws IOException {
    try (InputStream bytes = unzipped(open(file))) {
      return bytes instanceof GZIPInputStream;
    }
  }

  /** Takes over a file's bytes, and unzips them if they are gzipped. */
  public static InputStream unzipped(InputStream file) throws IOException {
    try {
      InputStream bytes = new BufferedInputStream(file, BUFFER);
      bytes.mark(2);
      boolean gzipped = (bytes.read() | bytes.read() << Byte.SIZE) == GZIPInputStream.GZIP_MAGIC;
      bytes.reset();
      return gzipped ? new GZIPInputStream(bytes, BUFFER) : bytes;
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /** A byte-order mark comes before the encoding. */
  static Reader read(InputStream file, @Nullable Charset encoding) throws IOException {
    try {
      BOMInputStream text =
          BOMInputStream.builder()
              .setInputStream(unzipped(file))
              .setByteOrderMarks(
                  ByteOrderMark.UTF_8,
                  ByteOrderMark.UTF_16LE,
                  ByteOrderMark.UTF_16BE,
                  ByteOrderMark.UTF_32LE,
                  ByteOrderMark.UTF_32BE)
              .get();
      return decode(text, text.hasBOM() ? Charset.forName(text.getBOMCharsetName()) : encoding);
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  static Reader decode(InputStream bytes, @Nullable Charset encoding) {
    return new InputStreamReader(
        bytes,
        Objects.requireNonNullElse(encoding, UTF_8)
            .newDecoder()
            .replaceWith(String.valueOf(NOT_TEXT))
            .onMalformedInput(CodingErrorAction.REPLACE)
            .onUnmappableCharacter(CodingErrorAction.REPLACE));
  }
}
