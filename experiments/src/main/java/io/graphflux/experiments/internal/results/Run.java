package io.graphflux.experiments.internal.results;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One trial of one policy, which has either a summary or a failure.
 *
 * @param variables the swept values, in the file's order
 * @param repeat counted from 1
 */
public record Run(
    String policy,
    Map<String, String> variables,
    int repeat,
    List<Point> series,
    @Nullable Summary summary,
    @Nullable String failure) {
  public Run {
    if ((summary == null) == (failure == null)) {
      throw new IllegalArgumentException("A run has either a summary or a failure.");
    }
    variables = Collections.unmodifiableMap(new LinkedHashMap<>(variables));
    series = List.copyOf(series);
  }
}
