package io.graphflux.device;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDArrays;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import io.graphflux.device.internal.TensorKernels;
import io.graphflux.device.internal.Torch;
import io.graphflux.device.internal.Transfer;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.index.AbstractIndex;
import io.graphflux.index.Index;
import io.graphflux.index.internal.ColumnKernels;
import io.graphflux.index.internal.IndexState;
import io.graphflux.internal.Internal;
import io.graphflux.memory.internal.Rows;

/**
 * An index on a DJL device. Its tensors belong to the manager of the one that it was made of, and
 * so do the results of its operations. Only {@code validate}, {@code mask}, reading values, and a
 * check that the known bounds cannot spare wait for the device. {@link io.graphflux.index.Index}
 * lists the metadata that each operation keeps.
 */
public final class DeviceIndex extends AbstractIndex<DeviceIndex, NDArray> {
  DeviceIndex(IndexState<NDArray> state) {
    super(TensorKernels.INSTANCE, state);
  }

  DeviceIndex(NDArray values, long dimSize, boolean sorted) {
    this(new IndexState<>(values, dimSize, sorted));
  }

  /** Views a tensor of one dimension, of int32 or int64. */
  public static DeviceIndex of(NDArray values) {
    DataType type = values.getDataType();
    if (values.getShape().dimension() != 1 || (type != DataType.INT32 && type != DataType.INT64)) {
      throw new IllegalArgumentException(
          "An index has one dimension, of int32 or int64, unlike "
              + type
              + " of shape "
              + values.getShape()
              + ".");
    }
    return new DeviceIndex(values, IndexState.UNKNOWN, false);
  }

  /** Copies an index, with all that it knows, to a manager and its device. */
  public static DeviceIndex of(Index index, NDManager manager) {
    return new DeviceIndex(
        index.state().map(column -> column.lifetime().pinned(() -> copy(column, manager))));
  }

  private static NDArray copy(Column column, NDManager manager) {
    Rows rows = column.rows();
    try (NDList pieces = new NDList()) {
      for (int chunk = 0; chunk < rows.chunkCount(); chunk++) {
        Rows piece = Rows.of(rows.chunk(chunk), rows.rowsInChunk(chunk), rows.width());
        pieces.add(Transfer.of(new Column(column.type(), piece, column.lifetime(), null), manager));
      }
      return pieces.size() == 1
          ? TensorKernels.INSTANCE.convert(pieces.head(), rows.width() == Long.BYTES)
          : NDArrays.concat(pieces);
    }
  }

  /** A copy on another manager, and so on its device. */
  public DeviceIndex to(NDManager manager) {
    try (NDArray beside = manager.create(0)) {
      return new DeviceIndex(state().map(vector -> Torch.of("copy_beside", beside, vector).run()));
    }
  }

  /** A copy on Arrow memory. */
  public Index toArrow() {
    boolean wide = type() == ElementType.INT64;
    return new Index(
        state()
            .map(
                vector ->
                    ColumnKernels.INSTANCE.convert(
                        Column.of(TensorKernels.INSTANCE.toArray(vector)), wide)));
  }

  @Internal
  @Override
  protected DeviceIndex with(IndexState<NDArray> next) {
    return new DeviceIndex(next);
  }
}
