package io.graphflux.stream.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Threads;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.SynchronousSink;
import reactor.core.scheduler.Schedulers;

/**
 * A stream of batches as a {@code Flux}. One thread for each subscription takes a batch for each
 * unit of demand, so no batch ever waits in an operator's queue, where a cancellation could lose
 * it.
 */
public final class PullFlux {
  private static final ThreadFactory TRAINER_THREADS = Threads.named("trainer");

  private PullFlux() {}

  /** Signals what {@code handOver} makes of each batch. That function takes the batch over. */
  public static <T, R> Flux<R> of(Supplier<? extends Pull<T>> open, Function<T, R> handOver) {
    return Flux.defer(
        () -> {
          Pull<T> items = open.get();
          if (!items.hasNext()) {
            items.close();
            return Flux.empty();
          }
          ExecutorService thread = Threads.lenient(TRAINER_THREADS);
          AtomicBoolean cancelled = new AtomicBoolean();
          return Flux.<R>generate(sink -> emit(items, handOver, sink, cancelled))
              .doOnTerminate(items::close)
              .subscribeOn(Schedulers.fromExecutor(thread))
              .doOnCancel(
                  () -> {
                    cancelled.set(true);
                    items.close();
                  })
              .doFinally(signal -> thread.shutdown());
        });
  }

  private static <T, R> void emit(
      Pull<T> items, Function<T, R> handOver, SynchronousSink<R> sink, AtomicBoolean cancelled) {
    try {
      T batch = items.next();
      if (cancelled.get()) {
        items.release(batch);
        sink.complete();
        return;
      }
      sink.next(handOver.apply(batch));
      if (!items.hasNext()) {
        sink.complete();
      }
    } catch (InterruptedException | RuntimeException | VirtualMachineError | LinkageError e) {
      // Reactor would rethrow the last two, and leave the subscriber waiting.
      if (cancelled.get() || e instanceof Pull.End) {
        sink.complete();
      } else {
        sink.error(e instanceof Error ? new GraphFluxException("The step failed: " + e, e) : e);
      }
    }
  }
}
