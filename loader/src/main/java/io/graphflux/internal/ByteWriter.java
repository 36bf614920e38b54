package io.graphflux.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes a log record, or a message between shards, into a growing buffer. Numbers are
 * little-endian, and a list or text starts with an int32 count.
 */
public final class ByteWriter {
  private final int largest;
  private final Supplier<RuntimeException> tooLarge;
  private ByteBuffer bytes = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);

  /** A value that would take it past {@code largest} bytes throws what {@code tooLarge} gives. */
  public ByteWriter(int largest, Supplier<RuntimeException> tooLarge) {
    this.largest = largest;
    this.tooLarge = tooLarge;
  }

  public ByteWriter putByte(int value) {
    room(1).put((byte) value);
    return this;
  }

  public ByteWriter putInt(int value) {
    room(Integer.BYTES).putInt(value);
    return this;
  }

  public ByteWriter putLong(long value) {
    room(Long.BYTES).putLong(value);
    return this;
  }

  public ByteWriter putFlag(boolean value) {
    return putInt(value ? 1 : 0);
  }

  public ByteWriter putInts(int[] values) {
    return putInts(values, values.length);
  }

  public ByteWriter putInts(int[] values, int count) {
    putInt(count).room((long) count * Integer.BYTES).asIntBuffer().put(values, 0, count);
    bytes.position(bytes.position() + count * Integer.BYTES);
    return this;
  }

  public ByteWriter putLongs(long[] values) {
    return putLongs(values, values.length);
  }

  public ByteWriter putLongs(long[] values, int count) {
    putInt(count).room((long) count * Long.BYTES).asLongBuffer().put(values, 0, count);
    bytes.position(bytes.position() + count * Long.BYTES);
    return this;
  }

  /** Bytes with no count before them. */
  public ByteWriter put(byte[] values, int from, int length) {
    room(length).put(values, from, length);
    return this;
  }

  public ByteWriter putBytes(byte[] values) {
    return putInt(values.length).put(values, 0, values.length);
  }

  public ByteWriter putText(String text) {
    return putBytes(text.getBytes(UTF_8));
  }

  /** A flag, and the value if there is one. */
  public <T> ByteWriter putOptional(@Nullable T value, Consumer<T> put) {
    putFlag(value != null);
    Optional.ofNullable(value).ifPresent(put);
    return this;
  }

  public <T> ByteWriter putList(Collection<T> values, Consumer<T> put) {
    putInt(values.size());
    values.forEach(put);
    return this;
  }

  public byte[] toBytes() {
    return Arrays.copyOf(bytes.array(), bytes.position());
  }

  private ByteBuffer room(long more) {
    if (more > bytes.remaining()) {
      long needed = bytes.position() + more;
      if (needed > largest) {
        throw tooLarge.get();
      }
      bytes =
          ByteBuffer.allocate((int) Math.min(largest, Math.max(needed, 2L * bytes.capacity())))
              .order(ByteOrder.LITTLE_ENDIAN)
              .put(bytes.flip());
    }
    return bytes;
  }
}
