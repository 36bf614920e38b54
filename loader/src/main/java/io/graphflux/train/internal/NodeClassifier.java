package io.graphflux.train.internal;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.training.GradientCollector;
import ai.djl.training.optimizer.Optimizer;
import ai.djl.training.tracker.Tracker;
import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.internal.Torch;
import io.graphflux.graph.internal.Names;
import io.graphflux.nn.internal.GraphSage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * GraphSAGE with Adam and cross-entropy. A seed with a negative label counts in no loss or score.
 */
final class NodeClassifier implements AutoCloseable {
  private final Torch torch;
  private final NDManager manager;
  private final GraphSage model;
  private final Optimizer adam;
  private final int classes;

  /** A sum over some labelled seeds. */
  record Tally(double sum, long seeds) {
    static final Tally NONE = new Tally(0, 0);

    Tally plus(Tally other) {
      return new Tally(sum + other.sum, seeds + other.seeds);
    }

    /** The mean, or NaN if there were no seeds. */
    double mean() {
      return sum / seeds;
    }
  }

  NodeClassifier(int features, int classes, int layers, Hyperparameters settings, long seed) {
    this.classes = classes;
    torch = Torch.load();
    torch.engine().setRandomSeed(Long.hashCode(seed));
    manager = torch.newManager();
    List<Integer> widths = new ArrayList<>(List.of(features));
    widths.addAll(Collections.nCopies(layers - 1, settings.hidden()));
    widths.add(classes);
    model = new GraphSage(torch, manager, widths, settings.dropout());
    adam =
        Optimizer.adam()
            .optLearningRateTracker(Tracker.fixed(settings.learningRate()))
            .optWeightDecays(settings.weightDecay())
            .build();
  }

  /** Takes one step, and gives the seeds' loss. */
  Tally learn(Batch batch) {
    long[] labels = seedLabels(batch);
    long labelled = Arrays.stream(labels).filter(label -> label >= 0).count();
    if (labelled == 0) {
      return Tally.NONE;
    }
    DeviceBatch tensors = DeviceBatch.of(batch, manager);
    float loss;
    try (GradientCollector gradients = torch.engine().newGradientCollector()) {
      NDArray wanted = tensors.manager().create(labels, new Shape(labels.length, 1));
      NDArray picked = scores(tensors, true).logSoftmax(1).gather(wanted.maximum(0), 1);
      NDArray mean = picked.mul(wanted.gte(0).toType(DataType.FLOAT32, false)).sum().div(-labelled);
      gradients.backward(mean);
      loss = mean.getFloat();
    }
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
    for (NDArray parameter : model.parameters()) {
      try (NDArray gradient = parameter.getGradient()) {
        adam.update(parameter.getUid(), parameter, gradient);
      }
    }
    return new Tally((double) loss * labelled, labelled);
  }

  /** Counts the seeds that the model labels rightly. */
  Tally score(Batch batch) {
    long[] labels = seedLabels(batch);
    long[] predicted = scores(DeviceBatch.of(batch, manager), false).argMax(1).toLongArray();
    return new Tally(
        (double) IntStream.range(0, labels.length).filter(i -> predicted[i] == labels[i]).count(),
        Arrays.stream(labels).filter(label -> label >= 0).count());
  }

  @Override
  public void close() {
    torch.close();
  }

  private NDArray scores(DeviceBatch batch, boolean training) {
    NDArray x = batch.nodes(Names.FEATURES).toType(DataType.FLOAT32, false);
    return model.forward(x.reshape(x.size(0), -1), batch, training);
  }

  private long[] seedLabels(Batch batch) {
    long[] labels =
        LongStream.range(0, batch.batchSize())
            .map(batch.nodes().column(Names.LABEL)::getLong)
            .toArray();
    if (Arrays.stream(labels).anyMatch(label -> label >= classes)) {
      throw new GraphFluxException(
          "A label is beyond the " + classes + " classes that the model has.");
    }
    return labels;
  }
}
