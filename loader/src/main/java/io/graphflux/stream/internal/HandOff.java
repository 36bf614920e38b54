package io.graphflux.stream.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.internal.Threads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A stream of batches whose next one a second thread moves to the device, while the trainer works
 * on this one.
 */
public final class HandOff<T> implements Pull<T> {
  private static final ThreadFactory THREADS = Threads.named("hand-off");
  private static final Duration LONGEST_CLOSE = Duration.ofSeconds(10);

  private final Pull<Batch> batches;
  private final Function<Batch, T> move;
  private final Function<T, Batch> batchOf;
  private final ExecutorService thread = Executors.newSingleThreadExecutor(THREADS);
  private @Nullable CompletableFuture<T> ahead;
  private volatile boolean aheadIsTaken;
  private boolean closed;

  public HandOff(Pull<Batch> batches, Function<Batch, T> move, Function<T, Batch> batchOf) {
    this.batchOf = batchOf;
    this.batches = batches;
    this.move = move;
    moveNext();
  }

  private synchronized void moveNext() {
    aheadIsTaken = false;
    ahead = batches.hasNext() ? CompletableFuture.supplyAsync(this::takeAndMove, thread) : null;
  }

  private T takeAndMove() {
    Batch batch = batches.take();
    aheadIsTaken = true;
    try {
      return move.apply(batch);
    } catch (RuntimeException | Error e) {
      batch.close();
      throw e;
    }
  }

  @Override
  public synchronized boolean hasNext() {
    return ahead != null;
  }

  @Override
  public T next() throws InterruptedException {
    // A trainer that is slower than the hand-off never waits, and would never see an interrupt.
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    synchronized (this) {
      // The trainer's last batch may have held the memory past the stall timeout. Any other failure
      // of the stream comes again.
      if (pending().isCompletedExceptionally() && !aheadIsTaken) {
        moveNext();
      }
    }
    T batch;
    try {
      batch = pending().get();
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      throw cause instanceof RuntimeException known
          ? known
          : new GraphFluxException("A batch could not be moved: " + cause, cause);
    }
    synchronized (this) {
      pending().join();
      moveNext();
    }
    return batch;
  }

  private synchronized CompletableFuture<T> pending() {
    if (closed || ahead == null) {
      throw new IllegalStateException("The stream has ended.");
    }
    return ahead;
  }

  @Override
  public void release(T moved) {
    batchOf.apply(moved).close();
  }

  /**
   * Waits for the batch that is being moved, even after an interrupt, so that the caller may then
   * close its manager.
   */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A batch that failed has nothing to close.
  public void close() {
    synchronized (this) {
      if (ahead != null && !closed) {
        ahead.thenAccept(this::release);
      }
      closed = true;
    }
    batches.close();
    boolean interrupted = Thread.interrupted();
    Threads.shutDown(thread, LONGEST_CLOSE);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
