package io.graphflux.transport.internal.client;

import io.graphflux.internal.Messages;
import io.graphflux.transport.internal.wire.Refusal;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.NOPLogger;
import reactor.core.Disposable;
import reactor.core.Disposables;

/**
 * One worker's health, backoff and latency, as its pool sees them. Only the pool's thread uses it.
 * Times come from {@link System#nanoTime}.
 */
final class WorkerConnection {

  private static final long FIRST_BACKOFF = Duration.ofMillis(100).toNanos();
  private static final long LONGEST_BACKOFF = Duration.ofSeconds(2).toNanos();

  /**
   * A worker that was slow gets another chance: for each such time without a request, it counts as
   * twice as fast.
   */
  private static final double HALF_LIFE = Duration.ofSeconds(2).toNanos();

  private static final double NEWEST_WEIGHT = 0.25;

  final WorkerClient client;

  /** Cancels the sending of the plan. */
  final Disposable.Swap joining = Disposables.swap();

  private final Logger log;
  private State state = State.DOWN;
  private int threads;
  private int inFlight;
  private long notBefore = System.nanoTime();
  private long backoff = FIRST_BACKOFF;
  private long lastUsed = notBefore;
  private long nextRecheck = notBefore;
  private double latency;
  private double service;
  private @Nullable RuntimeException lastError;

  private enum State {
    DOWN,
    JOINING,
    READY
  }

  WorkerConnection(WorkerClient client, boolean logs) {
    log = logs ? LoggerFactory.getLogger(WorkerConnection.class) : NOPLogger.NOP_LOGGER;
    this.client = client;
  }

  static String leftOut(RuntimeException cause) {
    return Messages.reason(cause) + " It is set aside, and tried again.";
  }

  /** How long to leave a worker alone that asks for this long. */
  static Duration limit(Duration hint) {
    return Duration.ofNanos(Math.min(hint.toNanos(), LONGEST_BACKOFF));
  }

  /** How many samples it makes at once; none unless it is ready. */
  int threads() {
    return state == State.READY ? threads : 0;
  }

  boolean isReady() {
    return state == State.READY;
  }

  boolean takesRequests(long now) {
    return state == State.READY && now - notBefore >= 0;
  }

  /** Whether to send it the plan now, which the caller then does. */
  boolean startJoining(long now) {
    boolean due = state == State.DOWN && now - notBefore >= 0;
    state = due ? State.JOINING : state;
    return due;
  }

  /** Whether to ask it now what it has, which the caller then does. */
  boolean startRecheck(long now) {
    boolean due = state == State.READY && now - nextRecheck >= 0;
    nextRecheck = due ? now + LONGEST_BACKOFF : nextRecheck;
    return due;
  }

  void joined(int itsThreads) {
    state = State.READY;
    threads = itsThreads;
  }

  /** Whether it has another graph or sampler, which says nothing about any batch. */
  boolean isForeign() {
    return state != State.READY && lastHad(HttpResponseStatus.CONFLICT);
  }

  Optional<RuntimeException> lastError() {
    return Optional.ofNullable(lastError);
  }

  /** Its expected wait for one more request. One that is not yet known comes first. */
  double cost(long now) {
    double faded = inFlight > 0 ? service : service * Math.pow(0.5, (now - lastUsed) / HALF_LIFE);
    return (inFlight + 1) * (faded + 1);
  }

  /** The usual time of a request, or 0 if none has ended. */
  double latency() {
    return latency;
  }

  /** Counts a request, and gives how many it then has. */
  int asked(long now) {
    lastUsed = now;
    return ++inFlight;
  }

  void ended() {
    inFlight--;
  }

  /** A request took this long, or was given up after it, as one of so many. */
  void took(long nanos, int load) {
    latency = latency == 0 ? nanos : latency + NEWEST_WEIGHT * (nanos - latency);
    service =
        service == 0
            ? (double) nanos / load
            : service + NEWEST_WEIGHT * ((double) nanos / load - service);
  }

  void served() {
    if (backoff > FIRST_BACKOFF) {
      log.info("Worker {} serves batches again.", client.endpoint());
    }
    backoff = FIRST_BACKOFF;
  }

  /** It stays ready, but gets no request for a while. */
  void pause(long now, Duration hint, RuntimeException cause) {
    lastError = cause;
    notBefore = now + limit(hint).toNanos();
  }

  /** It must take the plan again, after a wait that grows until it serves a batch. */
  void failed(long now, RuntimeException cause, boolean isNews) {
    if (isNews
        && (backoff == FIRST_BACKOFF
            || Stream.of(HttpResponseStatus.CONFLICT, HttpResponseStatus.UNAUTHORIZED)
                .anyMatch(status -> Refusal.has(status, cause.getCause()) != lastHad(status)))) {
      log.warn("{}", leftOut(cause));
    }
    state = State.DOWN;
    lastError = cause;
    notBefore = now + backoff / 2 + ThreadLocalRandom.current().nextLong(backoff / 2);
    backoff = Math.min(2 * backoff, LONGEST_BACKOFF);
  }

  private boolean lastHad(HttpResponseStatus status) {
    return lastError != null && Refusal.has(status, lastError.getCause());
  }
}
