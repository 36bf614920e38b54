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
  private final Map<Object, Runnable> unlocks = new HashMap<>();

  /** For memory that starts a page, and shares its last page with no other. */
  PageLocks(Region memory) {
    pages = new Region(memory.address, wholePages(memory.size()), null);
  }

  static long wholePages(long bytes) {
    return (bytes + PAGE - 1) & -PAGE;
  }

  /** Unless this GPU has done so before, calls {@code lock}, which gives the way to undo it. */
  public synchronized void lockOnce(Object gpu, Function<Region, Runnable> lock) {
    unlocks.computeIfAbsent(gpu, absent -> lock.apply(pages));
  }

  synchronized void unlockAll() {
    unlocks.values().forEach(Runnable::run);
    unlocks.clear();
  }
}
