package io.graphflux.frame.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.memory.internal.Texts;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;

/** Copies between columns and Arrow Java's vectors, away from any hot path. */
public final class ArrowVectors {
  private ArrowVectors() {}

  public static Column toColumn(FieldVector vector) {
    // Arrow keeps a field's metadata however its values change, so an index's claims may be stale.
    ColumnType type = ArrowFields.toType(vector.getField()).asIndex(-1, false);
    FieldVector leaf = leafWithoutNulls(vector, vector.getName());
    int count = vector.getValueCount();
    if (leaf instanceof VariableWidthFieldVector texts) {
      return new Column(
          type,
          Texts.build(Space.COLLECTED, count, row -> texts.get((int) row)),
          Lifetime.COLLECTED,
          null);
    }
    Rows rows = Rows.allocate(Space.COLLECTED, count, type.rowBytes());
    long done = 0;
    for (int chunk = 0; chunk < rows.chunkCount(); chunk++) {
      ByteBuffer target = rows.chunk(chunk).buffer();
      if (leaf instanceof BitVector bits) {
        for (int i = 0; i < target.capacity(); i++) {
          target.put(i, (byte) bits.get((int) done + i));
        }
      } else {
        leaf.getDataBuffer().getBytes(done, target);
      }
      done += target.capacity();
    }
    return new Column(type, rows, Lifetime.COLLECTED, null);
  }

  /** Copies a column whose lifetime the caller has pinned. */
  public static FieldVector toVector(Column column, String name, BufferAllocator allocator) {
    if (column.length() * column.type().width() > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "The column is too large for one Arrow vector. Read it by rows.");
    }
    FieldVector vector = ArrowFields.toField(name, column.type()).createVector(allocator);
    try {
      int count = (int) column.length();
      vector.setInitialCapacity(count);
      vector.allocateNew();
      if (vector instanceof VarCharVector texts) {
        for (int row = 0; row < count; row++) {
          texts.setSafe(row, column.values().row(row).toByteArray());
        }
      } else if (vector instanceof FixedSizeListVector lists) {
        IntStream.range(0, count).forEach(lists::setNotNull);
        fill((BaseFixedWidthVector) lists.getDataVector(), column);
      } else {
        fill((BaseFixedWidthVector) vector, column);
      }
      vector.setValueCount(count);
      return vector;
    } catch (RuntimeException e) {
      vector.close();
      throw e;
    }
  }

  private static void fill(BaseFixedWidthVector vector, Column column) {
    IntStream.range(0, (int) column.length() * column.type().width())
        .forEach(vector::setIndexDefined);
    long done = 0;
    for (int chunk = 0; chunk < column.rows().chunkCount(); chunk++) {
      Region bytes = column.rows().chunk(chunk);
      vector.getDataBuffer().setBytes(done, bytes.buffer());
      done += bytes.size();
    }
  }

  private static FieldVector leafWithoutNulls(FieldVector vector, String name) {
    if (vector.getNullCount() > 0) {
      throw new IllegalArgumentException(
          "Column " + Messages.quote(name) + " has nulls. Put NaN or -1 in their place.");
    }
    return vector instanceof FixedSizeListVector lists
        ? leafWithoutNulls(lists.getDataVector(), name)
        : vector;
  }
}
