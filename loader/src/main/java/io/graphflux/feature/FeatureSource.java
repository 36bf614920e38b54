package io.graphflux.feature;

import java.util.List;

/**
 * Reads the rows of a numeric column for some node ids. Every graph is one, and {@code
 * SampleSource.withFeatures} supplies a node column from your own, such as a feature store. Sources
 * compose: a cache answers what it has, and passes {@link FeatureRequest#forIds the misses} on to
 * another, such as {@code SampleSource.features()}.
 *
 * <p><b>A row must not change while a loader is open</b>, since the loader may read it twice or
 * cache it on a GPU. Gather an embedding table that is being trained inside the training step. A
 * source runs in the trainer's process, for loaders and for {@code OnDemand}. Several threads call
 * it at once, and it may block them.
 */
@FunctionalInterface
public interface FeatureSource {
  /**
   * Writes a row for each id to {@link FeatureRequest#rows}. A row that is not written is zeros. An
   * exception fails the batch.
   */
  void read(FeatureRequest request);

  /** Reads all that one batch needs. A source that lies elsewhere can fetch them together. */
  default void readAll(List<FeatureRequest> requests) {
    requests.forEach(this::read);
  }
}
