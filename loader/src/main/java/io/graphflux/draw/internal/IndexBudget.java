package io.graphflux.draw.internal;

import io.graphflux.internal.Threads;
import java.lang.ref.Cleaner;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Limits the heap that {@link HubIndexes} and similar indexes take. Nothing is evicted: an index's
 * bytes are released when its holder is garbage collected.
 */
public final class IndexBudget {
  public static final IndexBudget OF_PROCESS =
      new IndexBudget(Runtime.getRuntime().maxMemory() / 8);

  /** Smaller indexes get only half of the budget, so that they leave room for the largest hubs. */
  private static final long LARGE = 1 << 20;

  private final long bytes;
  private final AtomicLong used = new AtomicLong();

  public IndexBudget(long bytes) {
    this.bytes = bytes;
  }

  /** Counts more bytes against a holder if they fit, and tells whether they did. */
  public boolean take(Object holder, long more) {
    long limit = more < LARGE ? bytes / 2 : bytes;
    for (long seen = used.get(); seen + more <= limit; seen = used.get()) {
      if (used.compareAndSet(seen, seen + more)) {
        Refunds.CLEANER.register(holder, () -> used.addAndGet(-more));
        return true;
      }
    }
    return false;
  }

  /** Starts its thread only when the first index is built. */
  private static final class Refunds {
    static final Cleaner CLEANER = Cleaner.create(Threads.named("indexes"));
  }
}
