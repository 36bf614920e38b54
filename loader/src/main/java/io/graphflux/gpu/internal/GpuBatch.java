package io.graphflux.gpu.internal;

import io.graphflux.batch.Batch;

/** A batch, and its copy on a GPU, which closes with it. */
public record GpuBatch(Batch batch, DeviceSample onDevice) {
  /** Closes the batch, and gives it as the trainer would have seen it on the device. */
  public Batch readBack() {
    try (batch) {
      return new Batch(onDevice.readBack(), batch.number(), batch.position());
    }
  }
}
