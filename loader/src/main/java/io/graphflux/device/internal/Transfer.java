package io.graphflux.device.internal;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.pytorch.jni.JniUtils;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.gpu.internal.Cuda;
import io.graphflux.gpu.internal.DeviceSample;
import io.graphflux.gpu.internal.Gpu;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.LongStream;

/** Makes a column a tensor on a manager's device. On the CPU it shares the column's memory. */
public final class Transfer {
  private Transfer() {}

  /**
   * The GPU that a manager's batches go to. The stand-in's managers are the CPU's, and have its
   * name.
   */
  public static Optional<Gpu> gpuOf(NDManager manager) {
    if (manager.getDevice().isGpu()) {
      Gpu gpu = Gpu.of(manager.getDevice().getDeviceId());
      gpu.onOutOfMemory(JniUtils::emptyCudaCache);
      return Optional.of(gpu);
    }
    for (NDManager each = manager; each != null; each = each.getParentManager()) {
      if ("gpu:0".equals(each.getName())) {
        return Cuda.find().filter(Cuda::isStandIn).map(standIn -> Gpu.of(0));
      }
    }
    return Optional.empty();
  }

  /** Makes what a manager computes from now on wait for a sample. */
  public static void handOver(DeviceSample sample, NDManager manager) {
    sample.handOver();
    if (!manager.getDevice().isGpu()) {
      sample.awaitTrainerStream();
    }
  }

  /** The caller pins the column's lifetime, and closes the tensor before that ends. */
  public static NDArray of(Column column, NDManager manager) {
    return tensor(
        column,
        manager,
        (shape, type) -> manager.create(column.rows().chunk(0).buffer(), shape, type));
  }

  /** The same as a view of the column's bytes in a sample that was handed over. */
  public static NDArray view(Column column, long address, NDManager manager) {
    return tensor(
        column, manager, (shape, type) -> ForeignTensors.view(address, shape, type, manager));
  }

  private static NDArray tensor(
      Column column, NDManager manager, BiFunction<Shape, DataType, NDArray> make) {
    Shape shape = shapeOf(column.type(), column.length());
    DataType type = typeOf(column.type());
    ElementType element = column.type().element();
    if (shape.size() == 0) {
      return manager.zeros(shape, type);
    }
    if (element != ElementType.BFLOAT16 && element != ElementType.INT16) {
      return make.apply(shape, type);
    }
    // DJL names these two types, but its native library aborts the process on either.
    try (NDArray bits = make.apply(shape, DataType.FLOAT16)) {
      return Torch.of(element == ElementType.INT16 ? "from_int16" : "from_bfloat16", bits).run();
    }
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
}
