package io.graphflux.gpu.internal;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Tracks the GPU-sampled ids of prefetched batches, so that they can be moved to the host if the
 * GPU runs out of memory.
 */
final class PrefetchedHops {
  private static final long LONGEST_WAIT_NANOS = Duration.ofSeconds(1).toNanos();

  private final Set<DrawnHops> waiting = ConcurrentHashMap.newKeySet();
  private int drawing;

  synchronized void drawStarted() {
    drawing++;
  }

  synchronized void drawEnded() {
    drawing--;
    notifyAll();
  }

  void add(DrawnHops hops) {
    waiting.add(hops);
  }

  /** Gives whether they were still waiting. */
  boolean remove(DrawnHops hops) {
    return waiting.remove(hops);
  }

  /** Gives whether there were any. */
  boolean moveToHost() {
    List<DrawnHops> all = List.copyOf(waiting);
    all.forEach(DrawnHops::moveToHost);
    return !all.isEmpty();
  }

  /**
   * The same once the draws under way have ended, and so not for a thread that draws. Gives whether
   * that may have freed anything.
   */
  boolean moveToHostAfterDraws() {
    boolean waited = awaitDraws();
    return moveToHost() || waited;
  }

  private synchronized boolean awaitDraws() {
    boolean anyDrawing = drawing > 0;
    long end = System.nanoTime() + LONGEST_WAIT_NANOS;
    try {
      while (drawing > 0 && end - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return anyDrawing && drawing == 0;
  }
}
