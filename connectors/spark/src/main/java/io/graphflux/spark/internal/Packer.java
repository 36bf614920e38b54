package io.graphflux.spark.internal;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Builds a packed row: its columns' stored bytes one after the other, each text after its int32
 * length.
 */
final class Packer {
  private ByteBuffer buffer = ByteBuffer.allocate(64).order(ByteOrder.LITTLE_ENDIAN);

  /** Adds the low bytes of a value. */
  Packer add(long bits, int bytes) {
    ByteBuffer target = room(bytes);
    for (int i = 0; i < bytes; i++) {
      target.put((byte) (bits >>> (i * Byte.SIZE)));
    }
    return this;
  }

  Packer add(byte[] packed) {
    room(packed.length).put(packed);
    return this;
  }

  void addText(String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    add(bytes.length, Integer.BYTES).add(bytes);
  }

  /** Gives the row, and starts the next. */
  byte[] take() {
    byte[] row = Arrays.copyOf(buffer.array(), buffer.position());
    buffer.clear();
    return row;
  }

  /** Cuts a row into columns of these sizes, where 0 stands for a text. */
  static byte[][] unpack(byte[] row, int[] sizes) {
    ByteBuffer source = ByteBuffer.wrap(row).order(ByteOrder.LITTLE_ENDIAN);
    byte[][] cells = new byte[sizes.length][];
    for (int i = 0; i < sizes.length; i++) {
      cells[i] = new byte[sizes[i] == 0 ? source.getInt() : sizes[i]];
      source.get(cells[i]);
    }
    return cells;
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      buffer =
          ByteBuffer.allocate(Math.max(2 * buffer.capacity(), buffer.position() + bytes))
              .order(ByteOrder.LITTLE_ENDIAN)
              .put(buffer.flip());
    }
    return buffer;
  }
}
