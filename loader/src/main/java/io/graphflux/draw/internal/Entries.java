package io.graphflux.draw.internal;

import io.graphflux.internal.Messages;
import io.graphflux.internal.PlanLimitException;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.Search;
import org.jspecify.annotations.Nullable;

/**
 * The adjacency lists of an {@link EdgeView}, as sampling reads them. An <i>entry</i> is the
 * position of one edge in them. The entries of one owner are consecutive, ordered by edge id, or by
 * time if they have one.
 */
public interface Entries {
  int LARGEST_SCAN = 1 << 28;

  EdgeView view();

  /**
   * Puts, for the i-th of some frontier nodes, where its entries start, at 2i, and end, at 2i + 1.
   * It gives for how many it did so, at least one. Entries may last only until the next call.
   */
  int readBounds(Frontier frontier, int first, int count, long[] bounds);

  /** The stored group that an entry lies in, or null if there is none that can be indexed. */
  @Nullable StoredGroup storedGroup(long entry);

  /** Only where the view is by time. */
  long time(long entry);

  /** Reads the neighbours of one owner's entries, as many as fit, and gives how many. */
  int readNeighbors(long first, long end, long[] into);

  /** Whether one of an owner's entries has this neighbour. */
  default boolean hasNeighbor(long start, long end, int neighbor) {
    long[] run = new long[(int) Math.min(end - start, 256)];
    boolean found = false;
    for (long first = start; first < end && !found; first += run.length) {
      for (int i = readNeighbors(first, end, run) - 1; i >= 0; i--) {
        found |= run[i] == neighbor;
      }
    }
    return found;
  }

  /**
   * Starts to fetch one owner's neighbours. The caller stores the result, or the compiler drops the
   * reads.
   */
  default int touch(long start, long end) {
    return 0;
  }

  /**
   * The same in a few places of each of several owners, whose entries are as {@link #readBounds}
   * put them.
   */
  default int touch(long[] bounds, int from, int to) {
    return 0;
  }

  /** Puts the neighbour of each of the first {@code count} entries. */
  void readNeighbors(long[] entries, int count, int[] into, int at);

  /** Puts the edge id of each of the first {@code count} entries. The two arrays may be one. */
  void readEdgeIds(long[] entries, int count, long[] ids, int at);

  /** The first entry of a group that is not before a time. */
  default long startFrom(long start, long end, long earliest) {
    return !view().byTime() || earliest == Long.MIN_VALUE
        ? start
        : Search.first(start, end, entry -> time(entry) >= earliest);
  }

  /** The end of those entries of a group that are not after a time. */
  default long endUpTo(long start, long end, long latest) {
    return view().byTime() ? Search.first(start, end, entry -> time(entry) > latest) : end;
  }

  /** The size of a group that a draw must read whole. */
  default int degreeToScan(long start, long end) {
    if (end - start > LARGEST_SCAN) {
      throw new PlanLimitException(
          "A node has "
              + Messages.count(end - start)
              + " edges of "
              + view().relation()
              + ", and "
              + Setting.WEIGHT
              + " and "
              + Setting.LABOR
              + " take at most "
              + Messages.count(LARGEST_SCAN)
              + ".");
    }
    return (int) (end - start);
  }
}
