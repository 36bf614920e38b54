package io.graphflux.draw.internal;

import java.util.Map;
import java.util.WeakHashMap;

/**
 * Bounds the heap of indexes, which make draws faster and never change them. Nothing is evicted: a
 * holder's bytes come back when it is collected.
 */
public final class IndexBudget {
  public static final IndexBudget OF_PROCESS =
      new IndexBudget(Runtime.getRuntime().maxMemory() / 8);

  /** Smaller indexes get only half of the budget, so that they leave room for the largest hubs. */
  private static final long LARGE = 1 << 20;

  private final long bytes;
  private final Map<Object, Long> held = new WeakHashMap<>();

  public IndexBudget(long bytes) {
    this.bytes = bytes;
  }

  /** Counts more bytes against a holder if they fit, and tells whether they did. */
  public synchronized boolean take(Object holder, long more) {
    long used = held.values().stream().mapToLong(Long::longValue).sum();
    boolean fits = used + more <= (more < LARGE ? bytes / 2 : bytes);
    if (fits) {
      held.merge(holder, more, Long::sum);
    }
    return fits;
  }
}
