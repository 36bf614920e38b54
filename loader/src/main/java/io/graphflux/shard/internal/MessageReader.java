package io.graphflux.shard.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads what a {@link Message} holds. A count is checked against the bytes that are left before
 * anything is allocated.
 */
final class MessageReader {
  private final ByteBuffer bytes;

  MessageReader(ByteBuffer bytes) {
    this.bytes = bytes.order(ByteOrder.LITTLE_ENDIAN);
  }

  int getInt() {
    return bytes.getInt();
  }

  long getLong() {
    return bytes.getLong();
  }

  boolean flag() {
    return getInt() != 0;
  }

  int[] ints() {
    int[] values = new int[count(Integer.BYTES)];
    bytes.asIntBuffer().get(values);
    bytes.position(bytes.position() + values.length * Integer.BYTES);
    return values;
  }

  long[] longs() {
    long[] values = new long[count(Long.BYTES)];
    bytes.asLongBuffer().get(values);
    bytes.position(bytes.position() + values.length * Long.BYTES);
    return values;
  }

  String text() {
    byte[] utf8 = new byte[count(1)];
    bytes.get(utf8);
    return new String(utf8, UTF_8);
  }

  <T> @Nullable T optional(Supplier<T> read) {
    return flag() ? read.get() : null;
  }

  <T> List<T> list(Supplier<T> read) {
    List<T> values = new ArrayList<>();
    for (int left = count(Integer.BYTES); left > 0; left--) {
      values.add(read.get());
    }
    return values;
  }

  private int count(int bytesEach) {
    return Objects.checkIndex(getInt(), bytes.remaining() / bytesEach + 1);
  }
}
