package io.graphflux.live.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Writes little-endian records, and reads them with every count checked against what is left. */
final class Bytes {
  private ByteBuffer buffer = ByteBuffer.allocate(1 << 10).order(ByteOrder.LITTLE_ENDIAN);

  Bytes putInt(int value) {
    room(Integer.BYTES).putInt(value);
    return this;
  }

  Bytes putLong(long value) {
    room(Long.BYTES).putLong(value);
    return this;
  }

  void put(byte[] bytes, int from, int length) {
    room(length).put(bytes, from, length);
  }

  Bytes putBytes(byte[] bytes) {
    putInt(bytes.length).put(bytes, 0, bytes.length);
    return this;
  }

  Bytes putText(String text) {
    return putBytes(text.getBytes(UTF_8));
  }

  Bytes putInts(IntList values) {
    putInt(values.size())
        .room((long) values.size() * Integer.BYTES)
        .asIntBuffer()
        .put(values.array(), 0, values.size());
    buffer.position(buffer.position() + values.size() * Integer.BYTES);
    return this;
  }

  Bytes putLongs(LongList values) {
    putInt(values.size());
    IntStream.range(0, values.size()).forEach(i -> putLong(values.get(i)));
    return this;
  }

  byte[] toArray() {
    return Arrays.copyOf(buffer.array(), buffer.position());
  }

  private ByteBuffer room(long more) {
    if (more > buffer.remaining()) {
      long needed = buffer.position() + more;
      if (needed > History.LARGEST_RECORD) {
        throw new IllegalArgumentException(
            "A commit takes at most "
                + Messages.bytes(History.LARGEST_RECORD)
                + ". Commit fewer events at once.");
      }
      int capacity = (int) Math.min(2 * needed, History.LARGEST_RECORD);
      buffer = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(buffer.flip());
    }
    return buffer;
  }

  /** Reads a record, and turns one that ends too soon into an {@link IllegalArgumentException}. */
  static <T> T read(byte[] record, Function<ByteBuffer, T> reader) {
    try {
      return reader.apply(ByteBuffer.wrap(record).order(ByteOrder.LITTLE_ENDIAN));
    } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("it ends too soon", e);
    }
  }

  /** A number of things that follow, of at least so many bytes each. */
  static int count(ByteBuffer in, int bytesEach) {
    int count = in.getInt();
    if (count < 0 || (long) count * bytesEach > in.remaining()) {
      throw new IllegalArgumentException("it ends too soon");
    }
    return count;
  }

  static byte[] bytes(ByteBuffer in) {
    byte[] bytes = new byte[count(in, 1)];
    in.get(bytes);
    return bytes;
  }

  static String text(ByteBuffer in) {
    return new String(bytes(in), UTF_8);
  }

  static IntList ints(ByteBuffer in) {
    int[] values = new int[count(in, Integer.BYTES)];
    in.asIntBuffer().get(values);
    in.position(in.position() + values.length * Integer.BYTES);
    return new IntList(values);
  }

  static long[] longs(ByteBuffer in) {
    long[] values = new long[count(in, Long.BYTES)];
    Arrays.setAll(values, i -> in.getLong());
    return values;
  }
}
