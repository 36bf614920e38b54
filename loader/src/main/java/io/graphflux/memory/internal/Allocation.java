package io.graphflux.memory.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.Startup;
import org.apache.arrow.memory.util.MemoryUtil;

/** Memory from the system's allocator, on huge pages where it is large, that must be freed once. */
final class Allocation implements Memory {
  static final int CACHE_LINE = 64;

  private final long start;
  private final Region region;
  private final PageLocks pageLocks;

  Allocation(long size) {
    Startup.checkJvm();
    boolean huge = HugePages.suit(size);
    long alignment = huge ? HugePages.SIZE : PageLocks.PAGE;
    try {
      start = MemoryUtil.allocateMemory(PageLocks.wholePages(size) + alignment);
    } catch (OutOfMemoryError e) {
      throw new GraphFluxException(
          "The system has no room for another "
              + Messages.bytes(size)
              + ". Free some memory, or lower "
              + Setting.MEMORY
              + ".",
          e);
    }
    region = new Region((start + alignment - 1) & -alignment, size, null);
    pageLocks = new PageLocks(region);
    if (huge) {
      HugePages.request(region);
    }
  }

  @Override
  public Region region() {
    return region;
  }

  @Override
  public PageLocks pageLocks() {
    return pageLocks;
  }

  @Override
  public void free() {
    pageLocks.afterUnlocking(() -> MemoryUtil.freeMemory(start));
  }
}
