package io.graphflux.train.internal;

import io.graphflux.nn.LayerKind;
import io.graphflux.sample.Plan;

/** The settings of a training run that are not in its plan. */
public record Hyperparameters(
    LayerKind kind,
    int layers,
    int hidden,
    float learningRate,
    float dropout,
    float weightDecay,
    int epochs) {
  static final int WIDEST = 16_384;
  static final int MOST_LAYERS = 64;

  public Hyperparameters {
    check(layers >= 1 && layers <= MOST_LAYERS, "--layers", "from 1 to " + MOST_LAYERS, layers);
    check(hidden >= 1 && hidden <= WIDEST, "--hidden", "from 1 to " + WIDEST, hidden);
    check(learningRate > 0 && Float.isFinite(learningRate), "--lr", "above 0", learningRate);
    check(dropout >= 0 && dropout < 1, "--dropout", "at least 0 and below 1", dropout);
    check(
        weightDecay >= 0 && Float.isFinite(weightDecay),
        "--weight-decay",
        "at least 0",
        weightDecay);
    check(epochs >= 1, "--epochs", "at least 1", epochs);
  }

  /** Those of PyG's reference runs for the plan's task, with a layer for each hop. */
  public static Hyperparameters defaultsFor(Plan plan) {
    int hops = plan.spec().hops();
    if (hops == 0) {
      throw new IllegalArgumentException(
          "The model has a layer for each hop, so --fanout needs a hop.");
    }
    return switch (Task.bySeeds(plan)) {
      case NODE -> new Hyperparameters(LayerKind.SAGE, hops, 64, 0.01f, 0.5f, 5e-4f, 20);
      case LINK, EDGE -> new Hyperparameters(LayerKind.SAGE, hops, 64, 0.01f, 0, 0, 10);
      case GRAPH -> new Hyperparameters(LayerKind.GIN, 3, 32, 0.01f, 0, 0, 30);
    };
  }

  private static void check(boolean holds, String flag, String range, Object value) {
    if (!holds) {
      throw new IllegalArgumentException(flag + " must be " + range + ", not " + value + ".");
    }
  }
}
