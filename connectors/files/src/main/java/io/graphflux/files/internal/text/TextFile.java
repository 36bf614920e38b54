package io.graphflux.files.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** A file as characters: unzipped if it is gzipped, and decoded strictly. */
final class TextFile {
  private static final int BUFFER = 64 << 10;
  private static final Charset WINDOWS = Charset.forName("windows-1252");

  private final Path path;
  private final Charset encoding;
  private boolean quotes = true;
  private @Nullable BoundedInputStream counted;
  private long size;
  private @Nullable String given;

  TextFile(Path path, Charset encoding) {
    this.path = path;
    this.encoding = encoding;
  }

  static TextFile of(Path path, ImportJob job) {
    return new TextFile(path, job.encodingOf(path, file -> detect(file, job::notice)));
  }

  /** Text that was already read from a file or a stream of that name. */
  static TextFile of(Path name, String text, boolean quotes) {
    TextFile file = new TextFile(name, UTF_8);
    file.given = text;
    file.quotes = quotes;
    return file;
  }

  /** The encoding of a file that has no byte-order mark. It takes a pass over all of it. */
  static Charset detect(Path path, Consumer<String> notices) {
    TextFile file = new TextFile(path, UTF_8);
    try (InputStream bytes = file.openBytes()) {
      byte[] start = bytes.readNBytes(2);
      if (start.length == 2 && (start[0] == 0) != (start[1] == 0)) {
        return start[0] == 0 ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_16LE;
      }
      try (Reader text = file.open()) {
        text.transferTo(Writer.nullWriter());
      }
      return UTF_8;
    } catch (CharacterCodingException e) {
      notices.accept(
          Setting.spell(
              path
                  + " is not UTF-8, and is read as windows-1252. If it is neither, pass "
                  + Setting.ENCODING
                  + "."));
      return WINDOWS;
    } catch (IOException e) {
      throw file.failure(e);
    }
  }

  /** Has quotes read as any other character. */
  void ignoreQuotes() {
    quotes = false;
  }

  boolean hasQuotes() {
    return quotes;
  }

  Path path() {
    return path;
  }

  /** How much of the file the latest reader has taken. */
  double shareRead() {
    return counted == null ? 0 : (double) counted.getCount() / Math.max(1, size);
  }

  Reader open() throws IOException {
    return given == null ? open(CodingErrorAction.REPORT) : new StringReader(given);
  }

  Reader open(CodingErrorAction onBadBytes) throws IOException {
    InputStream bytes = openBytes();
    try {
      BOMInputStream text =
          BOMInputStream.builder()
              .setInputStream(bytes)
              .setByteOrderMarks(
                  ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
              .get();
      return new InputStreamReader(
          text,
          (text.hasBOM() ? Charset.forName(text.getBOMCharsetName()) : encoding)
              .newDecoder()
              .onMalformedInput(onBadBytes)
              .onUnmappableCharacter(onBadBytes));
    } catch (IOException e) {
      bytes.close();
      throw e;
    }
  }

  private InputStream openBytes() throws IOException {
    if (Files.exists(path) && !Files.isRegularFile(path)) {
      throw new IOException("it is a folder or a pipe, and a text table must be a file");
    }
    size = Files.size(path);
    counted = BoundedInputStream.builder().setInputStream(Files.newInputStream(path)).get();
    InputStream in = new BufferedInputStream(counted, BUFFER);
    try {
      in.mark(2);
      boolean gzipped = (in.read() | in.read() << Byte.SIZE) == GZIPInputStream.GZIP_MAGIC;
      in.reset();
      return gzipped ? new GZIPInputStream(in, BUFFER) : in;
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  GraphFluxException failure(IOException cause) {
    return cause instanceof CharacterCodingException
        ? wrongEncoding()
        : Messages.cannot("read", path, cause);
  }

  GraphFluxException wrongEncoding() {
    return new GraphFluxException(
        path
            + " is in no known format, and is not "
            + encoding
            + " text. Unpack an archive, give the folder of a single array, or name a text table's "
            + Setting.ENCODING
            + ".");
  }
}
