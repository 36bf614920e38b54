package io.graphflux.files.internal.events;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.commons.io.IOUtils;

/** The size and CRC-32C of the bytes that a file starts with. */
record Fingerprint(long size, long checksum) {
  /** What one pass over a file found: all of it, and the starts that were asked for. */
  record Pass(Fingerprint whole, Set<Fingerprint> starts) {}

  /** Reads the bytes to their end, and closes them. */
  static Pass take(InputStream bytes, Collection<Fingerprint> sought) throws IOException {
    Set<Fingerprint> starts = new HashSet<>();
    CRC32C checksum = new CRC32C();
    long size = 0;
    try (InputStream in = new CheckedInputStream(bytes, checksum)) {
      for (long next : sought.stream().mapToLong(Fingerprint::size).sorted().toArray()) {
        size += IOUtils.skip(in, next - size);
        starts.add(new Fingerprint(size, checksum.getValue()));
      }
      size += in.transferTo(OutputStream.nullOutputStream());
    }
    return new Pass(new Fingerprint(size, checksum.getValue()), starts);
  }

  /** Only the bytes that this stands for. Reading them fails if the file no longer has them. */
  InputStream within(InputStream file) {
    CheckedInputStream in = new CheckedInputStream(file, new CRC32C());
    return new InputStream() {
      private long left = size;

      @Override
      public int read(byte[] to, int at, int room) throws IOException {
        if (left == 0) {
          return -1;
        }
        int count = in.read(to, at, (int) Math.min(room, left));
        left -= Math.max(0, count);
        if (count < 0 || (left == 0 && in.getChecksum().getValue() != checksum)) {
          throw new IOException("it was cut or rewritten while it was being fed");
        }
        return count;
      }

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }

      /** A gzip reader asks this to learn whether another member follows. */
      @Override
      public int available() {
        return left == 0 ? 0 : 1;
      }

      @Override
      public void close() throws IOException {
        in.close();
      }
    };
  }
}
