package io.graphflux.train.internal;

import io.graphflux.nn.LayerKind;
import io.graphflux.sample.Plan;
import java.util.Locale;

/** The settings of a training run that are not in its plan. */
public record Hyperparameters(
    LayerKind kind,
    int layers,
    int hidden,
    float learningRate,
    float dropout,
    float weightDecay,
    int epochs,
    Objective objective) {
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

  public Hyperparameters(
      LayerKind kind,
      int layers,
      int hidden,
      float learningRate,
      float dropout,
      float weightDecay,
      int epochs) {
    this(kind, layers, hidden, learningRate, dropout, weightDecay, epochs, Objective.PLAIN);
  }

  /** With the kind, number and width of a saved model's layers. */
  public Hyperparameters shapedLike(ModelFile model) {
    ModelSpec spec = model.spec();
    return new Hyperparameters(
        spec.kind(),
        spec.layers(),
        spec.hidden(),
        learningRate,
        dropout,
        weightDecay,
        epochs,
        objective);
  }

  /** The flags of {@link #shapedLike}. */
  String shape() {
    return "--conv "
        + kind.name().toLowerCase(Locale.ROOT)
        + " --layers "
        + layers
        + " --hidden "
        + hidden;
  }

  /** What must be the same for a run to go on. The number of epochs need not be. */
  String flags() {
    return shape()
        + " --lr "
        + learningRate
        + " --dropout "
        + dropout
        + " --weight-decay "
        + weightDecay
        + objective.flags();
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
