package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** A file as characters: unzipped if it is gzipped, and decoded strictly. */
record TextFile(Path path, Charset encoding) {
  private static final int BUFFER = 64 << 10;

  Reader open() throws IOException {
    if (Files.exists(path) && !Files.isRegularFile(path)) {
      throw new IOException("it is a folder or a pipe, and a table must be a file");
    }
    InputStream in = new BufferedInputStream(Files.newInputStream(path), BUFFER);
    try {
      in.mark(2);
      boolean gzipped = (in.read() | in.read() << Byte.SIZE) == GZIPInputStream.GZIP_MAGIC;
      in.reset();
      BOMInputStream text =
          BOMInputStream.builder()
              .setInputStream(gzipped ? new GZIPInputStream(in, BUFFER) : in)
              .setByteOrderMarks(
                  ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
              .get();
      return new InputStreamReader(
          text,
          (text.hasBOM() ? Charset.forName(text.getBOMCharsetName()) : encoding).newDecoder());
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
            + " is not "
            + encoding
            + " text. If it is a text table, name its encoding, as in --encoding windows-1252.");
  }
}
