package io.graphflux.train.internal;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files that a training run writes.
 *
 * @param model where the model of the best epoch goes
 * @param checkpoint where the run's whole state goes, and from where it resumes if that is there
 * @param everySteps how often that is written within an epoch; with 0, once a minute
 */
public record Saving(@Nullable Path model, @Nullable Path checkpoint, int everySteps) {
  public static final Saving NOTHING = new Saving(null, null, 0);
  private static final long MINUTE_NANOS = Duration.ofMinutes(1).toNanos();

  public Saving {
    if (everySteps < 0 || (everySteps > 0 && checkpoint == null)) {
      throw new IllegalArgumentException(
          "--checkpoint-every is a number of steps, and needs --checkpoint.");
    }
    if (model != null
        && checkpoint != null
        && model.toAbsolutePath().normalize().equals(checkpoint.toAbsolutePath().normalize())) {
      throw new IllegalArgumentException("Give --save and --checkpoint two files.");
    }
  }

  /** Fails now, and not after the training, if a file could not be written. */
  void checkWritable() {
    Stream.of(model, checkpoint).filter(Objects::nonNull).forEach(ModelFile::checkWritable);
  }

  /** Whether to save, so many steps and nanoseconds after the last time. */
  boolean isDue(long steps, long nanos) {
    return everySteps > 0 ? steps >= everySteps : steps > 0 && nanos >= MINUTE_NANOS;
  }
}
