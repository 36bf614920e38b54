package io.graphflux.memory.internal;

import java.util.List;

/**
 * The memory of {@link Rows}. Preloading replaces it as a whole, while readers may go on with the
 * old one.
 */
final class Chunks {
  final List<Region> regions;
  final long[] addresses;
  final boolean mapped;

  Chunks(List<Region> regions, boolean mapped) {
    this.regions = List.copyOf(regions);
    this.addresses = regions.stream().mapToLong(region -> region.address).toArray();
    this.mapped = mapped;
  }
}
