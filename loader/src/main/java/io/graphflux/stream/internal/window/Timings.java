package io.graphflux.stream.internal.window;

import static java.util.Objects.requireNonNull;

import io.graphflux.stream.internal.source.Stage;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Sums a loader's time by stage, and names its bottleneck. */
public final class Timings {
  /** A trainer that waits for less than this share of its time is what holds the stream back. */
  private static final double FED = 0.1;

  private final Meters meters;
  private final Map<Stage, LongAdder> stages = new EnumMap<>(Stage.class);
  private final LongAdder waiting = new LongAdder();
  private final LongAdder stepping = new LongAdder();
  private final LongAdder starving = new LongAdder();

  public Timings(Meters meters) {
    this.meters = meters;
    Arrays.stream(Stage.values()).forEach(stage -> stages.put(stage, new LongAdder()));
  }

  Meters meters() {
    return meters;
  }

  void spent(Stage stage, long nanos) {
    requireNonNull(stages.get(stage)).add(nanos);
    meters.time(stage, nanos);
  }

  /** The trainer waited for a batch, after a step on the one before. */
  void delivered(long stepNanos, long waitNanos, boolean heldBackByMemory) {
    stepping.add(stepNanos);
    waiting.add(waitNanos);
    starving.add(heldBackByMemory ? waitNanos : 0);
    meters.time("trainer.wait", waitNanos);
  }

  /** Forgets what a warm-up took. */
  public void reset() {
    Stream.concat(stages.values().stream(), Stream.of(waiting, stepping, starving))
        .forEach(LongAdder::reset);
  }

  /** {@code trainer}, {@code memory}, or the stage of making a batch that took longest. */
  public String bottleneck() {
    return bottleneck((double) waiting.sum() / (waiting.sum() + stepping.sum()));
  }

  /** The same, for a trainer that knows the share of its time that it waited. */
  public String bottleneck(double waitShare) {
    if (!(waitShare > FED)) {
      return "trainer";
    }
    if (2 * starving.sum() > waiting.sum()) {
      return "memory";
    }
    return Stream.of(Stage.SAMPLE, Stage.GATHER, Stage.TRANSFER)
        .max(Comparator.comparingLong(stage -> requireNonNull(stages.get(stage)).sum()))
        .orElseThrow()
        .toString();
  }
}
