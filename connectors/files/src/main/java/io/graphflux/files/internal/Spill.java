package io.graphflux.files.internal;

import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/** An append-only buffer of values, which spills to a scratch file when it grows large. */
public final class Spill {
  private static final int FIRST_BUFFER = 1 << 10;
  private static final int LARGEST_BUFFER = 256 << 10;

  private final Scratch scratch;
  private ByteBuffer buffer = ByteBuffer.allocate(FIRST_BUFFER).order(ByteOrder.LITTLE_ENDIAN);
  private @Nullable FileChannel file;
  private long written;

  public Spill(Scratch scratch) {
    this.scratch = scratch;
  }

  public void addInt(int value) {
    room(Integer.BYTES).putInt(value);
  }

  public void addLong(long value) {
    room(Long.BYTES).putLong(value);
  }

  public void addFloat(float value) {
    room(Float.BYTES).putFloat(value);
  }

  /** Adds the low bytes of a value. */
  public void add(long bits, int bytes) {
    ByteBuffer target = room(Long.BYTES);
    target.putLong(target.position(), bits).position(target.position() + bytes);
  }

  public void addBytes(byte[] bytes) {
    for (int done = 0, n; done < bytes.length; done += n) {
      n = Math.min(room(1).remaining(), bytes.length - done);
      buffer.put(bytes, done, n);
    }
  }

  public long byteSize() {
    return written + buffer.position();
  }

  /** Ends the writing, and gives all that was written as rows of this width. */
  public Rows finish(int width) {
    long count = byteSize() / width;
    if (file == null) {
      Rows rows = Rows.allocate(Space.COLLECTED, count, width);
      rows.chunk(0).buffer().put(buffer.flip());
      return rows;
    }
    try {
      return scratch.arena().mapRows(flush(), 0, count, width);
    } catch (IOException e) {
      throw scratch.failure(e);
    }
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      makeRoom();
    }
    return buffer;
  }

  private void makeRoom() {
    if (buffer.capacity() < LARGEST_BUFFER) {
      buffer =
          ByteBuffer.allocate(2 * buffer.capacity())
              .order(ByteOrder.LITTLE_ENDIAN)
              .put(buffer.flip());
      return;
    }
    try {
      flush();
    } catch (IOException e) {
      throw scratch.failure(e);
    }
  }

  private FileChannel flush() throws IOException {
    if (file == null) {
      file = scratch.newFile();
    }
    buffer.flip();
    while (buffer.hasRemaining()) {
      written += file.write(buffer);
    }
    buffer.clear();
    return file;
  }
}
