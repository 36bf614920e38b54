package io.graphflux.transport.internal.client;

import io.graphflux.memory.internal.Block;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * What a fleet asks of one worker after another. It must be safe to repeat.
 *
 * @param name what an error calls it
 * @param endless whether it waits for as long as some worker says that it is yet to come
 * @param fits whether a worker has what it needs
 * @param patience how long it may go without a worker that serves it, unless that is the fleet's
 *     own
 */
record WorkerRequest<T>(
    String name,
    boolean endless,
    Predicate<WorkerClient> fits,
    @Nullable Duration patience,
    BiFunction<WorkerClient, Claim, Mono<T>> request) {
  WorkerRequest(String name, boolean endless, BiFunction<WorkerClient, Claim, Mono<T>> request) {
    this(name, endless, worker -> true, null, request);
  }

  /** An attempt's {@link Fetch#claim}. */
  interface Claim {
    SampleReceiver receiver(Supplier<@Nullable Block> reserve);
  }
}
