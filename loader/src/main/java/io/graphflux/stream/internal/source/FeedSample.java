package io.graphflux.stream.internal.source;

import io.graphflux.sample.internal.block.SampleBlock;

/**
 * A recorded batch, made.
 *
 * @param seedsBefore of all earlier batches
 * @param recordedSeeds its own, before any thinning
 */
public record FeedSample(
    SampleBlock block, String graphVersion, long seedsBefore, int recordedSeeds, FeedState state) {}
