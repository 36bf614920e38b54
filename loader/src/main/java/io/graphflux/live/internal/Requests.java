package io.graphflux.live.internal;

import io.graphflux.internal.Threads;
import io.graphflux.live.internal.log.Addition;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * Executes schema changes and erasures for a store's writer, including those that arrive in its
 * {@link Mailbox}.
 */
final class Requests implements AutoCloseable {
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(50);
  private static final Duration LONGEST_CLOSE = Duration.ofHours(1);

  private final Path store;
  private final History history;
  private final LiveWriter writer;
  private final boolean isReplica;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Threads.named("requests"));

  Requests(Path store, History history, LiveWriter writer, boolean isReplica) {
    this.store = store;
    this.history = history;
    this.writer = writer;
    this.isReplica = isReplica;
  }

  @SuppressWarnings(
      "FutureReturnValueIgnored") // The looks end with the thread, and each catches all.
  void start() {
    thread.scheduleWithFixedDelay(
        this::look, BETWEEN_LOOKS.toMillis(), BETWEEN_LOOKS.toMillis(), TimeUnit.MILLISECONDS);
  }

  private void look() {
    try {
      writer.resumeErasure();
      new Mailbox(store).answerAll(this::carryOut);
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(Requests.class).debug("A request waits for the next look", e);
    }
  }

  Request.Outcome carryOut(Request request) {
    return carryOut(request, outcome -> {});
  }

  private Request.Outcome carryOut(Request request, Consumer<Request.Outcome> onStart) {
    if (isReplica) {
      throw new IllegalArgumentException(
          store
              + " is a replica. Make the change on the store that it follows, and the replica will"
              + " get it.");
    }
    return request.keys().isEmpty() ? alter(request.additions()) : erase(request, onStart);
  }

  private Request.Outcome alter(List<Addition> additions) {
    // The new columns lie in a temporary file until compaction stores them.
    long room =
        Math.min(
                store.toFile().getUsableSpace(),
                Path.of(System.getProperty("java.io.tmpdir")).toFile().getUsableSpace())
            / 2;
    try (Change change = history.begin()) {
      long latest = history.latest().commit();
      boolean isNew = change.reshape(additions, history.snapshot(latest).info(), room);
      return new Request.Outcome(isNew ? change.commit().commit() : latest, List.of());
    }
  }

  private Request.Outcome erase(Request request, Consumer<Request.Outcome> onStart) {
    Request.Outcome outcome;
    try (Change change = history.begin()) {
      ErasurePlan erasing =
          history.read(
              state ->
                  ErasurePlan.of(
                      history, state, request.nodeType(), request.keys(), request.kept()));
      outcome =
          new Request.Outcome(
              history.latest().commit() + 1,
              erasing.unknown().stream().map(request.keys()::indexOf).toList());
      onStart.accept(outcome);
      change.erase(erasing);
    }
    writer.compactUpTo(outcome.commit());
    return outcome;
  }

  /**
   * Lets a request that is under way end. The last look is the only one of a writer that was open
   * for a moment, which must still finish an erasure that a kill has left.
   */
  @Override
  public void close() {
    if (!thread.isShutdown()) {
      Threads.shutDown(thread, LONGEST_CLOSE);
      look();
    }
  }
}
