package io.graphflux.draw.internal;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The indexes of one view's high-degree nodes, which all threads share. An index is built once
 * scanning the node's edges has cost about as much as building it would, and only if the {@link
 * IndexBudget} has room.
 */
public final class HubIndexes {
  /** A scan of fewer entries costs no more than finding and using an index. */
  static final int FEWEST_ENTRIES = 4096;

  private static final int SCANS_FOR_A_SORT = 16;

  private final IndexBudget budget;
  private final Map<Long, Slot<NeighborIndex>> neighbors = new ConcurrentHashMap<>();
  private final Map<Weighted, Slot<WeightSums>> weights = new ConcurrentHashMap<>();

  private record Weighted(String column, long groupStart) {}

  HubIndexes(IndexBudget budget) {
    this.budget = budget;
  }

  /** Null if the caller is to scan, which it would do over so many of the group's entries. */
  @Nullable NeighborIndex neighbors(StoredGroup group, long scan) {
    return neighbors
        .computeIfAbsent(
            group.start(),
            start ->
                new Slot<>(
                    (long) SCANS_FOR_A_SORT * group.size(), NeighborIndex.bytesFor(group.size())))
        .get(scan, () -> new NeighborIndex(group));
  }

  /** Likewise, for a column of the stored edges. */
  @Nullable WeightSums weights(StoredGroup group, long scan, EdgeWeights.OfColumn column) {
    return weights
        .computeIfAbsent(
            new Weighted(column.name(), group.start()),
            key -> new Slot<>(group.size(), WeightSums.bytesFor(group.size())))
        .get(scan, () -> new WeightSums(group, column));
  }

  private final class Slot<T> {
    private final long cost;
    private final long bytes;
    private final AtomicLong scanned = new AtomicLong();
    private volatile @Nullable T index;

    Slot(long cost, long bytes) {
      this.cost = cost;
      this.bytes = bytes;
    }

    /** The thread whose scan reaches the cost builds, and the others scan meanwhile. */
    @Nullable T get(long scan, Supplier<T> build) {
      if (index == null) {
        long before = scanned.getAndAdd(scan);
        if (before < cost && before + scan >= cost) {
          if (budget.take(HubIndexes.this, bytes)) {
            index = build.get();
          } else {
            scanned.set(0);
          }
        }
      }
      return index;
    }
  }
}
