package io.graphflux.feed.internal;

import io.graphflux.feature.GraphFeatures;
import io.graphflux.live.internal.History;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.stream.internal.source.SamplerThreads;
import io.graphflux.stream.internal.source.Stage;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** Samples a live graph's recorded batches on threads of this process. */
public final class LocalFeed implements BatchSource<BatchSource.Recorded> {
  private static final AtomicLong FEEDS = new AtomicLong();

  private final String name = "local-" + FEEDS.getAndIncrement();
  private final History history;
  private final SamplerThreads threads;
  private final Runnable stopListening;
  private final Set<Waiter> waiters = ConcurrentHashMap.newKeySet();
  private volatile @Nullable RuntimeException ending;

  private record Waiter(long number, MonoSink<Long> sink) {}

  public LocalFeed(History history, int threadCount) {
    this.history = history;
    threads = new SamplerThreads(threadCount);
    stopListening = history.onCommit(() -> waiters.forEach(this::answer));
  }

  /** Tells that no more batches will come. Whoever waits for one gets this instead. */
  public void end(RuntimeException cause) {
    ending = cause;
    waiters.forEach(this::answer);
  }

  public Feed asFeed() {
    return new Feed(
        this,
        Mono.fromSupplier(() -> Recordings.state(history)),
        number -> Mono.fromSupplier(() -> Recordings.plan(history, number)));
  }

  @Override
  public Mono<Answer> sample(Recorded request, Requester order) {
    long asked = System.nanoTime();
    history.activity().followers.note(name, request.number() + 1);
    return Mono.<Long>create(
            sink -> {
              Waiter waiter = new Waiter(request.number(), sink);
              waiters.add(waiter);
              sink.onCancel(() -> waiters.remove(waiter));
              answer(waiter);
            })
        .doOnNext(recorded -> order.spent(Stage.QUEUE, System.nanoTime() - asked))
        .flatMap(
            recorded ->
                threads.sample(() -> Recordings.job(history, recorded, request.thinning()), order));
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
    history.activity().followers.forget(name);
    threads.close();
  }
}
