package io.graphflux.files.internal.events;

import java.io.IOException;
import java.io.InputStream;

/** Counts the lines of the bytes that are read through it. */
final class LineCount extends InputStream {
  private final InputStream in;
  private long breaks;
  private boolean isInLine;

  LineCount(InputStream in) {
    this.in = in;
  }

  long lines() {
    return breaks + (isInLine ? 1 : 0);
  }

  @Override
  public int read(byte[] to, int at, int room) throws IOException {
    int count = in.read(to, at, room);
    int found = 0;
    for (int i = at; i < at + count; i++) {
      // Without a branch, this is 1 for a line feed and else 0.
      found += (((to[i] & 0xff) ^ '\n') - 1) >>> 31;
    }
    breaks += found;
    isInLine = count > 0 ? to[at + count - 1] != '\n' : isInLine;
    return count;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
