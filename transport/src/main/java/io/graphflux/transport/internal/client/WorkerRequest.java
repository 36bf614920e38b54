package io.graphflux.transport.internal.client;

import io.graphflux.memory.internal.Block;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * An idempotent request, which a pool may send to several workers.
 *
 * @param name what an error calls it
 * @param endless whether to keep waiting as long as a worker answers that the data is pending
 * @param fits whether a worker can serve it
 * @param patience how long it may go unserved, or null for the pool's own limit
 */
record WorkerRequest<T>(
    String name,
    boolean endless,
    Predicate<WorkerClient> fits,
    @Nullable Duration patience,
    BiFunction<WorkerClient, Claim, Mono<T>> send) {
  WorkerRequest(String name, boolean endless, BiFunction<WorkerClient, Claim, Mono<T>> send) {
    this(name, endless, worker -> true, null, send);
  }

  /** An attempt's {@link Fetch#claim}. */
  interface Claim {
    SampleReceiver receiver(Supplier<@Nullable Block> reserve);
  }
}
