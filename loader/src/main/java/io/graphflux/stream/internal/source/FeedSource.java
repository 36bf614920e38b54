package io.graphflux.stream.internal.source;

import io.graphflux.feature.GraphFeatures;
import reactor.core.publisher.Mono;

/** The batches that a live graph has recorded, by number: in this process, or at workers. */
public interface FeedSource extends AutoCloseable {
  Mono<FeedState> state();

  /**
   * Makes a recorded batch in a block from the order, and waits for one that is not yet recorded.
   * The result is empty if the order gave no block.
   */
  Mono<FeedSample> sample(long number, Thinning thinning, Requester order);

  /** The node columns of the latest version, for as long as this is open. */
  GraphFeatures features();

  /** How many samples it can make at once. */
  int parallelism();

  @Override
  void close();
}
