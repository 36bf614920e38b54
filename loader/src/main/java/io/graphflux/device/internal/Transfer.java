package io.graphflux.device.internal;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import java.util.stream.LongStream;

/** Makes a column a tensor on a manager's device. On the CPU it shares the column's memory. */
public final class Transfer {
  private Transfer() {}

  /** The caller pins the column's lifetime, and closes the tensor before that ends. */
  public static NDArray of(Column column, NDManager manager) {
    Shape shape = shapeOf(column.type(), column.length());
    DataType type = typeOf(column.type());
    // DJL names these two types, but its native library aborts the process on either.
    if (column.type().element() == ElementType.BFLOAT16) {
      try (NDArray bits = share(manager, column, shape, DataType.FLOAT16)) {
        return Torch.of("from_bfloat16", bits).run();
      }
    }
    return column.type().element() == ElementType.INT16 && shape.size() > 0
        ? manager.create(column.toIntArray(), shape)
        : share(manager, column, shape, type);
  }

  /** So many rows of zeros, of the type and shape that a column's tensor has. */
  public static NDArray zeros(ColumnType type, long rows, NDManager manager) {
    return manager.zeros(shapeOf(type, rows), typeOf(type));
  }

  private static Shape shapeOf(ColumnType type, long rows) {
    return new Shape(
        LongStream.concat(LongStream.of(rows), type.shape().stream().mapToLong(Integer::longValue))
            .toArray());
  }

  private static DataType typeOf(ColumnType type) {
    return switch (type.element()) {
      case FLOAT16 -> DataType.FLOAT16;
      case FLOAT32, BFLOAT16 -> DataType.FLOAT32;
      case FLOAT64 -> DataType.FLOAT64;
      case UINT8 -> DataType.UINT8;
      case INT8 -> DataType.INT8;
      case INT32, INT16 -> DataType.INT32;
      case INT64 -> DataType.INT64;
      case BOOL -> DataType.BOOLEAN;
      case TEXT -> throw textIsNoTensor();
    };
  }

  public static IllegalArgumentException textIsNoTensor() {
    return new IllegalArgumentException(
        "A text column cannot be a tensor. Read it from the batch.");
  }

  private static NDArray share(NDManager manager, Column column, Shape shape, DataType type) {
    return shape.size() == 0
        ? manager.zeros(shape, type)
        : manager.create(column.rows().chunk(0).buffer(), shape, type);
  }
}
