package io.graphflux.live.internal.overlay;

import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Space;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A number for each id, which is 0 until it is set. Only pages that are written take memory, and
 * none of it is on the heap. One thread writes, and a reader sees all that was written before.
 */
final class LongsById {
  private static final int SHIFT = 10;
  private static final int MASK = (1 << SHIFT) - 1;
  private static final VarHandle PAGE = MethodHandles.arrayElementVarHandle(Region[].class);

  private final Space space;
  private volatile Region[] pages = new Region[0];

  LongsById(Space space) {
    this.space = space;
  }

  long get(long id) {
    Region page = pageOf(id);
    long value = page == null ? 0 : page.getLong((id & MASK) * Long.BYTES);
    VarHandle.acquireFence();
    return value;
  }

  void set(long id, long value) {
    Region page = pageOf(id);
    if (page == null) {
      int index = (int) (id >>> SHIFT);
      if (index >= pages.length) {
        pages = Arrays.copyOf(pages, index + index / 2 + 1);
      }
      page = space.allocate(Long.BYTES << SHIFT);
      PAGE.setRelease(pages, index, page);
    }
    VarHandle.releaseFence();
    page.putLong((id & MASK) * Long.BYTES, value);
  }

  private @Nullable Region pageOf(long id) {
    Region[] all = pages;
    return id >>> SHIFT < all.length ? (Region) PAGE.getAcquire(all, (int) (id >>> SHIFT)) : null;
  }
}
