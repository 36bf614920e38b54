package io.graphflux.feed.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.feature.GraphFeatures;
import io.graphflux.live.internal.History;
import io.graphflux.stream.internal.source.FeedSample;
import io.graphflux.stream.internal.source.FeedSource;
import io.graphflux.stream.internal.source.FeedState;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.stream.internal.source.SamplerThreads;
import io.graphflux.stream.internal.source.Stage;
import io.graphflux.stream.internal.source.Thinning;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** Makes the recorded batches of a history on threads of this process. */
public final class LocalFeed implements FeedSource {
  private final History history;
  private final SamplerThreads threads;
  private final Runnable stopListening;
  private final Set<Waiter> waiters = ConcurrentHashMap.newKeySet();
  private volatile @Nullable RuntimeException ending;

  private record Waiter(long number, MonoSink<Long> sink) {}

  public LocalFeed(History history, int threadCount) {
    this.history = history;
    threads = new SamplerThreads(history.snapshot(history.latest().commit()).info(), threadCount);
    stopListening = history.onCommit(() -> waiters.forEach(this::answer));
  }

  /** Tells that no more batches will come. Whoever waits for one gets this instead. */
  public void end(RuntimeException cause) {
    ending = cause;
    waiters.forEach(this::answer);
  }

  @Override
  public Mono<FeedState> state() {
    return Mono.fromSupplier(() -> Recordings.state(history));
  }

  @Override
  public Mono<FeedSample> sample(long number, Thinning thinning, Requester order) {
    long asked = System.nanoTime();
    return Mono.<Long>create(
            sink -> {
              Waiter waiter = new Waiter(number, sink);
              waiters.add(waiter);
              sink.onCancel(() -> waiters.remove(waiter));
              answer(waiter);
            })
        .doOnNext(recorded -> order.spent(Stage.QUEUE, System.nanoTime() - asked))
        .flatMap(recorded -> make(recorded, thinning, order));
  }

  private void answer(Waiter waiter) {
    // Read first, since the last batch is recorded before the end is told.
    RuntimeException cause =
        history.isOpen() ? ending : new IllegalStateException("The live graph is closed.");
    if (history.isOpen() && waiter.number() < history.latest().batches()) {
      if (waiters.remove(waiter)) {
        waiter.sink().success(waiter.number());
      }
    } else if (cause != null && waiters.remove(waiter)) {
      waiter.sink().error(cause);
    }
  }

  private Mono<FeedSample> make(long number, Thinning thinning, Requester order) {
    AtomicReference<Recordings.Checked> checked = new AtomicReference<>();
    return threads
        .run(
            order,
            (sampler, reservation) -> {
              Recordings.Checked batch = Recordings.check(history, number, thinning);
              checked.set(batch);
              return sampler.sample(batch.plan(), 0, number, order.held(), reservation);
            })
        .map(block -> requireNonNull(checked.get()).with(block));
  }

  @Override
  public GraphFeatures features() {
    return history.snapshot(history.latest().commit()).features();
  }

  @Override
  public int parallelism() {
    return threads.count();
  }

  @Override
  public void close() {
    stopListening.run();
    threads.close();
  }
}
