package io.graphflux.train.internal;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.internal.Sha256;
import io.graphflux.sample.internal.plan.Identity;
import io.graphflux.stream.Loader;
import io.graphflux.stream.internal.Pull;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The epochs of one training run, each with its evaluation, from the start or from a checkpoint.
 */
final class Run {
  private final ReferenceModel model;
  private final Hyperparameters settings;
  private final Saving saving;
  private final Function<Loader, DeviceLoader> onDevice;
  private final Learner learner;
  private final TimedSteps steps;
  private final String metric;
  private final @Nullable Loader val;
  private final @Nullable Loader test;
  private final @Nullable Checkpoint checkpoint;
  private long stepsSinceCheckpoint;
  private long lastCheckpoint = System.nanoTime();

  Run(
      Learner learner,
      Hyperparameters settings,
      Saving saving,
      Function<Loader, DeviceLoader> onDevice,
      @Nullable Loader val,
      @Nullable Loader test) {
    this.val = val;
    this.test = test;
    this.learner = learner;
    this.settings = settings;
    this.saving = saving;
    this.onDevice = onDevice;
    model = learner.model();
    steps = new TimedSteps(learner);
    metric = settings.objective().metric(model.spec().task());
    // A --positive that names no class is told before the first step.
    score(null);
    checkpoint =
        saving.checkpoint() == null
            ? null
            : new Checkpoint(
                saving.checkpoint(),
                settings.flags(),
                new Sha256().add(identityOf(val)).add(identityOf(test)).finish());
  }

  private static String identityOf(@Nullable Loader loader) {
    Identity identity = loader == null ? null : loader.position(0, 0).identity();
    return identity == null ? "" : identity.plan() + " " + identity.reads();
  }

  private void scoreAgain(Progress progress) {
    Training.Epoch best = requireNonNull(progress.best);
    progress.valScores = score(val);
    progress.testScores = score(test);
    progress.best =
        new Training.Epoch(best.index(), best.loss(), chosen(progress.valScores), best.seconds());
  }

  private Progress start(Loader train, Training.Listener listener) {
    try (ModelFile saved = Checkpoint.find(saving.checkpoint())) {
      if (saved == null) {
        return new Progress(train.position(0, 0));
      }
      Progress resumed =
          requireNonNull(checkpoint)
              .resume(
                  saved,
                  learner,
                  found -> found.position = train.checked(found.position),
                  this::scoreAgain);
      listener.noticed("Resuming from batch " + resumed.position + " of " + saved.path() + ".");
      return resumed;
    }
  }

  Training.Result epochs(Loader train, Training.Listener listener) {
    Progress progress = start(train, listener);
    long first = progress.position.epoch();
    try (Pull<DeviceBatch> batches =
        onDevice.apply(train).open(progress.position, settings.epochs())) {
      for (long index = first; index < settings.epochs(); index++) {
        double before = steps.seconds();
        while (progress.position.epoch() == index && batches.hasNext()) {
          steps.step(batches, progress, train.batchCount(), () -> {});
          listener.stepped(
              progress.position.epoch() * train.batchCount() + progress.position.number(),
              train.batchCount() * settings.epochs());
          if (progress.position.epoch() == index && isCheckpointDue()) {
            keep(progress, train);
          }
        }
        Training.Epoch epoch = evaluate(progress, (int) index, steps.seconds() - before);
        keep(progress, train);
        listener.finished(epoch);
      }
    }
    if (progress.best == null) {
      throw new IllegalArgumentException(
          "The checkpoint is past --epochs " + settings.epochs() + ". Raise that.");
    }
    if (saving.model() != null) {
      ModelFile.write(saving.model(), model.spec(), progress.bestWeights, Map.of(), Map.of());
    }
    return new Training.Result(
        progress.best,
        requireNonNull(progress.last),
        progress.valScores,
        progress.testScores,
        steps.pace(train.batchCount(), train.times()));
  }

  private Training.Epoch evaluate(Progress progress, int index, double seconds) {
    if (progress.labelled == 0) {
      throw new IllegalArgumentException(
          "The plan has no labelled seed to train on. Choose other --seeds, or leave out"
              + " --drop-last.");
    }
    Map<String, Double> valScores = score(val);
    Training.Epoch epoch =
        new Training.Epoch(index, progress.lossSum / progress.labelled, chosen(valScores), seconds);
    progress.lossSum = 0;
    progress.labelled = 0;
    progress.last = epoch;
    Training.Epoch best = progress.best;
    if (Double.isNaN(epoch.valScore())
        ? index == settings.epochs() - 1
        : best == null || !(epoch.valScore() <= best.valScore())) {
      progress.best = epoch;
      progress.valScores = valScores;
      progress.testScores = score(test);
      if (saving.model() != null || checkpoint != null) {
        progress.bestWeights = model.weights().stream().map(NDArray::toFloatArray).toList();
      }
    }
    return epoch;
  }

  /** The score on val that picks the best epoch. */
  private double chosen(Map<String, Double> scores) {
    double score = requireNonNull(scores.get(metric));
    if (Double.isNaN(score) && settings.objective().bestBy() != null) {
      throw new IllegalArgumentException(
          "--best-by: There is no "
              + metric
              + " on val. It needs a labelled split val; an area under a curve needs two classes or"
              + " --positive, and hits at k need --eval-negatives of k or more.");
    }
    return score;
  }

  private boolean isCheckpointDue() {
    return saving.isDue(++stepsSinceCheckpoint, System.nanoTime() - lastCheckpoint);
  }

  private void keep(Progress progress, Loader train) {
    if (checkpoint != null) {
      train.checkFiles();
      checkpoint.write(learner, progress);
    }
    stepsSinceCheckpoint = 0;
    lastCheckpoint = System.nanoTime();
  }

  /** Always on epoch 0, so that every evaluation sees the same neighbourhoods and negatives. */
  private Map<String, Double> score(@Nullable Loader loader) {
    Score score = settings.objective().score(model.spec(), Long.MAX_VALUE);
    if (loader != null) {
      onDevice
          .apply(loader)
          .forEach(
              0,
              batch ->
                  score.add(
                      model.logits(batch, false).toFloatArray(),
                      Labels.of(batch.batch(), model.spec()),
                      (int) batch.batch().seeds().length()));
    }
    return score.finish();
  }
}
