package io.graphflux.stream;

import io.graphflux.draw.internal.GraphSnapshot;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Internal;
import io.graphflux.sample.CustomSampler;
import io.graphflux.sample.Plan;
import io.graphflux.stream.internal.FeedSource;
import io.graphflux.stream.internal.LocalSource;
import io.graphflux.stream.internal.OpenSource;

/**
 * Where samples are made: on threads of this process, or by workers. A source holds nothing open,
 * and can serve any number of loaders. Only GraphFlux implements it.
 */
public interface SampleSource {
  /** Samples a graph on each loader's own threads. Loaders do not close the graph. */
  static SampleSource of(Graph graph) {
    return LocalSource.of(new GraphSnapshot(graph));
  }

  /**
   * Gathers a graph's columns for a sampler of your own, which has so many batches in an epoch. A
   * loader's plan then names only the columns.
   */
  static SampleSource of(Graph graph, long batchCount, CustomSampler sampler) {
    return LocalSource.of(new GraphSnapshot(graph), batchCount, sampler);
  }

  /** Describes the graph. It may ask over the network. */
  GraphInfo info();

  /** Checks the plan and pins the graph's version. The loader closes the result. */
  @Internal
  OpenSource open(Plan plan, Flow flow);

  /** Opens the batches that a live graph has recorded. The follower closes the result. */
  @Internal
  default FeedSource openFeed(Flow flow) {
    throw new IllegalArgumentException(
        "This source has no recorded batches. Follow workers, or the LiveGraph itself.");
  }
}
