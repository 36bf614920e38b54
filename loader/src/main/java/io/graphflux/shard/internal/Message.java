package io.graphflux.shard.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.PlanLimitException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A request to a shard, or a small answer, while it is written. Numbers are little-endian, and a
 * list or text starts with an int32 count.
 */
final class Message {
  private ByteBuffer bytes = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);

  Message putInt(int value) {
    room(Integer.BYTES).putInt(value);
    return this;
  }

  Message putLong(long value) {
    room(Long.BYTES).putLong(value);
    return this;
  }

  Message putFlag(boolean value) {
    return putInt(value ? 1 : 0);
  }

  Message putInts(int[] values) {
    return putInts(values, values.length);
  }

  Message putInts(int[] values, int count) {
    putInt(count).room((long) count * Integer.BYTES).asIntBuffer().put(values, 0, count);
    bytes.position(bytes.position() + count * Integer.BYTES);
    return this;
  }

  Message putLongs(long[] values) {
    return putLongs(values, values.length);
  }

  Message putLongs(long[] values, int count) {
    putInt(count).room((long) count * Long.BYTES).asLongBuffer().put(values, 0, count);
    bytes.position(bytes.position() + count * Long.BYTES);
    return this;
  }

  Message putText(String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    putInt(utf8.length).room(utf8.length).put(utf8);
    return this;
  }

  /** A flag, and the value if there is one. */
  <T> Message putOptional(@Nullable T value, Consumer<T> put) {
    putFlag(value != null);
    Optional.ofNullable(value).ifPresent(put);
    return this;
  }

  <T> Message putList(Collection<T> values, Consumer<T> put) {
    putInt(values.size());
    values.forEach(put);
    return this;
  }

  byte[] toBytes() {
    return Arrays.copyOf(bytes.array(), bytes.position());
  }

  private ByteBuffer room(long more) {
    if (more > bytes.remaining()) {
      long needed = bytes.position() + more;
      if (needed > NodeSet.MOST_NODES) {
        throw new PlanLimitException(
            "A call to a shard would take more than 2 GiB. Lower --batch-size or --fanout.");
      }
      bytes =
          ByteBuffer.allocate(
                  (int) Math.min(NodeSet.MOST_NODES, Math.max(needed, 2L * bytes.capacity())))
              .order(ByteOrder.LITTLE_ENDIAN)
              .put(bytes.flip());
    }
    return bytes;
  }
}
