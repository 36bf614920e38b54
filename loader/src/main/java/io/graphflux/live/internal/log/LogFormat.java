package io.graphflux.live.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.internal.ByteWriter;
import io.graphflux.internal.Crc32c;
import io.graphflux.internal.Messages;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Optional;

/**
 * The bytes of a log's files. A header of format 1 has no checksum.
 *
 * <pre>
 * file:   | "GFLUXLOG" | format version: int32 | CRC-32C of those and its first commit | records
 * record: | length: int32 | CRC-32C of the length | CRC-32C of the commit | commit
 * </pre>
 */
public final class LogFormat {
  public static final int FIRST_VERSION = 1;
  static final int VERSION = 2;
  public static final int RECORD_HEAD = 12;
  static final int FILE_HEAD = 16;
  public static final int LARGEST_COMMIT = 256 << 20;

  private static final byte[] MAGIC = "GFLUXLOG".getBytes(UTF_8);

  private LogFormat() {}

  static int fileHeadLength(int version) {
    return version == FIRST_VERSION ? FILE_HEAD - Integer.BYTES : FILE_HEAD;
  }

  static byte[] fileHead(int version, long segment) {
    byte[] bytes = new byte[MAGIC.length + Integer.BYTES + Long.BYTES];
    numbers(bytes).put(MAGIC).putInt(version).putLong(segment);
    numbers(bytes).putInt(FILE_HEAD - Integer.BYTES, Crc32c.of(bytes, 0, bytes.length));
    return Arrays.copyOf(bytes, fileHeadLength(version));
  }

  /** The format version of a file that starts with these bytes, or -1 if they are no header. */
  static int versionOf(byte[] start, long segment) {
    if (start.length < fileHeadLength(FIRST_VERSION)) {
      return -1;
    }
    int version = numbers(start).getInt(MAGIC.length);
    byte[] head = fileHead(version, segment);
    return start.length >= head.length && Arrays.equals(head, Arrays.copyOf(start, head.length))
        ? version
        : -1;
  }

  static byte[] head(byte[] commit) {
    byte[] head = new byte[RECORD_HEAD];
    numbers(head)
        .putInt(commit.length)
        .putInt(Crc32c.of(head, 0, Integer.BYTES))
        .putInt(Crc32c.of(commit, 0, commit.length));
    return head;
  }

  /** The length of the commit whose head lies here, or -1 if none does. */
  static int lengthAt(byte[] bytes, int at) {
    int length = numbers(bytes).getInt(at);
    boolean sound =
        length > 0
            && length <= LARGEST_COMMIT
            && numbers(bytes).getInt(at + Integer.BYTES) == Crc32c.of(bytes, at, Integer.BYTES);
    return sound ? length : -1;
  }

  public static byte[] recordOf(byte[] commit) {
    return ByteBuffer.allocate(RECORD_HEAD + commit.length).put(head(commit)).put(commit).array();
  }

  /** The commit in a record, unless a checksum is wrong. */
  public static Optional<byte[]> commitOf(byte[] record) {
    return Optional.of(record)
        .filter(bytes -> bytes.length > RECORD_HEAD)
        .map(bytes -> Arrays.copyOfRange(bytes, RECORD_HEAD, bytes.length))
        .filter(commit -> Arrays.equals(head(commit), Arrays.copyOf(record, RECORD_HEAD)));
  }

  static ByteBuffer numbers(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** A writer for a commit's record, or for a part of one. */
  public static ByteWriter newRecord() {
    return new ByteWriter(
        LARGEST_COMMIT,
        () ->
            new IllegalArgumentException(
                "A commit takes at most "
                    + Messages.bytes(LARGEST_COMMIT)
                    + ". Commit fewer events at once."));
  }
}
