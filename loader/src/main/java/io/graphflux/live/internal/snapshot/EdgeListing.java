package io.graphflux.live.internal.snapshot;

import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Search;
import java.util.Arrays;

/** A reusable list of edges, each with its neighbour, id and time. */
final class EdgeListing {
  private final IntList neighbors = new IntList();
  private final LongList ids = new LongList();
  private final LongList times = new LongList();

  void clear() {
    neighbors.resize(0);
    ids.resize(0);
    times.resize(0);
  }

  int size() {
    return ids.size();
  }

  void add(int neighbor, long id, long time) {
    neighbors.add(neighbor);
    ids.add(id);
    times.add(time);
  }

  int neighbor(int place) {
    return neighbors.array()[place];
  }

  long id(int place) {
    return ids.get(place);
  }

  long time(int place) {
    return times.get(place);
  }

  /** Sorts the last ones. Those of equal time keep their order. */
  void sortByTime(int from) {
    long[] oldTimes = Arrays.copyOfRange(times.array(), from, size());
    long[] oldIds = Arrays.copyOfRange(ids.array(), from, size());
    int[] oldNeighbors = Arrays.copyOfRange(neighbors.array(), from, size());
    int[] order = Search.order(oldTimes, oldTimes.length);
    for (int rank = 0; rank < order.length; rank++) {
      times.array()[from + rank] = oldTimes[order[rank]];
      ids.array()[from + rank] = oldIds[order[rank]];
      neighbors.array()[from + rank] = oldNeighbors[order[rank]];
    }
  }
}
