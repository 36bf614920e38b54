package io.graphflux.internal;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** The CRC-32C of one array or buffer, as store files and logs use it. */
public final class Crc32c {
  private Crc32c() {}

  public static int of(byte[] bytes, int from, int length) {
    return of(ByteBuffer.wrap(bytes, from, length));
  }

  /** Reads the buffer to its limit. */
  public static int of(ByteBuffer bytes) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes);
    return (int) checksum.getValue();
  }
}
