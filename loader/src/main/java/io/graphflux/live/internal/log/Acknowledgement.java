package io.graphflux.live.internal.log;

import io.graphflux.internal.Crc32c;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The file that holds a log's last acknowledged commit. It tells lost commits, which are an error,
 * from a partly written last one, which is cut off.
 *
 * <pre>
 * | commit: int64 | its CRC-32C
 * </pre>
 *
 * It is written after the commit's sync and has none of its own. So it is never ahead of the log,
 * and lags only after a power cut, by what the system had not yet written back.
 */
public final class Acknowledgement implements AutoCloseable {
  public static final String NAME = "acknowledged";

  private static final int BYTES = Long.BYTES + Integer.BYTES;

  /** A read that meets a write may get some bytes of each value. */
  private static final int MOST_READS = 20;

  private final RandomAccessFile file;

  /** For the writer. The file exists. */
  Acknowledgement(Log log) throws IOException {
    file = new RandomAccessFile(log.folder().resolve(NAME).toFile(), "rw");
  }

  /** Empty if the log has no such file, as one of format 1 does not. */
  public static OptionalLong read(Log log) throws IOException {
    Path path = log.folder().resolve(NAME);
    if (!Files.exists(path)) {
      return OptionalLong.empty();
    }
    for (int read = 0; read < MOST_READS; read++) {
      try (InputStream in = new FileInputStream(path.toFile())) {
        byte[] bytes = in.readNBytes(BYTES + 1);
        long commit = LogFormat.numbers(Arrays.copyOf(bytes, BYTES)).getLong();
        if (Arrays.equals(bytes, bytesOf(commit))) {
          return OptionalLong.of(commit);
        }
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }
    throw Log.damaged(path, "its checksum is wrong");
  }

  static byte[] bytesOf(long commit) {
    byte[] bytes = new byte[BYTES];
    LogFormat.numbers(bytes).putLong(commit).putInt(Crc32c.of(bytes, 0, Long.BYTES));
    return bytes;
  }

  void write(long commit) throws IOException {
    file.seek(0);
    file.write(bytesOf(commit));
  }

  @Override
  public void close() throws IOException {
    try (file) {
      file.getFD().sync();
    }
  }
}
