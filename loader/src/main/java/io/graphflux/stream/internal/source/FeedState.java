package io.graphflux.stream.internal.source;

/**
 * How far a recording has come.
 *
 * @param batches how many were recorded, which is the next one's number
 * @param oldest the first that is still retained
 * @param seeds of all batches so far
 */
public record FeedState(long batches, long oldest, long seeds) {}
