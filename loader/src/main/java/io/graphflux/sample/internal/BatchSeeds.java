package io.graphflux.sample.internal;

import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.sample.Seeds;
import io.graphflux.sample.internal.seeds.SeedSource;

/** A batch's seeds, as a sampler sees them. */
record BatchSeeds(long seed, long epoch, long number, long[] own, SeedSource.Start start)
    implements Seeds {
  @Override
  public long epochKey() {
    return DrawKeys.ofEpoch(seed, epoch);
  }

  @Override
  public long[] positions() {
    return own.clone();
  }

  @Override
  public int[] nodes(String type) {
    return start.nodes().getOrDefault(type, SeedSource.Nodes.NONE).ids().clone();
  }

  @Override
  public int[] rows(String type) {
    return start.nodes().getOrDefault(type, SeedSource.Nodes.NONE).seedRows().clone();
  }
}
