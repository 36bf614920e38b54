package io.graphflux.transport.internal;

import java.util.function.BiFunction;
import reactor.core.publisher.Mono;

/**
 * What a fleet asks of one worker after another. It must be safe to repeat.
 *
 * @param name what an error calls it
 * @param endless whether it waits for as long as some worker says that it is yet to come
 */
record Errand<T>(
    String name, boolean endless, BiFunction<WorkerClient, Fetch.Claim, Mono<T>> request) {}
