package io.graphflux.feed;

import io.graphflux.batch.Batch;
import io.graphflux.internal.Internal;
import io.graphflux.stream.internal.source.Thinning;
import java.util.Arrays;
import java.util.List;

/**
 * What a trainer does when batches are recorded faster than it takes them. Immutable.
 *
 * <p>Only {@link #every} slows a feeder's source: the feeder then commits one window ahead of the
 * trainer, and reads a few cuts more. Every lag skips a batch that would hold an erased node.
 *
 * <p><i>Thinning</i> drops some of a batch's seeds. It leaves at least one, and depends only on the
 * batch, the chance and what is spared. {@link Batch#keepChance} gives the chance, to weight the
 * loss by, or to make the batch again with {@link #keep}.
 */
public final class Lag {
  private enum Kind {
    EVERY,
    LATEST,
    THIN
  }

  private final Kind kind;
  private final long allowed;
  private final Thinning thinning;

  private Lag(Kind kind, long allowed, Thinning thinning) {
    this.kind = kind;
    this.allowed = allowed;
    this.thinning = thinning;
  }

  /** Takes every batch whole. A feeder then slows its source to the trainer's pace. */
  public static Lag every() {
    return new Lag(Kind.EVERY, Long.MAX_VALUE, Thinning.NONE);
  }

  /**
   * Takes the latest batch whenever the trainer asks for one, and skips those before it. Nothing is
   * prefetched.
   */
  public static Lag latest() {
    return new Lag(Kind.LATEST, Long.MAX_VALUE, Thinning.NONE);
  }

  /**
   * Takes every batch, but of one that has b later ones, b being more than {@code batchesBehind},
   * keeps each seed with the chance {@code batchesBehind / b}. {@link Batch#keepChance} tells the
   * chance.
   */
  public static Lag thin(int batchesBehind) {
    if (batchesBehind < 1) {
      throw new IllegalArgumentException(
          "Thinning starts at least 1 batch behind, not " + batchesBehind + ".");
    }
    return new Lag(Kind.THIN, batchesBehind, Thinning.NONE);
  }

  /** Keeps each seed with this chance, whatever the lag, and so makes a thinned batch again. */
  public static Lag keep(double chance) {
    return new Lag(Kind.THIN, Long.MAX_VALUE, new Thinning(chance, null, List.of()));
  }

  /**
   * Keeps every seed that has one of these values, such as a rare label, in a seed field or in an
   * integer column of the seed nodes.
   */
  public Lag spare(String column, long... values) {
    if (kind != Kind.THIN) {
      throw new IllegalArgumentException("Only thinning spares seeds. Start from Lag.thin.");
    }
    return new Lag(
        kind,
        allowed,
        new Thinning(thinning.keep(), column, Arrays.stream(values).boxed().toList()));
  }

  boolean slowsSource() {
    return kind == Kind.EVERY;
  }

  /** Whether it takes the latest batch, so that one which was made ahead would be stale. */
  @Internal
  public boolean skips() {
    return kind == Kind.LATEST;
  }

  /** Whether {@link #thinning} depends on how far behind a batch is. */
  boolean adapts() {
    return allowed != Long.MAX_VALUE;
  }

  Thinning thinning(long behind) {
    return behind <= allowed
        ? thinning
        : new Thinning((double) allowed / behind, thinning.column(), thinning.spared());
  }
}
