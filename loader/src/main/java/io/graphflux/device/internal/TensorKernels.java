package io.graphflux.device.internal;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDArrays;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import io.graphflux.index.internal.Kernels;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The operations of a {@code DeviceIndex}, on tensors. Results belong to the manager of the first
 * argument.
 */
public final class TensorKernels implements Kernels<NDArray> {
  public static final TensorKernels INSTANCE = new TensorKernels();

  private TensorKernels() {}

  private static int type(boolean wide) {
    return wide ? Torch.INT64 : Torch.INT32;
  }

  @Override
  public long length(NDArray values) {
    return values.size();
  }

  @Override
  public boolean isWide(NDArray values) {
    return values.getDataType() == DataType.INT64;
  }

  @Override
  public Extent extent(NDArray values) {
    try (NDArray both = Torch.of("extent", values).run()) {
      long[] read = both.toLongArray();
      return new Extent(read[0], read[1]);
    }
  }

  @Override
  public boolean ascends(NDArray values) {
    try (NDArray answer = Torch.of("ascends", values).run()) {
      return answer.getBoolean();
    }
  }

  @Override
  public long[] toArray(NDArray values) {
    try (NDArray wide = convert(values, true)) {
      return values.isEmpty() ? new long[0] : wide.toLongArray();
    }
  }

  @Override
  public NDArray of(long[] values, NDArray beside) {
    return values.length == 0
        ? beside.getManager().zeros(new Shape(0), DataType.INT64)
        : beside.getManager().create(values);
  }

  @Override
  public NDArray positions(NDArray values) {
    return Torch.of("count_up", values).run(length(values), Torch.INT64);
  }

  @Override
  public NDArray convert(NDArray values, boolean wide) {
    return Torch.of("convert", values).run(type(wide));
  }

  @Override
  public Order<NDArray> sort(NDArray values, boolean descending) {
    NDList sorted = Torch.of("sort", values).runAll(descending ? 1 : 0);
    return new Order<>(sorted.get(0), sorted.get(1));
  }

  @Override
  public NDArray cat(List<NDArray> parts) {
    return parts.size() == 1 ? parts.get(0) : NDArrays.concat(new NDList(parts));
  }

  @Override
  public NDArray flip(NDArray values) {
    return Torch.of("flip", values).run();
  }

  @Override
  public NDArray select(NDArray values, NDArray positions) {
    return Torch.of("select", values, values, positions).run();
  }

  @Override
  public NDArray slice(NDArray values, long start, long stop, long step) {
    return Torch.of("slice", values, values)
        .run(start, stop, Math.min(step, Math.max(1, stop - start)));
  }

  @Override
  public NDArray mask(NDArray values, NDArray mask) {
    if (mask.getDataType() != DataType.BOOLEAN || mask.getShape().dimension() != 1) {
      throw new IllegalArgumentException(
          "A mask is a vector of bools, not "
              + mask.getDataType()
              + " of shape "
              + mask.getShape()
              + ".");
    }
    return Torch.of("mask", values, mask).run();
  }

  @Override
  public NDArray combine(
      NDArray first, long a, @Nullable NDArray second, long b, long c, boolean wide) {
    return Torch.of("combine", first, second == null ? first : second)
        .run(a, second == null ? 0 : b, c, type(wide));
  }

  @Override
  public NDArray indptr(NDArray values, long dimSize) {
    return Torch.of("indptr", values).run(dimSize);
  }
}
