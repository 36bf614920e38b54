package io.graphflux.draw.internal;

import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Looks for neighbours in a range of one owner's entries: by a hub's index as far as that reaches,
 * and then by a scan. An instance is one thread's scratch space.
 */
final class NeighborSearch {
  private static final int RUN = 256;

  private final long[] run = new long[RUN];

  /** The part of a range that an index covers, which ends at the entry {@code end}. */
  private record Indexed(NeighborIndex index, long first, long end) {
    static @Nullable Indexed of(Entries edges, long start, long end, int sought) {
      StoredGroup group = StoredGroup.behind(edges, start, end);
      if (group == null) {
        return null;
      }
      long last = Math.min(end, group.last());
      // A scan for many neighbours costs as much as several for one.
      NeighborIndex index =
          group.edges().hubs().neighbors(group, (last - start) * (1 + sought / 2));
      return index == null ? null : new Indexed(index, group.first(), last);
    }

    /** The first entry from this one on that has the neighbour, if that is before the end. */
    long next(int neighbor, long entry) {
      return first + index.next(neighbor, (int) (entry - first));
    }
  }

  static boolean has(Entries edges, long start, long end, int neighbor) {
    Indexed indexed = Indexed.of(edges, start, end, 1);
    return indexed == null
        ? edges.hasNeighbor(start, end, neighbor)
        : indexed.next(neighbor, start) < indexed.end
            || edges.hasNeighbor(indexed.end, end, neighbor);
  }

  /** Lists the entries that have one of these neighbours. Both lists ascend. */
  void find(Entries edges, long start, long end, IntList neighbors, LongList found) {
    found.resize(0);
    Indexed indexed = Indexed.of(edges, start, end, neighbors.size());
    if (indexed != null) {
      lookUp(indexed, start, neighbors, found);
    }
    scan(edges, indexed == null ? start : indexed.end, end, neighbors, found);
  }

  private static void lookUp(Indexed indexed, long start, IntList neighbors, LongList found) {
    int[] ids = neighbors.array();
    for (int i = 0; i < neighbors.size(); i++) {
      if (i > 0 && ids[i] == ids[i - 1]) {
        continue;
      }
      for (long entry = indexed.next(ids[i], start);
          entry < indexed.end;
          entry = indexed.next(ids[i], entry + 1)) {
        found.add(entry);
      }
    }
    Arrays.sort(found.array(), 0, found.size());
  }

  private void scan(Entries edges, long start, long end, IntList neighbors, LongList found) {
    // A shift counts modulo 64, so this marks the low six bits of each, and spares most searches.
    long perhapsSought = 0;
    for (int i = 0; i < neighbors.size(); i++) {
      perhapsSought |= 1L << neighbors.get(i);
    }
    for (long first = start; first < end; first += RUN) {
      int n = edges.readNeighbors(first, end, run);
      for (int i = 0; i < n; i++) {
        if ((perhapsSought >>> run[i] & 1) != 0
            && Arrays.binarySearch(neighbors.array(), 0, neighbors.size(), (int) run[i]) >= 0) {
          found.add(first + i);
        }
      }
    }
  }
}
