package io.graphflux.stream.internal.source;

/**
 * How many batches a feeder has recorded.
 *
 * @param batches how many were recorded, which is the next one's number
 * @param oldest the first that is still retained
 * @param seeds of all batches so far
 */
public record FeedState(long batches, long oldest, long seeds) {}
