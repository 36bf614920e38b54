package io.graphflux.experiments.internal.results;

/**
 * The totals of one run.
 *
 * @param bottleneck trainer, memory, sample, gather, transfer, window (too small a fixed window for
 *     the latency), link (its delay) or events (their source)
 */
public record Summary(
    long batches,
    double batchesPerSecond,
    double waitShare,
    long peakBytes,
    long meanBytes,
    double p50Millis,
    double p90Millis,
    double p99Millis,
    long skippedBatches,
    long skippedSeeds,
    String bottleneck) {}
