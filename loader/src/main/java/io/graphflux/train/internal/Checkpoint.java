package io.graphflux.train.internal;

import ai.djl.ndarray.NDArray;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A model file that also holds what its run needs to resume: the latest weights, Adam's state and
 * the position.
 *
 * @param settings what must be the same for a run to go on
 * @param evaluation stands for the batches of val and test, which the scores that it keeps are of
 */
record Checkpoint(Path file, String settings, String evaluation) {
  private static final String RUN = "run.json";
  private static final String STATE = "run.f32";
  private static final int VERSION = 2;
  private static final int LARGEST_RUN = 1 << 20;

  /** What {@code run.json} has beside the {@link Progress}. Version 1 had no evaluation. */
  private record Run(
      long version, String settings, @Nullable String evaluation, @Json.Count long steps) {}

  /** The file, if a run has written it. The caller closes the result. */
  static @Nullable ModelFile find(@Nullable Path file) {
    return file == null || !Files.exists(file) || file.toFile().length() == 0
        ? null
        : ModelFile.open(file);
  }

  void write(Learner learner, Progress progress) {
    List<float[]> state = learner.state().stream().map(NDArray::toFloatArray).toList();
    List<float[]> weights =
        progress.bestWeights.isEmpty()
            ? state.subList(0, learner.model().weights().size())
            : progress.bestWeights;
    Run run = new Run(VERSION, settings, evaluation, learner.adam().steps());
    ModelFile.write(
        file,
        learner.model().spec(),
        weights,
        Map.of(RUN, progress.toJson().setAll(Json.write(run))),
        Map.of(STATE, state));
  }

  /**
   * Puts the model and the optimiser back as they were.
   *
   * @param checkPosition refuses a run that was on other batches
   * @param scoreAgain is given a run that lacks some of its scores, while the model has its best
   *     weights
   */
  Progress resume(
      ModelFile saved,
      Learner learner,
      Consumer<Progress> checkPosition,
      Consumer<Progress> scoreAgain) {
    Json run = saved.read(RUN, in -> Json.parse(in.readNBytes(LARGEST_RUN)));
    Progress progress;
    try {
      progress = check(run, saved.plan(), learner, checkPosition);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          file
              + " cannot be resumed: "
              + Messages.clause(e)
              + ". To start anew, name another --checkpoint, and to keep its weights pass this one"
              + " as --init.",
          e);
    }
    if (progress.best != null) {
      List<NDArray> weights = learner.model().weights();
      saved.fill(ModelFile.WEIGHTS, weights);
      progress.bestWeights = weights.stream().map(NDArray::toFloatArray).toList();
      if (progress.testScores.isEmpty()) {
        scoreAgain.accept(progress);
      }
    }
    saved.fill(STATE, learner.state());
    return progress;
  }

  private Progress check(
      Json json, Plan evaluated, Learner learner, Consumer<Progress> checkPosition) {
    if (json.get("version").int64() > VERSION) {
      throw new IllegalArgumentException(
          "it has version " + json.get("version").int64() + ". Upgrade GraphFlux");
    }
    Run run = json.as(Run.class);
    if (!run.settings.equals(settings)) {
      throw new IllegalArgumentException("its run had " + Messages.printable(run.settings));
    }
    Progress progress = Progress.read(json);
    checkPosition.accept(progress);
    if (!(run.evaluation == null
        ? evaluated.equals(learner.model().spec().plan())
        : run.evaluation.equals(evaluation))) {
      throw new IllegalArgumentException(
          "its scores are of another val or test, or another --eval-fanout or --eval-negatives");
    }
    learner.adam().resumeAt(run.steps);
    return progress;
  }
}
