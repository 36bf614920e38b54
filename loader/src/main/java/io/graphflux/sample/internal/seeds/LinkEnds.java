package io.graphflux.sample.internal.seeds;

import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.PairTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The seed nodes of one type in a batch of links. As in PyG, they are sorted and merged unless the
 * batch is disjoint, where each is a seed with a subgraph of its own: the k-th end of link i of n
 * has row k * n + i.
 */
final class LinkEnds {
  private final int links;
  private final IntList ids = new IntList();
  private final IntList seedRows = new IntList();
  private final List<int[]> localIndices = new ArrayList<>();

  LinkEnds(int links) {
    this.links = links;
  }

  /**
   * Adds the ends from {@code firstEnd} on of the links from {@code firstLink} on, so many to a
   * link, and gives an array that {@link #finish} fills with their local indices.
   */
  int[] add(int[] nodeIds, int firstLink, int firstEnd, int perLink) {
    int[] local = new int[nodeIds.length];
    for (int i = 0; i < nodeIds.length; i++) {
      local[i] = ids.size();
      ids.add(nodeIds[i]);
      seedRows.add((firstEnd + i % perLink) * links + firstLink + i / perLink);
    }
    localIndices.add(local);
    return local;
  }

  SeedSource.Nodes finish(boolean disjoint) {
    if (disjoint) {
      return new SeedSource.Nodes(ids.toArray(), seedRows.toArray());
    }
    long[] sorted = new long[ids.size()];
    Arrays.setAll(sorted, place -> PairTable.pair(ids.array()[place], place));
    Arrays.sort(sorted);
    IntList merged = new IntList();
    int[] mergedAt = new int[sorted.length];
    for (long end : sorted) {
      if (merged.size() == 0 || merged.get(merged.size() - 1) != PairTable.high(end)) {
        merged.add(PairTable.high(end));
      }
      mergedAt[PairTable.low(end)] = merged.size() - 1;
    }
    localIndices.forEach(local -> Arrays.setAll(local, i -> mergedAt[local[i]]));
    return new SeedSource.Nodes(merged.toArray(), IntStream.range(0, merged.size()).toArray());
  }
}
