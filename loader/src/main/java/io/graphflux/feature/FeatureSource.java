package io.graphflux.feature;

import java.util.List;

/**
 * Gives the rows of a column of numbers for some ids. Every graph is one, and {@code
 * SampleSource.withFeatures} puts your own, such as a feature store, behind a node column. A source
 * may pass a request, or {@link FeatureRequest#forIds a part of it}, on to another.
 *
 * <p><b>A row must never change under a loader</b>, which may read it more than once and keep it on
 * a GPU. Gather a table that is being learnt inside the training step. Several threads call a
 * source at once, and it may block them.
 */
@FunctionalInterface
public interface FeatureSource {
  /** Writes a row for each id to {@link FeatureRequest#rows}. An exception fails the batch. */
  void read(FeatureRequest request);

  /** Reads all that one batch needs. A source that lies elsewhere can fetch them together. */
  default void readAll(List<FeatureRequest> requests) {
    requests.forEach(this::read);
  }
}
