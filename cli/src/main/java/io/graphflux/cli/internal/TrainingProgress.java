package io.graphflux.cli.internal;

import io.graphflux.train.internal.Training;
import java.util.Locale;

/** Shows training progress as a bar, and prints a line after each epoch. */
record TrainingProgress(ProgressBar bar, int epochs, String metric) implements Training.Listener {
  @Override
  public void noticed(String line) {
    bar.notice(line);
  }

  @Override
  public void stepped(long steps, long totalSteps) {
    bar.show("batch " + steps + "/" + totalSteps, (double) steps / totalSteps);
  }

  @Override
  public void finished(Training.Epoch epoch) {
    String accuracy =
        Double.isNaN(epoch.valScore())
            ? ""
            : String.format(Locale.ROOT, "  val %s %.3f", metric, epoch.valScore());
    bar.notice(
        String.format(
            Locale.ROOT,
            "%s epoch %d/%d  loss %.3f%s  %.2f s",
            ProgressBar.bar((epoch.index() + 1.0) / epochs),
            epoch.index() + 1,
            epochs,
            epoch.loss(),
            accuracy,
            epoch.seconds()));
  }
}
