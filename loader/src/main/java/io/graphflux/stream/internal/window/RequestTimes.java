package io.graphflux.stream.internal.window;

/**
 * One batch's way from request to arrival, less any wait for a thread or for events.
 *
 * @param serviceNanos sampling, gathering and transfer, which keep a thread or a link busy
 * @param delayNanos the rest, which other batches can overlap
 */
record RequestTimes(long serviceNanos, long delayNanos) {}
