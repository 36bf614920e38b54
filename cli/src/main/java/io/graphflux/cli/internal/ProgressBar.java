package io.graphflux.cli.internal;

import io.graphflux.train.internal.NodeTraining;
import java.util.Locale;

/** Shows a training run: a bar that a terminal redraws, and a line for each epoch that stays. */
final class ProgressBar implements NodeTraining.Listener, AutoCloseable {
  private static final int WIDTH = 24;
  private static final long REDRAW_NANOS = 100_000_000;
  private static final String CLEAR_LINE = "\r\033[K";

  private final Console console;
  private final int epochs;
  private double share;
  private long drawnAt = System.nanoTime() - REDRAW_NANOS;

  ProgressBar(Console console, int epochs) {
    this.console = console;
    this.epochs = epochs;
  }

  @Override
  public void stepped(long steps, long totalSteps) {
    share = (double) steps / totalSteps;
    if (console.terminal() && System.nanoTime() - drawnAt >= REDRAW_NANOS) {
      drawnAt = System.nanoTime();
      console.err().print(CLEAR_LINE + bar() + " batch " + steps + "/" + totalSteps);
    }
  }

  @Override
  public void finished(NodeTraining.Epoch epoch) {
    close();
    String accuracy =
        Double.isNaN(epoch.valAccuracy())
            ? ""
            : String.format(Locale.ROOT, "  val accuracy %.3f", epoch.valAccuracy());
    console.notice(
        String.format(
            Locale.ROOT,
            "%s epoch %d/%d  loss %.3f%s  %.2f s",
            bar(),
            epoch.index() + 1,
            epochs,
            epoch.loss(),
            accuracy,
            epoch.seconds()));
  }

  /** Clears the bar, so that the next line stands alone. */
  @Override
  public void close() {
    if (console.terminal()) {
      console.err().print(CLEAR_LINE);
    }
  }

  private String bar() {
    int filled = (int) (share * WIDTH);
    return String.format(
        Locale.ROOT,
        "[%s%s] %3d%%",
        "#".repeat(filled),
        "-".repeat(WIDTH - filled),
        (int) (share * 100));
  }
}
