package io.graphflux.tune.internal;

import io.graphflux.tune.Settings;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One measurement of a point of the search space. A failed one has a failure, and no figures.
 *
 * @param point values by the keys of a settings file
 */
public record Trial(
    Map<String, Object> point,
    double batchesPerSecond,
    double seedsPerSecond,
    double waitShare,
    long peakBytes,
    @Nullable String failure) {
  /** The window that stands for one that tunes itself. */
  public static final Long SELF_TUNING = 0L;

  static Trial failed(Map<String, Object> point, String failure) {
    return new Trial(point, Double.NaN, Double.NaN, Double.NaN, 0, failure);
  }

  static Settings settingsAt(Map<String, Object> point) {
    Map<String, Object> values = new LinkedHashMap<>(point);
    values.remove("window", SELF_TUNING);
    return Settings.of(values);
  }

  public Settings settings() {
    return settingsAt(point);
  }

  public boolean tunesItself() {
    return SELF_TUNING.equals(point.get("window"));
  }
}
