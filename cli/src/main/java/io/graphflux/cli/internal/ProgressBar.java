package io.graphflux.cli.internal;

import io.graphflux.internal.Messages;
import java.time.Duration;
import java.util.Locale;

/**
 * A bar that a terminal redraws. In a log it is a line now and then, once work has taken a while.
 */
final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 24;
  private static final Duration REDRAW = Duration.ofMillis(100);
  private static final Duration LOG_LINE = Duration.ofSeconds(5);
  private static final String CLEAR_LINE = "\r\033[K";

  private final Console console;
  private long shownAt = System.nanoTime();

  ProgressBar(Console console) {
    this.console = console;
  }

  /** Shows how much of a step is done. A step of unknown length, NaN, is not reported twice. */
  void show(String step, double share) {
    boolean isDue =
        System.nanoTime() - shownAt >= (console.terminal() ? REDRAW : LOG_LINE).toNanos();
    if (isDue || (console.terminal() && Double.isNaN(share))) {
      shownAt = System.nanoTime();
      String line =
          Messages.printable(Double.isNaN(share) ? step + "..." : bar(share) + " " + step);
      console.err().print(console.terminal() ? CLEAR_LINE + line : line + System.lineSeparator());
    }
  }

  /** A line that stays. */
  void notice(String line) {
    close();
    console.notice(line);
  }

  /** Clears the bar, so that the next line stands alone. */
  @Override
  public void close() {
    if (console.terminal()) {
      console.err().print(CLEAR_LINE);
    }
  }

  static String bar(double share) {
    int filled = (int) (Math.min(share, 1) * WIDTH);
    return String.format(
        Locale.ROOT,
        "[%s%s] %3d%%",
        "#".repeat(filled),
        "-".repeat(WIDTH - filled),
        (int) (Math.min(share, 1) * 100));
  }
}
