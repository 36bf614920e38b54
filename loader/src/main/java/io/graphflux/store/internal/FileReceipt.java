package io.graphflux.store.internal;

import io.graphflux.internal.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.HexFormat;
import java.util.zip.CRC32C;

/**
 * A data file's size and checksum, as the manifest records them. The checksum covers the footer,
 * which has those of the record batches, so every byte is covered.
 *
 * @param headBytes those before the first record batch
 * @param tailBytes those after the last
 * @param crc32c of the head and then the tail, in hex
 */
record FileReceipt(
    @Json.Count long bytes,
    @Json.Count(LARGEST_END) int headBytes,
    @Json.Count(LARGEST_END) int tailBytes,
    String crc32c) {
  private static final int LARGEST_END = 1 << 30;

  /**
   * Checks a file's size, head and tail, and gives the tail.
   *
   * @throws IllegalArgumentException if they are wrong
   */
  ByteBuffer checkedTail(FileChannel file) throws IOException {
    checkSize(file.size(), bytes);
    ByteBuffer tail = IpcFile.read(file, bytes - tailBytes, tailBytes);
    CRC32C found = new CRC32C();
    found.update(IpcFile.read(file, 0, headBytes));
    found.update(tail.duplicate());
    if ((int) found.getValue() != HexFormat.fromHexDigits(crc32c)) {
      throw new IllegalArgumentException("its checksum is wrong in its schema or footer");
    }
    return tail;
  }

  static void checkSize(long found, long expected) {
    if (found != expected) {
      throw new IllegalArgumentException(
          (found < expected ? "it is cut short" : "it is too long")
              + ", with "
              + found
              + " bytes and not "
              + expected);
    }
  }
}
