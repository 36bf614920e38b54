package io.graphflux.files.internal.dgl;

import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Space;

/**
 * Allocates from a few large scratch files, so that a list of many graphs does not need a file for
 * each.
 */
final class Slabs implements Space {
  private static final long LARGEST = 256 << 20;

  private final Space space;
  private Region slab;
  private long used;

  Slabs(Space space) {
    this.space = space;
    slab = space.allocate(4 << 10);
  }

  @Override
  public Region allocate(long size) {
    if (size > LARGEST) {
      return space.allocate(size);
    }
    if (size > slab.size() - used) {
      slab = space.allocate(Math.max(size, Math.min(2 * slab.size(), LARGEST)));
      used = 0;
    }
    used += size;
    return slab.slice(used - size, size);
  }
}
