package io.graphflux.experiments.internal.results;

/**
 * The interval of a run that ends at {@code seconds}. The percentiles are those of the batches that
 * arrived in it, and NaN if none did.
 */
public record Point(
    double seconds,
    double batchesPerSecond,
    double waitShare,
    long heldBytes,
    long budgetBytes,
    int queueDepth,
    int window,
    double p50Millis,
    double p90Millis,
    double p99Millis) {}
