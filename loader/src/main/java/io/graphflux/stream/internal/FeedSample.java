package io.graphflux.stream.internal;

import io.graphflux.sample.internal.SampleBlock;

/**
 * A recorded batch, made.
 *
 * @param seedsBefore of all earlier batches
 * @param recordedSeeds its own, before any thinning
 */
public record FeedSample(
    SampleBlock block, String graphVersion, long seedsBefore, int recordedSeeds, FeedState state) {}
