package io.graphflux.train.internal;

import ai.djl.ndarray.NDArray;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.nn.Adam;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A model file that also holds all that its run needs to go on: the latest weights, Adam's state
 * and the position.
 */
final class Checkpoint {
  private static final String RUN = "run.json";
  private static final String STATE = "run.f32";
  private static final int VERSION = 2;
  private static final int LARGEST_RUN = 1 << 20;

  private final Path file;
  private final ReferenceModel model;
  private final Adam adam;

  /** What must be the same for a run to go on. The number of epochs need not be. */
  private final String settings;

  /** Stands for the batches of val and test, which the scores that it keeps are of. */
  private final String evaluation;

  /** What {@code run.json} has beside the {@link Progress}. Version 1 had no evaluation. */
  private record Run(
      long version, String settings, @Nullable String evaluation, @Json.Count long steps) {}

  Checkpoint(Path file, ReferenceModel model, Adam adam, Hyperparameters given, String evaluation) {
    this.evaluation = evaluation;
    this.file = file;
    this.model = model;
    this.adam = adam;
    settings =
        "--conv "
            + given.kind().name().toLowerCase(Locale.ROOT)
            + " --layers "
            + given.layers()
            + " --hidden "
            + given.hidden()
            + " --lr "
            + given.learningRate()
            + " --dropout "
            + given.dropout()
            + " --weight-decay "
            + given.weightDecay();
  }

  void write(Progress progress) {
    List<float[]> state = state().stream().map(NDArray::toFloatArray).toList();
    List<float[]> weights =
        progress.bestWeights.isEmpty()
            ? state.subList(0, model.weights().size())
            : progress.bestWeights;
    ObjectNode run =
        progress.toJson().setAll(Json.write(new Run(VERSION, settings, evaluation, adam.steps())));
    ModelFile.write(file, model.spec(), weights, Map.of(RUN, run), Map.of(STATE, state));
  }

  /**
   * Puts the model and the optimiser back as they were, if the file is there.
   *
   * @param scoreAgain is given a run of version 1, which did not say what its scores are of, while
   *     the model has its best weights
   */
  Optional<Progress> resume(Loader loader, Consumer<Progress> scoreAgain) {
    if (!Files.exists(file) || file.toFile().length() == 0) {
      return Optional.empty();
    }
    Plan evaluated = ModelFile.open(file).plan();
    Json run = ModelFile.read(file, RUN, in -> Json.parse(in.readNBytes(LARGEST_RUN)));
    Progress progress;
    try {
      progress = check(run, evaluated, loader);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          file
              + " cannot be resumed: "
              + Messages.clause(e)
              + ". To start anew, name another --checkpoint.",
          e);
    }
    if (progress.best != null) {
      ModelFile.fill(file, ModelFile.WEIGHTS, model.weights());
      progress.bestWeights = model.weights().stream().map(NDArray::toFloatArray).toList();
      if (!run.get("evaluation").isPresent()) {
        scoreAgain.accept(progress);
      }
    }
    ModelFile.fill(file, STATE, state());
    return Optional.of(progress);
  }

  private Progress check(Json json, Plan evaluated, Loader loader) {
    if (json.get("version").int64() > VERSION) {
      throw new IllegalArgumentException(
          "it has version " + json.get("version").int64() + ". Upgrade GraphFlux");
    }
    Run run = json.as(Run.class);
    if (!run.settings.equals(settings)) {
      throw new IllegalArgumentException("its run had " + Messages.printable(run.settings));
    }
    Progress progress = Progress.read(json);
    progress.position = loader.checked(progress.position);
    if (!(run.evaluation == null
        ? evaluated.equals(model.spec().plan())
        : run.evaluation.equals(evaluation))) {
      throw new IllegalArgumentException(
          "its scores are of another val or test, or another --eval-fanout");
    }
    adam.resumeAt(run.steps);
    return progress;
  }

  private List<NDArray> state() {
    return Stream.concat(model.weights().stream(), adam.moments().stream()).toList();
  }
}
