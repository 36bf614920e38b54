package io.graphflux.train.internal;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.types.DataType;
import ai.djl.nn.Activation;
import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.internal.Torch;
import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.nn.Adam;
import io.graphflux.sample.internal.PlanKey;
import java.util.Arrays;
import java.util.function.LongConsumer;

/**
 * Takes a model's training steps, with cross-entropy, and times them and the waits between them.
 */
final class Learner {
  private final ReferenceModel model;
  private final Adam adam;
  private final LongConsumer stepped;
  private double lossSum;
  private long labelled;
  private long steps;
  private long edges;
  private long bytes;
  private long stepNanos;
  private long totalNanos;

  Learner(ReferenceModel model, Hyperparameters settings, LongConsumer stepped) {
    this.model = model;
    this.stepped = stepped;
    adam = new Adam(settings.learningRate(), settings.weightDecay(), model.blocks());
  }

  /** The mean loss of an epoch. */
  double epoch(DeviceLoader batches, int index) {
    long start = System.nanoTime();
    lossSum = 0;
    labelled = 0;
    batches.forEach(index, this::step);
    totalNanos += System.nanoTime() - start;
    if (labelled == 0) {
      throw new IllegalArgumentException(
          "The plan has no labelled seed to train on. Choose other --seeds, or leave out"
              + " --drop-last.");
    }
    return lossSum / labelled;
  }

  double seconds() {
    return totalNanos / 1e9;
  }

  Training.Pace pace(int epochs) {
    return new Training.Pace(
        seconds() / epochs,
        1 - (double) stepNanos / totalNanos,
        steps / seconds(),
        edges / seconds(),
        (double) bytes / steps);
  }

  private void step(DeviceBatch tensors) {
    long start = System.nanoTime();
    try (Batch batch = tensors.batch()) {
      long[] labels = Labels.of(batch, model.spec());
      long count = Arrays.stream(labels).filter(label -> label >= 0).count();
      if (count > 0) {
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
                    losses(model.logits(tensors, true), tensors.manager().create(labels))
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
        lossSum += (double) loss * count;
        labelled += count;
      }
      edges +=
          batch.relations().stream().mapToLong(relation -> batch.edges(relation).length()).sum();
      bytes += batch.byteSize();
    }
    stepped.accept(++steps);
    stepNanos += System.nanoTime() - start;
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
