package io.graphflux.device;

import ai.djl.ndarray.NDManager;
import io.graphflux.batch.Batch;
import io.graphflux.device.internal.Transfer;
import io.graphflux.gpu.internal.FeatureCache;
import io.graphflux.gpu.internal.Gpu;
import io.graphflux.gpu.internal.GpuBatch;
import io.graphflux.stream.internal.BatchOrigin;
import io.graphflux.stream.internal.HandOff;
import io.graphflux.stream.internal.Pull;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;

/** Moves batches to a manager's device, and applies the transforms to them. */
final class DevicePipeline {
  private final NDManager manager;
  private final Transform transform;

  DevicePipeline(NDManager manager, Transform... transforms) {
    this.manager = manager;
    transform = Arrays.stream(transforms).reduce(Transform.of(batch -> batch), Transform::then);
  }

  /** One batch, on the calling thread. */
  DeviceBatch of(Batch batch) {
    try {
      return finish(DeviceBatch.of(batch, manager));
    } catch (RuntimeException | Error e) {
      batch.close();
      throw e;
    }
  }

  /**
   * A stream. On a GPU only the copy runs ahead: a transform goes to the trainer's stream, and if
   * it were queued there early, the running step would wait for the next batch's copy.
   *
   * @param batches opens the loader's stream, whose requests leave out the rows that are held
   * @param ahead whether a second thread moves the next batch while the trainer works on this one
   */
  Pull<DeviceBatch> open(
      BatchOrigin origin, Function<BatchOrigin.Destination, Pull<Batch>> batches, boolean ahead) {
    Optional<Gpu> gpu = Transfer.gpuOf(manager);
    if (gpu.isEmpty()) {
      return move(batches.apply(BatchOrigin.Destination.HOST), this::of, DeviceBatch::batch, ahead);
    }
    FeatureCache cache = FeatureCache.of(gpu.get(), origin);
    return move(batches.apply(cache), cache::upload, GpuBatch::batch, ahead)
        .map(
            arrived -> finish(DeviceBatch.of(arrived.batch(), arrived.onDevice(), manager)),
            DeviceBatch::close);
  }

  private static <T> Pull<T> move(
      Pull<Batch> batches, Function<Batch, T> move, Function<T, Batch> batchOf, boolean ahead) {
    return ahead
        ? new HandOff<>(batches, move, batchOf)
        : batches.map(move, moved -> batchOf.apply(moved).close());
  }

  private DeviceBatch finish(DeviceBatch batch) {
    DeviceBatch changed = transform.apply(batch);
    return changed.read(
        () -> {
          changed.graph().make();
          return changed;
        });
  }
}
