package io.graphflux.memory.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Times one sample's wait for room in a pool, and throws if it lasts too long. */
public final class MemoryWait {
  public static final Duration ENDLESS = Duration.ofNanos(Long.MAX_VALUE);

  private final BlockPool pool;
  private final long mostNanos;
  private long since = System.nanoTime();

  public MemoryWait(BlockPool pool, Duration timeout) {
    this.pool = pool;
    mostNanos = TimeUnit.NANOSECONDS.convert(timeout);
  }

  /** Tells that the time so far was not spent waiting for memory. */
  public void restart() {
    since = System.nanoTime();
  }

  public long nanosLeft() {
    return mostNanos - (System.nanoTime() - since);
  }

  /** Throws if the time is up for a sample of this size. */
  public void check(long needed) {
    if (nanosLeft() <= 0) {
      throw new GraphFluxException(
          "The next batch needs "
              + Messages.bytes(needed)
              + ", but "
              + pool.blocksInUse()
              + " unclosed batches fill the memory budget of "
              + Messages.bytes(pool.budget())
              + ". Close each batch, copy() those you keep, or raise "
              + Setting.MEMORY
              + ".");
    }
  }
}
