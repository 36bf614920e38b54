package io.graphflux.train.internal;

import static java.util.stream.Collectors.joining;

import io.graphflux.internal.Messages;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run's class weights, and the metric that picks its best epoch.
 *
 * @param classWeights of each class in the loss, or of negatives and then links; or none
 * @param positive the name or number of the class that the areas under curves are of
 * @param bestBy the score on val that picks the best epoch
 */
public record Objective(
    List<Float> classWeights, @Nullable String positive, @Nullable String bestBy) {
  public static final Objective PLAIN = new Objective(List.of(), null, null);

  public Objective {
    if (classWeights.stream().anyMatch(weight -> !(weight > 0 && Float.isFinite(weight)))) {
      throw new IllegalArgumentException(
          "--class-weights must each be above 0, unlike " + Messages.list(classWeights) + ".");
    }
  }

  /** The name of the score that picks the best epoch. */
  public String metric(Task task) {
    List<String> names = Score.names(task);
    if (bestBy != null && !names.contains(bestBy)) {
      throw new IllegalArgumentException(
          "--best-by is one of " + Messages.list(names) + ", not " + Messages.quote(bestBy) + ".");
    }
    return bestBy == null ? names.get(0) : bestBy;
  }

  /** The weight of each label in the loss. */
  float[] weights(ModelSpec spec) {
    boolean ofLinks = spec.task() == Task.LINK;
    float[] weights = new float[ofLinks ? 2 : spec.classes()];
    if (!classWeights.isEmpty() && classWeights.size() != weights.length) {
      throw new IllegalArgumentException(
          "--class-weights needs "
              + weights.length
              + " numbers, one for each of: "
              + (ofLinks ? "negatives, links" : Messages.list(spec.namesOrNumbers()))
              + ".");
    }
    for (int label = 0; label < weights.length; label++) {
      weights[label] = classWeights.isEmpty() ? 1 : classWeights.get(label);
    }
    return weights;
  }

  /** A score that has seen no batch yet. */
  Score score(ModelSpec spec, long window) {
    if (positive == null) {
      return new Score(spec.task(), spec.classes() == 2 ? 1 : -1, window);
    }
    int number = spec.namesOrNumbers().indexOf(positive);
    if (number < 0) {
      throw new IllegalArgumentException(
          "--positive names a class, unlike "
              + Messages.quote(positive)
              + ". The model has: "
              + Messages.list(spec.namesOrNumbers())
              + ".");
    }
    return new Score(spec.task(), number, window);
  }

  /** The flags that differ from the defaults, each after a space. */
  String flags() {
    return (classWeights.isEmpty()
            ? ""
            : classWeights.stream()
                .map(String::valueOf)
                .collect(joining(",", " --class-weights ", "")))
        + (positive == null ? "" : " --positive " + positive)
        + (bestBy == null ? "" : " --best-by " + bestBy);
  }
}
