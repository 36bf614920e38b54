package io.graphflux.train.internal;

/** The settings of a training run that are not in its plan. */
public record Hyperparameters(
    int hidden, float learningRate, float dropout, float weightDecay, int epochs) {
  private static final int WIDEST = 16_384;

  public Hyperparameters {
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

  private static void check(boolean holds, String flag, String range, Object value) {
    if (!holds) {
      throw new IllegalArgumentException(flag + " must be " + range + ", not " + value + ".");
    }
  }
}
