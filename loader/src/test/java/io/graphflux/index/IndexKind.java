package io.graphflux.index;

import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import io.graphflux.TestDevice;
import io.graphflux.device.DeviceIndex;
import io.graphflux.frame.Column;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** One of the two homes of an index, so that one test serves both. */
abstract class IndexKind<I extends AbstractIndex<I, V>, V> implements AutoCloseable {
  static IndexKind<?, ?> named(String name) {
    return name.equals("arrow") ? new OnArrow() : new OnDevice();
  }

  /** Views a plain vector of the column's type, shape and values. */
  abstract I view(Column column);

  /** To the other home and back. */
  abstract I roundTrip(I index);

  abstract V bools(boolean[] values);

  abstract float[] floats(V vector);

  /** Views a vector, with no knowledge. */
  abstract I plain(V vector);

  final NDManager manager = TestDevice.newManager();

  I of(long[] values, boolean wide) {
    return view(
        wide
            ? Column.of(values)
            : Column.of(Arrays.stream(values).mapToInt(Math::toIntExact).toArray()));
  }

  /** Looks at the values themselves, for each thing that the index claims. */
  void checkClaims(I index) {
    List<Long> values = index.toList();
    assertThat(index.length()).isEqualTo(values.size());
    index
        .dimSize()
        .ifPresent(
            size ->
                assertThat(values)
                    .as("dimSize %s", size)
                    .allMatch(value -> value >= 0 && value < size));
    if (index.isSorted()) {
      assertThat(values).isSorted();
    }
    if (index.hasIndptr()) {
      assertThat(index.isSorted()).isTrue();
      long size = index.dimSize().orElseThrow();
      I indptr = plain(index.indptr());
      assertThat(indptr.type()).isEqualTo(index.type());
      assertThat(indptr.toArray())
          .isEqualTo(
              LongStream.rangeClosed(0, size)
                  .map(bound -> values.stream().filter(value -> value < bound).count())
                  .toArray());
    }
  }

  @Override
  public void close() {
    manager.close();
  }

  private static final class OnArrow extends IndexKind<Index, Column> {
    @Override
    Index view(Column column) {
      return Index.of(column);
    }

    @Override
    Index roundTrip(Index index) {
      return DeviceIndex.of(index, manager).toArrow();
    }

    @Override
    Column bools(boolean[] values) {
      return Column.of(values);
    }

    @Override
    float[] floats(Column vector) {
      return vector.toFloatArray();
    }

    @Override
    Index plain(Column vector) {
      return Index.of(vector);
    }
  }

  private static final class OnDevice extends IndexKind<DeviceIndex, NDArray> {
    @Override
    DeviceIndex view(Column column) {
      Shape shape =
          column.type().shape().isEmpty()
              ? new Shape(column.length())
              : new Shape(column.length(), column.type().width());
      DataType type =
          switch (column.type().element()) {
            case INT64 -> DataType.INT64;
            case INT32 -> DataType.INT32;
            case FLOAT32 -> DataType.FLOAT32;
            // DJL's native library has no int16.
            default -> DataType.INT8;
          };
      if (column.length() == 0) {
        return DeviceIndex.of(manager.zeros(shape, type));
      }
      NDArray values =
          type.isFloating()
              ? manager.create(column.toFloatArray(), shape)
              : manager.create(column.toLongArray(), shape);
      return DeviceIndex.of(values.toType(type, false));
    }

    @Override
    DeviceIndex roundTrip(DeviceIndex index) {
      try (NDManager other = TestDevice.newManager()) {
        return DeviceIndex.of(index.toArrow(), other).to(manager);
      }
    }

    @Override
    NDArray bools(boolean[] values) {
      return values.length == 0
          ? manager.zeros(new Shape(0), DataType.BOOLEAN)
          : manager.create(values);
    }

    @Override
    float[] floats(NDArray vector) {
      return vector.toType(DataType.FLOAT32, false).toFloatArray();
    }

    @Override
    DeviceIndex plain(NDArray vector) {
      return DeviceIndex.of(vector);
    }
  }
}
