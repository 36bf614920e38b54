package io.graphflux.transport.internal.client;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Setting;
import io.graphflux.internal.Threads;
import io.graphflux.memory.internal.Block;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.stream.internal.source.Stage;
import io.graphflux.transport.internal.wire.Refusal;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Load balancing, hedging and failover over a loader's workers. Batches are deterministic, so
 * recovery is only a retry on another worker. Events are handled one at a time: on the pool's
 * thread, or for low latency on the thread that posts them.
 */
final class WorkerPool implements AutoCloseable {

  private static final ThreadFactory THREADS = Threads.named("worker-pool");
  private static final Duration TICK = Duration.ofMillis(20);

  /** An awaited batch is asked of a further worker after so many times that one's usual latency. */
  private static final int LATENCIES_TO_STRAGGLE = 3;

  private static final long SOONEST_HEDGE = Duration.ofMillis(50).toNanos();
  private static final long HEDGE_UNMEASURED = Duration.ofSeconds(1).toNanos();

  /** A worker with many clients may forget a plan again before the request that follows it. */
  private static final int MOST_RESENDS = 3;

  private static final Requester AWAITED =
      new Requester() {
        @Override
        public @Nullable Block reserve(long size) {
          return null;
        }

        @Override
        public boolean isAwaited() {
          return true;
        }
      };

  private final Roster roster;
  private final boolean inline;
  private final SerialExecutor events = new SerialExecutor();
  private final ClientSettings settings;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(THREADS);
  private final Set<Fetch<?>> fetches = new LinkedHashSet<>();
  private final Disposable listing;
  private volatile int threads;
  private boolean closed;

  @SuppressWarnings(
      "FutureReturnValueIgnored") // The ticks end with the thread, and run catches all.
  WorkerPool(Roster roster, ClientSettings settings, Flux<List<Endpoint>> workers, boolean inline) {
    this.roster = roster;
    this.inline = inline;
    this.settings = settings;
    countThreads();
    thread.scheduleWithFixedDelay(
        () -> events.run(() -> run(this::tick)),
        TICK.toMillis(),
        TICK.toMillis(),
        TimeUnit.MILLISECONDS);
    listing =
        workers.subscribe(listed -> post(() -> roster.replace(listed).forEach(this::withdraw)));
  }

  /** How many samples the workers that are ready make at once, and at least 1. */
  int threads() {
    return threads;
  }

  /** For a request that is not a loader's batch. Its caller is waiting, so it may be hedged. */
  <T> Mono<T> fetch(WorkerRequest<T> request) {
    return fetch(request, AWAITED);
  }

  /** As {@link BatchSource#sample}. */
  <T> Mono<T> fetch(WorkerRequest<T> request, Requester requester) {
    return Mono.create(
        sink -> {
          Fetch<T> fetch = new Fetch<>(request, requester, sink);
          if (!post(() -> fetches.add(fetch))) {
            sink.error(new IllegalStateException("The loader is closed."));
          }
          sink.onCancel(() -> post(() -> finish(fetch)));
        });
  }

  @Override
  public void close() {
    listing.dispose();
    post(
        () -> {
          closed = true;
          roster.replace(List.of());
        });
    Threads.shutDown(thread, settings.timeout());
  }

  private boolean post(Runnable event) {
    if (inline) {
      events.run(() -> run(event));
      return true;
    }
    try {
      thread.execute(() -> events.run(() -> run(event)));
      return true;
    } catch (RejectedExecutionException e) {
      return false;
    }
  }

  /** Handles an event, and then starts whatever can start. */
  private void run(Runnable event) {
    try {
      event.run();
      if (closed) {
        throw new IllegalStateException("The loader is closed.");
      }
      long now = System.nanoTime();
      roster.readmit(now, this::post);
      countThreads();
      fetches.stream()
          .filter(fetch -> fetch.attempts.isEmpty())
          .toList()
          .forEach(fetch -> place(fetch, now));
    } catch (RuntimeException | Error e) {
      RuntimeException failure =
          e instanceof RuntimeException known
              ? known
              : new GraphFluxException("The loader failed: " + e, e);
      List.copyOf(fetches).forEach(fetch -> fail(fetch, failure));
    }
  }

  private void countThreads() {
    threads = Math.max(1, roster.members().stream().mapToInt(WorkerConnection::threads).sum());
  }

  /**
   * A worker that has not failed on this batch comes first, and is worth asking however late it is.
   */
  private void place(Fetch<?> fetch, long now) {
    Optional<WorkerConnection> fresh =
        roster.fastest(now, member -> fetch.fits(member) && !fetch.failedOn.contains(member));
    Duration patience = Objects.requireNonNullElse(fetch.request.patience(), settings.patience());
    if (fresh.isEmpty() && !isOnlyPaused(fetch)) {
      fetch.stuckSince = OptionalLong.of(fetch.stuckSince.orElse(now));
      roster.recheck(now, member -> !fetch.fits(member));
      if (now - fetch.stuckSince.getAsLong() >= patience.toNanos()) {
        fail(
            fetch,
            new GraphFluxException(
                roster.errors(member -> !member.isReady() || fetch.fits(member))
                    + "No worker served "
                    + fetch.request.name()
                    + (fetch.request.patience() == null
                        ? " within "
                            + patience.toMillis() / 1000.0
                            + " s ("
                            + Setting.PATIENCE
                            + ")."
                        : ".")));
        return;
      }
    }
    fresh.or(() -> roster.fastest(now, fetch::mayAsk)).ifPresent(member -> ask(fetch, member, now));
  }

  private boolean isOnlyPaused(Fetch<?> fetch) {
    return fetch.request.endless()
        && roster.members().stream()
            .anyMatch(member -> member.isReady() && !fetch.failedOn.contains(member));
  }

  private void tick() {
    long now = System.nanoTime();
    for (Fetch<?> fetch : List.copyOf(fetches)) {
      for (Fetch.Attempt attempt : List.copyOf(fetch.attempts)) {
        if (Duration.ofNanos(now - attempt.start).compareTo(attempt.member.client.deadline()) > 0) {
          failed(fetch, attempt, new TimeoutException());
        }
      }
    }
    hedge();
  }

  /** Asks a further worker for a batch that the trainer has long been waiting for. */
  private void hedge() {
    long now = System.nanoTime();
    for (Fetch<?> fetch : fetches) {
      if (!fetch.attempts.isEmpty()
          && now - fetch.lastAsked > SOONEST_HEDGE
          && fetch.requester.isAwaited()) {
        roster
            .fastest(now, member -> !fetch.isAskedOf(member) && fetch.mayAsk(member))
            .filter(
                member ->
                    now - fetch.lastAsked
                        > (member.latency() == 0
                            ? HEDGE_UNMEASURED
                            : LATENCIES_TO_STRAGGLE * member.latency()))
            .ifPresent(
                member -> {
                  fetch.requester.retried("straggler");
                  ask(fetch, member, now);
                });
      }
    }
  }

  private <T> void ask(Fetch<T> fetch, WorkerConnection member, long now) {
    Fetch.Attempt attempt = new Fetch.Attempt(member, now);
    fetch.attempts.add(attempt);
    fetch.lastAsked = now;
    attempt.request.update(
        fetch
            .request
            .send()
            .apply(member.client, reserve -> fetch.claim(attempt, reserve))
            .retryWhen(
                Refusal.retry(HttpResponseStatus.NOT_FOUND, MOST_RESENDS)
                    .doBeforeRetryAsync(signal -> roster.sendPlanAgain(member)))
            // Errors end here, even late ones, which Reactor would otherwise log as dropped.
            .doOnError(failure -> post(() -> failed(fetch, attempt, failure)))
            .onErrorComplete()
            .contextWrite(WorkerClient.QUIET)
            .subscribe(sample -> post(() -> received(fetch, attempt, sample))));
  }

  private <T> void received(Fetch<T> fetch, Fetch.Attempt attempt, T sample) {
    if (fetch.attempts.contains(attempt)) {
      long now = System.nanoTime();
      attempt.member.served();
      // One that was asked earlier and is still not done takes at least this long.
      fetch.attempts.stream()
          .filter(each -> each.start - attempt.start <= 0)
          .forEach(each -> each.member.took(now - each.start, each.load));
      finish(fetch);
      fetch.sink.success(sample);
      // The batch could be made, so the fault was theirs.
      fetch.refusedBy.forEach(
          (member, cause) -> {
            if (member.isReady()) {
              setAside(member, cause, now);
            }
          });
    }
  }

  private void failed(Fetch<?> fetch, Fetch.Attempt attempt, Throwable failure) {
    if (!fetch.end(attempt)) {
      return;
    }
    WorkerConnection member = attempt.member;
    long now = System.nanoTime();
    if (failure instanceof SampleReceiver.NoBlock none) {
      if (none.isTaken) {
        member.took(now - attempt.start, attempt.load);
      } else {
        finish(fetch);
        fetch.sink.success();
      }
      return;
    }
    RuntimeException cause = member.client.explain(failure);
    fetch.failedOn.add(member);
    if (failure instanceof Refusal refusal && refusal.recurs()) {
      fail(fetch, cause);
    } else if (fetch.request.endless() && Refusal.isPending(failure)) {
      fetch.requester.spent(Stage.QUEUE, now - attempt.start);
      keepWaiting(fetch, member, cause, now);
    } else if (failure instanceof Refusal refusal
        && Refusal.has(HttpResponseStatus.SERVICE_UNAVAILABLE, refusal)) {
      fetch.requester.retried("overloaded");
      member.pause(now, refusal.retryAfter(), cause);
    } else if (Refusal.has(HttpResponseStatus.INTERNAL_SERVER_ERROR, failure)
        || Refusal.has(HttpResponseStatus.GONE, failure)
        || cause.equals(failure)) {
      refused(fetch, member, cause, now);
    } else {
      fetch.requester.retried("failure");
      setAside(member, cause, now);
    }
  }

  /** The others are asked in turn, as this worker may be the only one that lags. */
  private void keepWaiting(
      Fetch<?> fetch, WorkerConnection member, RuntimeException cause, long now) {
    fetch.stuckSince = OptionalLong.empty();
    member.pause(now, TICK.dividedBy(2), cause);
    if (roster.members().stream()
        .filter(WorkerConnection::isReady)
        .allMatch(fetch.failedOn::contains)) {
      fetch.failedOn.clear();
    }
  }

  /**
   * The worker cannot make the batch, or announced one that is past the budget. Either may be its
   * own fault.
   */
  private void refused(Fetch<?> fetch, WorkerConnection member, RuntimeException cause, long now) {
    fetch.refusedBy.put(
        member,
        cause.getCause() instanceof Refusal
            ? cause
            : member.client.explain(
                new IllegalArgumentException("it announced a batch past the budget")));
    member.pause(now, TICK, cause);
    if (roster.members().stream().allMatch(each -> each.isForeign() || !fetch.mayAsk(each))) {
      fail(fetch, cause);
    } else {
      fetch.requester.retried("failure");
    }
  }

  private void setAside(WorkerConnection member, RuntimeException cause, long now) {
    member.failed(now, cause, true);
    withdraw(member);
  }

  /** Takes back all that was asked of a worker. */
  private void withdraw(WorkerConnection member) {
    for (Fetch<?> fetch : fetches) {
      fetch.attempts.stream()
          .filter(attempt -> attempt.member.equals(member))
          .toList()
          .forEach(fetch::end);
    }
  }

  private void fail(Fetch<?> fetch, RuntimeException failure) {
    finish(fetch);
    fetch.sink.error(failure);
  }

  private void finish(Fetch<?> fetch) {
    fetches.remove(fetch);
    fetch.endAll();
  }
}
