package io.graphflux.transport.internal.server;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.memory.internal.Texts;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * One column of a client's table. It sees each record batch twice: to check and measure it, and
 * once the whole table is known to fit, to copy it.
 */
final class UploadedColumn {
  private final String name;
  private final ColumnType type;
  private final int depth;
  private final boolean hasBits;
  private final int offsetBytes;
  private long valueBytes;
  private ByteBuffer values = ByteBuffer.allocate(0);
  private ByteBuffer offsets = ByteBuffer.allocate(0);

  UploadedColumn(Field field) {
    name = Objects.requireNonNullElse(field.getName(), "");
    Field leaf = field;
    int lists = 0;
    for (; !leaf.getChildren().isEmpty(); lists++) {
      leaf = leaf.getChildren().get(0);
    }
    depth = lists;
    type =
        field.getType() instanceof ArrowType.Timestamp time
            ? ColumnType.time(TimeUnit.valueOf(time.getUnit().name() + "S"))
            : ArrowFields.toType(field);
    hasBits = leaf.getType() instanceof ArrowType.Bool;
    offsetBytes = leaf.getType() instanceof ArrowType.LargeUtf8 ? Long.BYTES : Integer.BYTES;
  }

  String name() {
    return name;
  }

  /** Checks a batch's arrays against its row count, and adds them to the size. */
  void measure(UploadedTable.Batch batch) {
    List<Region> buffers = take(batch);
    if (isText()) {
      long start = offset(buffers.get(0), 0, batch);
      long end = start;
      for (int row = 1; row <= batch.rows(); row++) {
        long next = offset(buffers.get(0), row, batch);
        check(next >= end, "has offsets that run backwards");
        end = next;
      }
      check(start >= 0 && end <= buffers.get(1).size(), "has offsets outside its text");
      valueBytes += end - start;
    } else {
      long bytes = (long) batch.rows() * type.rowBytes();
      check(
          buffers.get(0).size() >= (hasBits ? bytesOfBits(bytes) : bytes),
          "is shorter than its rows");
      valueBytes += bytes;
    }
  }

  /** The memory that the batches measured so far will take. */
  long size(long rows) {
    return valueBytes + (isText() ? Texts.offsetBytes(rows) : 0);
  }

  /** Makes the column, which {@link #copy} then fills. */
  Column allocate(int rows) {
    Region bytes = Space.COLLECTED.allocate(valueBytes);
    values = bytes.buffer();
    if (!isText()) {
      return new Column(type, Rows.of(bytes, rows, type.rowBytes()), Lifetime.COLLECTED, null);
    }
    Region ends = Space.COLLECTED.allocate(Texts.offsetBytes(rows));
    offsets = ends.buffer().putInt(0);
    return new Column(type, Texts.of(ends, bytes, rows), Lifetime.COLLECTED, null);
  }

  void copy(UploadedTable.Batch batch) {
    List<Region> buffers = take(batch);
    Region first = buffers.get(0);
    long bytes = (long) batch.rows() * type.rowBytes();
    if (isText()) {
      long start = offset(first, 0, batch);
      for (int row = 1; row <= batch.rows(); row++) {
        offsets.putInt((int) (values.position() + offset(first, row, batch) - start));
      }
      values.put(buffers.get(1).slice(start, offset(first, batch.rows(), batch) - start).buffer());
    } else if (hasBits) {
      LongStream.range(0, bytes).forEach(i -> values.put(bit(first, i)));
    } else {
      values.put(first.slice(0, bytes).buffer());
    }
  }

  /** Moves past this column's arrays, and gives its values, or for text its offsets and bytes. */
  private List<Region> take(UploadedTable.Batch batch) {
    for (int level = 0; level <= depth; level++) {
      long length = batch.nextArrayLength();
      check(level > 0 || length == batch.rows(), "does not have its batch's number of rows");
      Region valid = batch.nextBuffer();
      check(
          valid.size() == 0
              || (length >= 0
                  && length <= valid.size() * Byte.SIZE
                  && LongStream.range(0, length).allMatch(i -> bit(valid, i) == 1)),
          "has nulls. Put NaN or -1 in their place");
    }
    return isText() ? List.of(batch.nextBuffer(), batch.nextBuffer()) : List.of(batch.nextBuffer());
  }

  /** An array of no rows may leave out its one offset. */
  private long offset(Region from, long row, UploadedTable.Batch batch) {
    if (batch.rows() == 0) {
      return 0;
    }
    return offsetBytes == Long.BYTES
        ? from.getLong(row * offsetBytes)
        : from.getInt(row * offsetBytes);
  }

  private static byte bit(Region bits, long index) {
    return (byte) ((bits.getByte(index / Byte.SIZE) >> (index % Byte.SIZE)) & 1);
  }

  private static long bytesOfBits(long bits) {
    return (bits + Byte.SIZE - 1) / Byte.SIZE;
  }

  private boolean isText() {
    return type.element() == ElementType.TEXT;
  }

  private void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException("column " + Messages.quote(name) + " " + otherwise);
    }
  }
}
