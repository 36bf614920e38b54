package io.graphflux.files.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.files.internal.ImportOptions;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** Opens a file as characters: unzipped if it is gzipped, and in one encoding. */
public final class TextBytes {
  /** Stands for bytes that the encoding has no character for. Unicode keeps it out of text. */
  static final char NOT_TEXT = '\uffff';

  static final int BUFFER = 64 << 10;

  private TextBytes() {}

  /**
   * A file's text, for a parser. Bytes that are not text are a {@link CharacterCodingException}.
   */
  public static Reader strict(Path file, ImportOptions options) throws IOException {
    return read(open(file), options.encoding, CodingErrorAction.REPORT);
  }

  static InputStream open(Path file) throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new IOException("it is a folder or a pipe, and a text table must be a file");
    }
    return Files.newInputStream(file);
  }

  /** A byte-order mark comes before the encoding. */
  static Reader read(InputStream file, @Nullable Charset encoding, CodingErrorAction onBadBytes)
      throws IOException {
    try {
      InputStream bytes = new BufferedInputStream(file, BUFFER);
      bytes.mark(2);
      boolean gzipped = (bytes.read() | bytes.read() << Byte.SIZE) == GZIPInputStream.GZIP_MAGIC;
      bytes.reset();
      BOMInputStream text =
          BOMInputStream.builder()
              .setInputStream(gzipped ? new GZIPInputStream(bytes, BUFFER) : bytes)
              .setByteOrderMarks(
                  ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
              .get();
      return decode(
          text, text.hasBOM() ? Charset.forName(text.getBOMCharsetName()) : encoding, onBadBytes);
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  static Reader decode(
      InputStream bytes, @Nullable Charset encoding, CodingErrorAction onBadBytes) {
    return new InputStreamReader(
        bytes,
        Objects.requireNonNullElse(encoding, UTF_8)
            .newDecoder()
            .replaceWith(String.valueOf(NOT_TEXT))
            .onMalformedInput(onBadBytes)
            .onUnmappableCharacter(onBadBytes));
  }
}
