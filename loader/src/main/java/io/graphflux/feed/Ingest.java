package io.graphflux.feed;

import io.graphflux.GraphFluxException;
import io.graphflux.feed.internal.EventBatcher;
import io.graphflux.feed.internal.EventBuffer;
import io.graphflux.feed.internal.FeedMeters;
import io.graphflux.feed.internal.FeedSeeds;
import io.graphflux.feed.internal.Recording;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.Threads;
import io.graphflux.live.Event;
import io.graphflux.live.internal.Change;
import io.graphflux.live.internal.History;
import io.graphflux.live.internal.event.EventData;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** One run of a feeder: a thread that commits each cut of events, and records its batch. */
final class Ingest {
  private static final ThreadFactory WRITERS = Threads.named("feed-writer");
  private static final int READ_AHEAD = 128;

  private final History history;
  private final @Nullable FeedSeeds seeding;
  private final EventBatcher cutter;
  private final Consumer<Reject> onReject;
  private final Consumer<FeedCounts> onProgress;
  private final Optional<MeterRegistry> registry;
  private final CompletableFuture<FeedCounts> result = new CompletableFuture<>();
  private final Object counting = new Object();
  private FeedCounts counts = FeedCounts.NONE;
  private volatile @Nullable Thread writer;
  private long place;

  /** Batches from this number on wait for the trainer. */
  private long allowed = Long.MAX_VALUE;

  private boolean stopping;

  Ingest(
      History history,
      @Nullable FeedSeeds seeding,
      EventBatcher cutter,
      Consumer<Reject> onReject,
      Consumer<FeedCounts> onProgress,
      Optional<MeterRegistry> registry) {
    this.registry = registry;
    this.history = history;
    this.seeding = seeding;
    this.cutter = cutter;
    this.onReject = onReject;
    this.onProgress = onProgress;
  }

  /** The result comes once all that was taken from the source is committed. */
  CompletableFuture<FeedCounts> start(Flux<Event> events) {
    Thread thread = WRITERS.newThread(() -> run(events));
    writer = thread;
    thread.start();
    return result;
  }

  /** Lets the batches below a number be recorded, and no more. */
  synchronized void allow(long batches) {
    allowed = batches;
    notifyAll();
  }

  /** Cancels the source, and waits where it may until what was taken from it is committed. */
  void stop() {
    synchronized (this) {
      stopping = true;
      notifyAll();
    }
    if (result.isDone()) {
      return;
    }
    cutter.intake().stop();
    result.exceptionally(
        failure -> {
          LoggerFactory.getLogger(Feeder.class)
              .warn("The feed failed as it stopped: {}", Messages.reason(failure));
          return FeedCounts.NONE;
        });
    boolean writerNeedsThisThread =
        Thread.currentThread().equals(writer) || Thread.holdsLock(counting);
    if (!writerNeedsThisThread && !Schedulers.isInNonBlockingThread()) {
      result.exceptionally(failure -> FeedCounts.NONE).join();
    }
  }

  void count(UnaryOperator<FeedCounts> change) {
    synchronized (counting) {
      counts = change.apply(counts);
      onProgress.accept(counts);
    }
  }

  private void run(Flux<Event> events) {
    EventBuffer intake = cutter.intake();
    Throwable failure;
    Disposable meters = Disposables.disposed();
    try {
      meters = registry.map(own -> FeedMeters.keepIn(own, history)).orElse(meters);
      intake.read(events);
      for (List<EventData> cut = cutter.next(); !cut.isEmpty(); cut = cutter.next()) {
        commit(cut);
        awaitTrainer();
      }
      failure = intake.failure().orElse(null);
    } catch (InterruptedException | RuntimeException e) {
      failure = e;
    } catch (Error e) {
      failure = new GraphFluxException("The feed failed: " + e, e);
    }
    intake.stop();
    meters.dispose();
    FeedCounts last;
    synchronized (counting) {
      last = counts;
    }
    if (failure == null) {
      result.complete(last);
    } else {
      result.completeExceptionally(failure);
    }
  }

  private synchronized void awaitTrainer() throws InterruptedException {
    while (!stopping && history.latest().batches() >= allowed) {
      wait();
    }
  }

  /**
   * If the handler stops the feed at an event, the events before it are staged again, so that the
   * source's offset stays before the one that was refused.
   */
  private void commit(List<EventData> cut) {
    int[] reached = {-1};
    try {
      commit(
          cut,
          (reason, at) -> {
            reached[0] = at;
            onReject.accept(new Reject(cut.get(at), place + at, reason));
            reached[0] = -1;
          });
    } catch (RuntimeException e) {
      if (reached[0] > 0) {
        commit(cut.subList(0, reached[0]), (reason, at) -> {});
      }
      throw e;
    }
    place += cut.size();
  }

  private void commit(List<EventData> cut, ObjIntConsumer<String> refuse) {
    int accepted = 0;
    int refused = 0;
    Optional<Recording> batch;
    long start = System.nanoTime();
    try (Change change = history.begin()) {
      FeedSeeds.Draft seeds = seeding == null ? null : seeding.start(change);
      for (int at = 0; at < cut.size(); at++) {
        if (at % READ_AHEAD == 0) {
          change.expect(cut.subList(at, Math.min(cut.size(), at + READ_AHEAD)));
        }
        String reason = stage(cut.get(at), change, seeds);
        if (reason != null) {
          refuse.accept(reason, at);
          refused += cut.get(at).size();
        } else {
          accepted += cut.get(at).size();
        }
      }
      batch = seeds == null ? Optional.empty() : seeds.finish();
      batch.ifPresentOrElse(own -> change.commit(own.toBytes(), own.size()), change::commit);
    }
    history.activity().commits.addSince(start);
    history.activity().events.add(accepted);
    history.activity().rejects.add(refused);
    int taken = accepted;
    int rejected = refused;
    count(before -> before.afterCommit(taken, rejected, batch.isPresent()));
  }

  /** Why the event was rejected, or null. */
  private @Nullable String stage(EventData event, Change change, FeedSeeds.@Nullable Draft seeds) {
    boolean isStray = (seeding == null || !seeding.takesLabels()) && hasLabel(event);
    try {
      if (seeds == null || isStray) {
        change.addWhole(event, change::add);
      } else {
        seeds.addWhole(event);
      }
      return null;
    } catch (IllegalArgumentException e) {
      return isStray
          ? Setting.spell(
              "This feed takes no labels. Give it a plan, and name the labels' columns with "
                  + Setting.LABELS
                  + " or Feeder.labels.")
          : Messages.reason(e);
    }
  }

  private static boolean hasLabel(EventData event) {
    return event.kind() == EventData.Kind.LABEL
        || (event.kind() == EventData.Kind.GROUP
            && event.members().stream().anyMatch(Ingest::hasLabel));
  }
}
