package io.graphflux.feed.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Threads;
import io.graphflux.live.Event;
import io.graphflux.live.internal.event.EventData;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/**
 * Subscribes to a feeder's events on a thread of its own, and buffers them for the writer. It
 * requests only as many as the buffer has room for, so a slow writer backpressures the source.
 */
public final class EventBuffer extends BaseSubscriber<Event> {
  private static final ThreadFactory READERS = Threads.named("feed-reader");

  /** How long an event that the source has already let go of may take to arrive after a stop. */
  private static final Duration LAST_EVENT = Duration.ofMillis(200);

  private final int room;
  private final ExecutorService reader = Threads.lenient(this::newReader);
  private List<EventData> queue = new ArrayList<>();

  /** The events in the queue, with each member of a group. */
  private long queued;

  private long firstArrival;
  private int wanted = Integer.MAX_VALUE;
  private boolean ended;
  private @Nullable Throwable failure;

  /** Some events in order, the first of which came at this {@link System#nanoTime}. */
  public record Run(List<EventData> events, long arrival) {}

  public EventBuffer(int room) {
    this.room = room;
  }

  public void read(Flux<Event> events) {
    events.subscribeOn(Schedulers.fromExecutor(reader)).subscribe(this);
  }

  /** Reactor passes errors of the JVM to the thread, which would leave the taker waiting. */
  private Thread newReader(Runnable work) {
    Thread thread = READERS.newThread(work);
    thread.setUncaughtExceptionHandler(
        (failed, error) ->
            hookOnError(new GraphFluxException("The source failed: " + error, error)));
    return thread;
  }

  /** Waits for an event. The run is empty only at the end. */
  public Run take() throws InterruptedException {
    return take(1, Long.MAX_VALUE);
  }

  /** Waits until there are so many events, or so long, or the end, and takes all that there are. */
  public Run take(int least, long nanos) throws InterruptedException {
    Run run;
    synchronized (this) {
      wanted = Math.min(least, room);
      long start = System.nanoTime();
      for (long left = nanos;
          queued < wanted && !ended && left > 0;
          left = nanos - (System.nanoTime() - start)) {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
      wanted = Integer.MAX_VALUE;
      run = new Run(queue, firstArrival);
      queue = new ArrayList<>(queue.size());
      queued = 0;
    }
    if (!run.events().isEmpty()) {
      request(run.events().size());
    }
    return run;
  }

  /** Cancels the source. What it has already given can still be taken. */
  public void stop() {
    cancel();
    Threads.shutDown(reader, Schedulers.isInNonBlockingThread() ? Duration.ZERO : LAST_EVENT);
    hookOnComplete();
  }

  /** What the source failed with, if it did. */
  public synchronized Optional<Throwable> failure() {
    return Optional.ofNullable(failure);
  }

  @Override
  protected void hookOnSubscribe(Subscription subscription) {
    request(room);
  }

  @Override
  protected synchronized void hookOnNext(Event event) {
    if (queue.isEmpty()) {
      firstArrival = System.nanoTime();
    }
    queue.add(event.data());
    queued += Math.max(1, event.data().size());
    if (queued >= wanted) {
      notifyAll();
    }
  }

  @Override
  protected synchronized void hookOnError(Throwable error) {
    failure = error;
    hookOnComplete();
  }

  @Override
  protected synchronized void hookOnComplete() {
    ended = true;
    notifyAll();
  }
}
