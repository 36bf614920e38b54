package io.graphflux.train.internal;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.types.DataType;
import ai.djl.nn.Activation;
import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.internal.Torch;
import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.nn.Adam;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.stream.SampleOn;
import io.graphflux.stream.internal.Pull;
import io.graphflux.stream.internal.window.Timings;
import java.util.Arrays;

/**
 * Takes a model's training steps, with cross-entropy, and times them and the waits between them.
 */
final class Learner {
  private final ReferenceModel model;
  private final Adam adam;
  private long steps;
  private long batchNumbers;
  private long edges;
  private long bytes;
  private SampleOn sampledOn = SampleOn.CPU;
  private long waitNanos;
  private long totalNanos;

  Learner(ReferenceModel model, Adam adam) {
    this.model = model;
    this.adam = adam;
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

  /** Waits for the next batch, tells that it has come, and learns from it unless it is filler. */
  void step(Pull<DeviceBatch> batches, Progress progress, long batchCount, Runnable arrived) {
    long start = System.nanoTime();
    DeviceBatch tensors = batches.take();
    waitNanos += System.nanoTime() - start;
    arrived.run();
    try (Batch batch = tensors.batch()) {
      boolean weighted = Labels.areWeighted(batch, model.spec());
      long[] labels =
          weighted ? Labels.ofNodes(batch, model.spec()) : Labels.of(batch, model.spec());
      long count = Arrays.stream(labels).filter(label -> label >= 0).count();
      if (count > 0 && !batch.isFiller()) {
        // So that a step's dropout, like its batch, depends on no step before it.
        Torch.engine()
            .setRandomSeed(
                Long.hashCode(
                    DrawKeys.ofBatch(
                        model.spec().plan().spec().get(PlanKey.SEED),
                        batch.epoch(),
                        batch.number())));
        float loss =
            adam.step(
                () ->
                    weighted
                        ? losses(model.logitsOfNodes(tensors), tensors.manager().create(labels))
                            .mul(tensors.nodes(model.spec().target(), Labels.NODE_NORM))
                            .sum()
                        : losses(model.logits(tensors, true), tensors.manager().create(labels))
                            .sum()
                            .div(count));
        if (!Float.isFinite(loss)) {
          throw new GraphFluxException(
              "The loss of batch "
                  + batch.epoch()
                  + ":"
                  + batch.number()
                  + " is "
                  + loss
                  + ". Check x for missing or huge values, or lower --lr.");
        }
        progress.lossSum += (double) loss * count;
        progress.labelled += count;
      }
      edges +=
          batch.relations().stream().mapToLong(relation -> batch.edges(relation).length()).sum();
      bytes += batch.byteSize();
      sampledOn = SampleOn.of(batch);
      Position after = batch.position();
      batchNumbers +=
          (after.epoch() - progress.position.epoch()) * batchCount
              + after.number()
              - progress.position.number();
      progress.position = after;
    }
    steps++;
    totalNanos += System.nanoTime() - start;
  }

  private NDArray losses(NDArray logits, NDArray labels) {
    NDArray known = labels.gte(0).toType(DataType.FLOAT32, false);
    NDArray wanted = labels.maximum(0);
    if (model.spec().task() == Task.LINK) {
      return Activation.softPlus(logits.mul(wanted.mul(-2).add(1))).mul(known);
    }
    return logits.logSoftmax(1).gather(wanted.expandDims(1), 1).squeeze(1).neg().mul(known);
  }
}
