package io.graphflux.stream.internal.source;

import io.graphflux.sample.internal.block.SampleBlock;
import org.jspecify.annotations.Nullable;

/**
 * A sample, and the version of the graph that it was drawn from.
 *
 * @param inFeed null unless it is a recorded batch
 */
public record Answer(SampleBlock block, String graphVersion, @Nullable InFeed inFeed) {
  /**
   * Where a recorded batch stands.
   *
   * @param seedsBefore of all earlier batches
   * @param recordedSeeds its own, before any thinning
   */
  public record InFeed(long seedsBefore, int recordedSeeds, FeedState state) {}

  public Answer(SampleBlock block, String graphVersion) {
    this(block, graphVersion, null);
  }
}
