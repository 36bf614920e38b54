package io.graphflux.train.internal;

import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.device.DeviceBatch;
import io.graphflux.stream.SampleOn;
import io.graphflux.stream.internal.Pull;
import io.graphflux.stream.internal.window.Timings;

/** Gives a learner the batches of epochs, and times its steps and the waits between them. */
final class TimedSteps {
  private final Learner learner;
  private long steps;
  private long batchNumbers;
  private long edges;
  private long bytes;
  private SampleOn sampledOn = SampleOn.CPU;
  private long waitNanos;
  private long totalNanos;

  TimedSteps(Learner learner) {
    this.learner = learner;
  }

  double seconds() {
    return totalNanos / 1e9;
  }

  /** Of the steps of this process, in epochs of so many batches. */
  Training.Pace pace(long batchCount, Timings loader) {
    double waiting = (double) waitNanos / totalNanos;
    return new Training.Pace(
        seconds() * batchCount / batchNumbers,
        waiting,
        steps / seconds(),
        edges / seconds(),
        (double) bytes / steps,
        loader.bottleneck(waiting),
        sampledOn);
  }

  /** Waits for the next batch, tells that it has come, and learns from it. */
  void step(Pull<DeviceBatch> batches, Progress progress, long batchCount, Runnable arrived) {
    long start = System.nanoTime();
    DeviceBatch tensors = batches.take();
    waitNanos += System.nanoTime() - start;
    arrived.run();
    try (Batch batch = tensors.batch()) {
      Position before = progress.position;
      learner.learn(tensors, progress);
      edges +=
          batch.relations().stream().mapToLong(relation -> batch.edges(relation).length()).sum();
      bytes += batch.byteSize();
      sampledOn = SampleOn.of(batch);
      Position after = batch.position();
      batchNumbers +=
          (after.epoch() - before.epoch()) * batchCount + after.number() - before.number();
    }
    steps++;
    totalNanos += System.nanoTime() - start;
  }
}
