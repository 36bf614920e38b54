package io.graphflux.stream.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.internal.Threads;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.SynchronousSink;
import reactor.core.scheduler.Schedulers;

/**
 * A window as a {@code Flux}. One thread for each subscription takes a batch for each unit of
 * demand, so no batch ever waits in an operator's queue, where a cancellation could lose it.
 */
public final class WindowFlux {
  private static final ThreadFactory TRAINER_THREADS = Threads.named("trainer");

  private WindowFlux() {}

  /** Signals what {@code handOver} makes of each batch. That function takes the batch over. */
  public static <R> Flux<R> of(Supplier<Window> open, Function<Batch, R> handOver) {
    return Flux.defer(
        () -> {
          Window window = open.get();
          if (!window.hasNext()) {
            window.close();
            return Flux.empty();
          }
          ExecutorService thread = Executors.newSingleThreadExecutor(TRAINER_THREADS);
          AtomicBoolean cancelled = new AtomicBoolean();
          return Flux.<R>generate(sink -> emit(window, handOver, sink, cancelled))
              .doOnTerminate(window::close)
              .subscribeOn(Schedulers.fromExecutor(task -> runUnlessEnded(thread, task)))
              .doOnCancel(
                  () -> {
                    cancelled.set(true);
                    window.close();
                  })
              .doFinally(signal -> thread.shutdown());
        });
  }

  private static <R> void emit(
      Window window,
      Function<Batch, R> handOver,
      SynchronousSink<R> sink,
      AtomicBoolean cancelled) {
    try {
      Batch batch = window.next();
      if (cancelled.get()) {
        batch.close();
        sink.complete();
        return;
      }
      sink.next(handOver.apply(batch));
      if (!window.hasNext()) {
        sink.complete();
      }
    } catch (InterruptedException | RuntimeException | VirtualMachineError | LinkageError e) {
      // Reactor would rethrow the last two, and leave the subscriber waiting.
      if (cancelled.get()) {
        sink.complete();
      } else {
        sink.error(e instanceof Error ? new GraphFluxException("The step failed: " + e, e) : e);
      }
    }
  }

  /** Demand may still arrive after the stream has ended, and then means nothing. */
  private static void runUnlessEnded(ExecutorService thread, Runnable task) {
    try {
      thread.execute(task);
    } catch (RejectedExecutionException e) {
      LoggerFactory.getLogger(WindowFlux.class).trace("Demand after the end", e);
    }
  }
}
