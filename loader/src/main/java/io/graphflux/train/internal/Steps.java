package io.graphflux.train.internal;

import ai.djl.ndarray.NDManager;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.stream.Loader;
import io.graphflux.stream.internal.Pull;
import org.jspecify.annotations.Nullable;

/**
 * Trains a reference model one step for each call, over endless epochs and with no evaluation.
 * Experiments use it as their trainer.
 */
public final class Steps implements AutoCloseable {
  private final NDManager manager;
  private final TimedSteps steps;
  private final Loader loader;
  private final Progress progress;
  private @Nullable Pull<DeviceBatch> batches;

  Steps(NDManager manager, Learner learner, Loader loader) {
    this.manager = manager;
    this.loader = loader;
    steps = new TimedSteps(learner);
    progress = new Progress(loader.position(0, 0));
  }

  /**
   * Waits for a batch, tells that it has come, and learns from it. The first call starts the
   * stream.
   */
  public void take(Runnable arrived) {
    if (batches == null) {
      batches = DeviceLoader.of(loader, manager).open(progress.position, Long.MAX_VALUE);
    }
    steps.step(batches, progress, loader.batchCount(), arrived);
  }

  @Override
  public void close() {
    if (batches != null) {
      batches.close();
    }
    manager.close();
  }
}
