package io.graphflux.draw.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.internal.Messages;
import io.graphflux.internal.PlanLimitException;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Search;
import org.jspecify.annotations.Nullable;

/**
 * The edges of a view, grouped by owner. An <i>entry</i> is a place in those groups.
 *
 * @param times each entry's time, if the view is by time; they then rise within each group
 */
record VisibleEdges(
    EdgeView view, Compressed groups, @Nullable Rows times, int neighborCount, long edgeCount) {
  private static final int LARGEST_SCAN = 1 << 28;

  /** Puts, for the i-th of some owners, where its entries start, at 2i, and end, at 2i + 1. */
  void readBounds(int[] owners, int first, int count, long[] scratch, long[] bounds) {
    for (int i = 0; i < count; i++) {
      scratch[2 * i] = owners[first + i];
      scratch[2 * i + 1] = owners[first + i] + 1L;
    }
    groups.offsets().readIntegers(scratch, 2 * count, bounds, 0);
    long entryCount = groups.neighbors().count();
    for (int i = 0; i < count; i++) {
      long start = bounds[2 * i];
      long end = bounds[2 * i + 1];
      if (start < 0 || end < start || end > entryCount) {
        throw damaged(
            view.relation(),
            "the offsets of node " + owners[first + i] + " are " + start + " and " + end);
      }
    }
  }

  /** The first entry of a group that is not before a time. */
  long startFrom(long start, long end, long earliest) {
    Rows all = times;
    return all == null || earliest == Long.MIN_VALUE
        ? start
        : Search.first(start, end, entry -> all.integer(entry) >= earliest);
  }

  /** The end of those entries of a group that are not after a time. */
  long endUpTo(long start, long end, long latest) {
    Rows all = times;
    return all == null ? end : Search.first(start, end, entry -> all.integer(entry) > latest);
  }

  /** Puts the edge id of each of the first {@code count} entries. The two arrays may be one. */
  void readEdgeIds(long[] entries, int count, long[] ids, int at) {
    if (groups.edgeIds() == null) {
      System.arraycopy(entries, 0, ids, at, count);
      return;
    }
    groups.edgeIds().readIntegers(entries, count, ids, at);
    long signs = 0;
    for (int i = at; i < at + count; i++) {
      signs |= ids[i] | (edgeCount - 1 - ids[i]);
    }
    if (signs < 0) {
      throw damaged(view.relation(), "an edge id is out of range");
    }
  }

  /** The size of a group that a draw must read whole. */
  int degreeToScan(long start, long end) {
    if (end - start > LARGEST_SCAN) {
      throw new PlanLimitException(
          "A node has "
              + Messages.count(end - start)
              + " edges of "
              + view.relation()
              + ", and --weight and --labor take at most "
              + Messages.count(LARGEST_SCAN)
              + ".");
    }
    return (int) (end - start);
  }

  static GraphFluxException damaged(Relation relation, String cause) {
    return new GraphFluxException(
        "The edges of " + relation + " are damaged: " + cause + ". Import the graph again.");
  }
}
