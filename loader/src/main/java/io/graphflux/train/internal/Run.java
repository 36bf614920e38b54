package io.graphflux.train.internal;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.internal.Sha256;
import io.graphflux.nn.Adam;
import io.graphflux.sample.internal.plan.Identity;
import io.graphflux.stream.Loader;
import io.graphflux.stream.internal.Pull;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The epochs of one training run, each with its evaluation, from the start or from a checkpoint.
 */
final class Run {
  private static final long CHECKPOINT_NANOS = Duration.ofMinutes(1).toNanos();

  private final ReferenceModel model;
  private final Hyperparameters settings;
  private final Saving saving;
  private final Function<Loader, DeviceLoader> onDevice;
  private final Learner learner;
  private final @Nullable Loader val;
  private final @Nullable Loader test;
  private final @Nullable Checkpoint checkpoint;
  private long stepsSinceCheckpoint;
  private long lastCheckpoint = System.nanoTime();

  Run(
      ReferenceModel model,
      Hyperparameters settings,
      Saving saving,
      Function<Loader, DeviceLoader> onDevice,
      @Nullable Loader val,
      @Nullable Loader test) {
    this.val = val;
    this.test = test;
    this.model = model;
    this.settings = settings;
    this.saving = saving;
    this.onDevice = onDevice;
    Adam adam = new Adam(settings.learningRate(), settings.weightDecay(), model.blocks());
    learner = new Learner(model, adam);
    checkpoint =
        saving.checkpoint() == null
            ? null
            : new Checkpoint(
                saving.checkpoint(),
                model,
                adam,
                settings,
                new Sha256().add(identityOf(val)).add(identityOf(test)).finish());
  }

  private static String identityOf(@Nullable Loader loader) {
    Identity identity = loader == null ? null : loader.position(0, 0).identity();
    return identity == null ? "" : identity.plan() + " " + identity.reads();
  }

  private void scoreAgain(Progress progress) {
    Training.Epoch best = requireNonNull(progress.best);
    progress.best = new Training.Epoch(best.index(), best.loss(), score(val), best.seconds());
    progress.testScore = score(test);
  }

  Training.Result epochs(Loader train, Training.Listener listener) {
    Optional<Progress> resumed =
        Optional.ofNullable(checkpoint).flatMap(saved -> saved.resume(train, this::scoreAgain));
    resumed.ifPresent(
        found ->
            listener.noticed(
                "Resuming from batch " + found.position + " of " + saving.checkpoint() + "."));
    Progress progress = resumed.orElseGet(() -> new Progress(train.position(0, 0)));
    long first = progress.position.epoch();
    try (Pull<DeviceBatch> batches =
        onDevice.apply(train).open(progress.position, settings.epochs())) {
      for (long index = first; index < settings.epochs(); index++) {
        double before = learner.seconds();
        while (progress.position.epoch() == index && batches.hasNext()) {
          learner.step(batches, progress, train.batchCount(), () -> {});
          listener.stepped(
              progress.position.epoch() * train.batchCount() + progress.position.number(),
              train.batchCount() * settings.epochs());
          if (progress.position.epoch() == index && isCheckpointDue()) {
            keep(progress, train);
          }
        }
        Training.Epoch epoch = evaluate(progress, (int) index, learner.seconds() - before);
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
        progress.testScore,
        learner.pace(train.batchCount(), train.times()));
  }

  private Training.Epoch evaluate(Progress progress, int index, double seconds) {
    if (progress.labelled == 0) {
      throw new IllegalArgumentException(
          "The plan has no labelled seed to train on. Choose other --seeds, or leave out"
              + " --drop-last.");
    }
    Training.Epoch epoch =
        new Training.Epoch(index, progress.lossSum / progress.labelled, score(val), seconds);
    progress.lossSum = 0;
    progress.labelled = 0;
    progress.last = epoch;
    Training.Epoch best = progress.best;
    if (Double.isNaN(epoch.valScore())
        ? index == settings.epochs() - 1
        : best == null || !(epoch.valScore() <= best.valScore())) {
      progress.best = epoch;
      progress.testScore = score(test);
      if (saving.model() != null || checkpoint != null) {
        progress.bestWeights = model.weights().stream().map(NDArray::toFloatArray).toList();
      }
    }
    return epoch;
  }

  private boolean isCheckpointDue() {
    stepsSinceCheckpoint++;
    return saving.everySteps() > 0
        ? stepsSinceCheckpoint >= saving.everySteps()
        : System.nanoTime() - lastCheckpoint >= CHECKPOINT_NANOS;
  }

  private void keep(Progress progress, Loader train) {
    if (checkpoint != null) {
      train.checkFiles();
      checkpoint.write(progress);
    }
    stepsSinceCheckpoint = 0;
    lastCheckpoint = System.nanoTime();
  }

  /** Always on epoch 0, so that every evaluation sees the same neighbourhoods and negatives. */
  private double score(@Nullable Loader loader) {
    Score score = new Score(model.spec().task());
    if (loader != null) {
      onDevice
          .apply(loader)
          .forEach(
              0,
              batch ->
                  score.add(model.logits(batch, false), Labels.of(batch.batch(), model.spec())));
    }
    return score.finish();
  }
}
