package io.graphflux.frame.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import java.util.function.LongUnaryOperator;
import org.apache.arrow.memory.util.Float16;

/** Reads one element of any numeric type. */
public final class Elements {
  private Elements() {}

  /** A column of single integers, by row, for a caller who has pinned its lifetime. */
  public static LongUnaryOperator integers(Column column) {
    Rows rows = column.rows();
    ElementType type = column.type().element();
    return type == ElementType.INT64 || type == ElementType.INT32
        ? rows::integer
        : row -> readLong(type, rows.chunkOf(row), rows.offsetOf(row));
  }

  /** How many of such a column's rows are from {@code least} to {@code most}, likewise. */
  public static long countBetween(Column column, long least, long most) {
    LongUnaryOperator values = integers(column);
    long count = 0;
    for (long row = 0, rows = column.length(); row < rows; row++) {
      long value = values.applyAsLong(row);
      count += value >= least && value <= most ? 1 : 0;
    }
    return count;
  }

  /** A row that is one number, likewise. */
  public static double number(Column column, long row) {
    return readDouble(
        column.type().element(), column.rows().chunkOf(row), column.rows().offsetOf(row));
  }

  /** The nearest, and of two the even one. */
  public static short toBfloat16(float value) {
    int bits = Float.floatToIntBits(value);
    return (short) ((bits + 0x7fff + (bits >>> Short.SIZE & 1)) >>> Short.SIZE);
  }

  public static long readLong(ElementType type, Region bytes, long offset) {
    return switch (type) {
      case UINT8, BOOL -> Byte.toUnsignedLong(bytes.getByte(offset));
      case INT8 -> bytes.getByte(offset);
      case INT16 -> bytes.getShort(offset);
      case INT32 -> bytes.getInt(offset);
      case INT64 -> bytes.getLong(offset);
      default -> throw new IllegalArgumentException("The column is " + type + ", not integers.");
    };
  }

  public static double readDouble(ElementType type, Region bytes, long offset) {
    return switch (type) {
      case FLOAT16 -> Float16.toFloat(bytes.getShort(offset));
      case BFLOAT16 -> Float.intBitsToFloat(bytes.getShort(offset) << Short.SIZE);
      case FLOAT32 -> Float.intBitsToFloat(bytes.getInt(offset));
      case FLOAT64 -> Double.longBitsToDouble(bytes.getLong(offset));
      default -> (double) readLong(type, bytes, offset);
    };
  }

  /** Whether a column can hold times. */
  public static boolean holdsTimes(ColumnType type) {
    return type.element().isInteger() && type.element() != ElementType.BOOL && type.width() == 1;
  }

  /** The bits of the nearest value of a floating-point type. */
  public static long floatBits(double value, ElementType element) {
    int single = Float.floatToIntBits((float) value);
    return switch (element) {
      case FLOAT16 -> Float16.toFloat16((float) value);
      case BFLOAT16 -> Short.toUnsignedInt(toBfloat16((float) value));
      case FLOAT32 -> single;
      default -> Double.doubleToLongBits(value);
    };
  }
}
