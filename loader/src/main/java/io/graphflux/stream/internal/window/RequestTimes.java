package io.graphflux.stream.internal.window;

/**
 * The latency of one batch from request to arrival, without any wait for a thread or for events.
 *
 * @param serviceNanos sampling, gathering and transfer, which keep a thread or a link busy
 * @param delayNanos the rest, which other batches can overlap
 */
record RequestTimes(long serviceNanos, long delayNanos) {}
