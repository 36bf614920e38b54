package io.graphflux.train.internal;

import ai.djl.ndarray.NDArray;
import ai.djl.nn.Activation;
import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.internal.Torch;
import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.nn.Adam;
import io.graphflux.sample.internal.plan.PlanKey;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** A model and its optimiser, which take a step of weighted cross-entropy for each batch. */
final class Learner {
  private final Hyperparameters settings;
  private final float[] classWeights;
  private ReferenceModel model;
  private Adam adam;

  Learner(ReferenceModel model, Hyperparameters settings) {
    this.model = model;
    this.settings = settings;
    classWeights = settings.objective().weights(model.spec());
    adam = new Adam(settings.learningRate(), settings.weightDecay(), model.blocks());
  }

  ReferenceModel model() {
    return model;
  }

  Adam adam() {
    return adam;
  }

  /** The weights, and then the optimiser's tensors. */
  List<NDArray> state() {
    return Stream.concat(model.weights().stream(), adam.moments().stream()).toList();
  }

  /** Makes sure that each type with learnt vectors has at least so many. */
  void grow(ToLongFunction<String> vectors) {
    ModelSpec larger = model.spec().withVectors(vectors);
    if (larger.inputs().equals(model.spec().inputs())) {
      return;
    }
    ReferenceModel grown = model.grown(larger, settings.dropout());
    Adam next = new Adam(settings.learningRate(), settings.weightDecay(), grown.blocks());
    ReferenceModel.copy(adam.moments(), next.moments());
    next.resumeAt(adam.steps());
    model.close();
    model = grown;
    adam = next;
  }

  /**
   * Learns from a batch, unless it is filler or has no label, and moves the position past it. A
   * batch that it refuses changes nothing.
   */
  void learn(DeviceBatch tensors, Progress progress) {
    Batch batch = tensors.batch();
    ModelSpec spec = model.spec();
    boolean ofNodes = Labels.areWeighted(batch, spec);
    long[] labels = ofNodes ? Labels.ofNodes(batch, spec) : Labels.of(batch, spec);
    long count = Arrays.stream(labels).filter(label -> label >= 0).count();
    if (count > 0 && !batch.isFiller()) {
      // So that a step's dropout, like its batch, depends on no step before it.
      long key =
          DrawKeys.ofBatch(spec.plan().spec().get(PlanKey.SEED), batch.epoch(), batch.number());
      Torch.engine().setRandomSeed(Long.hashCode(key));
      float loss = adam.step(() -> loss(tensors, labels, ofNodes));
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
    progress.position = batch.position();
  }

  private NDArray loss(DeviceBatch tensors, long[] labels, boolean ofNodes) {
    float[] byRow = new float[labels.length];
    for (int row = 0; row < labels.length; row++) {
      byRow[row] = labels[row] < 0 ? 0 : classWeights[(int) labels[row]];
    }
    NDArray weights = tensors.manager().create(byRow);
    NDArray logits = ofNodes ? model.logitsOfNodes(tensors) : model.logits(tensors, true);
    NDArray wanted = tensors.manager().create(labels).maximum(0);
    NDArray losses =
        model.spec().task() == Task.LINK
            ? Activation.softPlus(logits.mul(wanted.mul(-2).add(1)))
            : logits.logSoftmax(1).gather(wanted.expandDims(1), 1).squeeze(1).neg();
    return ofNodes
        ? losses.mul(weights).mul(tensors.nodes(model.spec().target(), Labels.NODE_NORM)).sum()
        : losses.mul(weights).sum().div(weights.sum());
  }
}
