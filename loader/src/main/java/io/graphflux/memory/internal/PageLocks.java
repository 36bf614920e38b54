package io.graphflux.memory.internal;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * The GPUs that have page-locked some memory. Each locks it once, and unlocks it before it is
 * freed.
 */
public final class PageLocks {
  static final int PAGE = 4096;

  private final Region pages;
  private final Map<Object, Unlock> unlocks = new HashMap<>();

  /** For memory that starts a page, and shares its last page with no other. */
  PageLocks(Region memory) {
    pages = new Region(memory.address, wholePages(memory.size()), null);
  }

  static long wholePages(long bytes) {
    return (bytes + PAGE - 1) & -PAGE;
  }

  /** Undoes a lock, which may wait for the device and so is done on another thread. */
  public interface Unlock {
    void unlockAndThen(Runnable next);
  }

  /** Calls {@code lock}, unless this GPU has done so before. */
  public synchronized void lockOnce(Object gpu, Function<Region, Unlock> lock) {
    unlocks.computeIfAbsent(gpu, absent -> lock.apply(pages));
  }

  /** Frees the memory now if it was never locked, and otherwise once it is unlocked. */
  synchronized void afterUnlocking(Runnable free) {
    Runnable chain = free;
    for (Unlock unlock : unlocks.values()) {
      Runnable next = chain;
      chain = () -> unlock.unlockAndThen(next);
    }
    chain.run();
  }
}
