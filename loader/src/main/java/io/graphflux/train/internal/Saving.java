package io.graphflux.train.internal;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What a run keeps.
 *
 * @param model where the model of the best epoch goes
 * @param checkpoint where the run's whole state goes, and from where it resumes if that is there
 * @param everySteps how often that is written within an epoch; with 0, once a minute
 */
public record Saving(@Nullable Path model, @Nullable Path checkpoint, int everySteps) {
  public static final Saving NOTHING = new Saving(null, null, 0);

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
}
