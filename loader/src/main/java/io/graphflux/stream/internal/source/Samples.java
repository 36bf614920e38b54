package io.graphflux.stream.internal.source;

import io.graphflux.sample.internal.block.SampleBlock;
import reactor.core.publisher.Mono;

/** What a window asks for its batches. */
public interface Samples {
  long batchCount();

  /** How many samples it can make at once. */
  int parallelism();

  /** Throws if the graph has gone, so that a loader fails without first draining its queue. */
  void checkGraph();

  /**
   * Makes sure that no sample so far was made of damaged bytes, and may block. A stream calls it
   * before its last batch, so a source that makes sure of each sample needs to do nothing.
   */
  default void checkFiles() {}

  /**
   * Makes one sample in a block from the order, which stays the caller's. The result is empty if
   * the order gave none.
   */
  Mono<SampleBlock> sample(long epoch, long number, Requester order);
}
