package io.graphflux.files.internal;

import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;

/** Writes a file of little-endian numbers from start to end. */
public final class BinaryOutput {
  private final Path file;
  private final FileChannel channel;
  private final ByteBuffer buffer = ByteBuffer.allocate(256 << 10).order(ByteOrder.LITTLE_ENDIAN);
  private long flushed;

  private BinaryOutput(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  /** Creates or replaces a file with what {@code content} puts. */
  public static void write(Path file, Consumer<BinaryOutput> content) {
    try (FileChannel channel =
        FileChannel.open(
            file,
            StandardOpenOption.CREATE,
            StandardOpenOption.TRUNCATE_EXISTING,
            StandardOpenOption.WRITE)) {
      BinaryOutput out = new BinaryOutput(file, channel);
      content.accept(out);
      out.flush();
    } catch (IOException e) {
      throw Messages.cannot("write", file, e);
    }
  }

  public long position() {
    return flushed + buffer.position();
  }

  public BinaryOutput putByte(int value) {
    room(Byte.BYTES).put((byte) value);
    return this;
  }

  public BinaryOutput putShort(int value) {
    room(Short.BYTES).putShort((short) value);
    return this;
  }

  public BinaryOutput putInt(int value) {
    room(Integer.BYTES).putInt(value);
    return this;
  }

  public BinaryOutput putLong(long value) {
    room(Long.BYTES).putLong(value);
    return this;
  }

  public BinaryOutput put(byte[] bytes) {
    put(ByteBuffer.wrap(bytes));
    return this;
  }

  /** The caller pins the rows' lifetime. */
  public void put(Rows rows) {
    for (int chunk = 0; chunk < rows.chunkCount(); chunk++) {
      if (rows.chunk(chunk).size() > 0) {
        put(rows.chunk(chunk).buffer());
      }
    }
  }

  private void put(ByteBuffer bytes) {
    for (int done = 0, n; done < bytes.limit(); done += n) {
      n = Math.min(room(1).remaining(), bytes.limit() - done);
      buffer.put(bytes.slice(done, n));
    }
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      flush();
    }
    return buffer;
  }

  private void flush() {
    buffer.flip();
    try {
      while (buffer.hasRemaining()) {
        flushed += channel.write(buffer);
      }
    } catch (IOException e) {
      throw Messages.cannot("write", file, e);
    }
    buffer.clear();
  }
}
