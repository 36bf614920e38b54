package io.graphflux.files.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;

/** The first bytes of a file, to tell its format by. */
public final class FileStart {
  private static final int LENGTH = 16 << 10;

  private FileStart() {}

  /** One character for each byte, after any gzip. Empty for all but a file that can be read. */
  public static String of(Path file) {
    if (!Files.isRegularFile(file)) {
      return "";
    }
    try {
      String start = read(file, false);
      return start.startsWith("\u001f\u008b") ? read(file, true) : start;
    } catch (IOException e) {
      return "";
    }
  }

  private static String read(Path file, boolean gzipped) throws IOException {
    try (InputStream stored = Files.newInputStream(file);
        InputStream in = gzipped ? new GZIPInputStream(stored) : stored) {
      return new String(in.readNBytes(LENGTH), ISO_8859_1);
    }
  }
}
