package io.graphflux.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads what a {@link ByteWriter} wrote. A count is checked against the bytes that are left before
 * anything is allocated.
 */
public final class ByteReader {
  private final ByteBuffer bytes;

  public ByteReader(ByteBuffer bytes) {
    this.bytes = bytes.order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Reads a record, and turns one that ends too soon into an {@link IllegalArgumentException}. */
  public static <T> T read(byte[] record, Function<ByteReader, T> reader) {
    try {
      return reader.apply(new ByteReader(ByteBuffer.wrap(record)));
    } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("it ends too soon", e);
    }
  }

  public boolean hasRemaining() {
    return bytes.hasRemaining();
  }

  public byte getByte() {
    return bytes.get();
  }

  public int getInt() {
    return bytes.getInt();
  }

  public long getLong() {
    return bytes.getLong();
  }

  public boolean flag() {
    return getInt() != 0;
  }

  public int[] ints() {
    int[] values = new int[count(Integer.BYTES)];
    bytes.asIntBuffer().get(values);
    bytes.position(bytes.position() + values.length * Integer.BYTES);
    return values;
  }

  public long[] longs() {
    long[] values = new long[count(Long.BYTES)];
    bytes.asLongBuffer().get(values);
    bytes.position(bytes.position() + values.length * Long.BYTES);
    return values;
  }

  /** Bytes that have no count before them. */
  public void get(byte[] into, int at, int length) {
    bytes.get(into, at, length);
  }

  public byte[] bytes() {
    byte[] values = new byte[count(1)];
    bytes.get(values);
    return values;
  }

  public String text() {
    return new String(bytes(), UTF_8);
  }

  public <T> @Nullable T optional(Supplier<T> read) {
    return flag() ? read.get() : null;
  }

  public <T> List<T> list(Supplier<T> read) {
    List<T> values = new ArrayList<>();
    for (int left = count(Integer.BYTES); left > 0; left--) {
      values.add(read.get());
    }
    return values;
  }

  /** A number of things that follow, of at least so many bytes each. */
  public int count(int bytesEach) {
    int count = getInt();
    if (count < 0 || (long) count * bytesEach > bytes.remaining()) {
      throw new BufferUnderflowException();
    }
    return count;
  }
}
