package io.graphflux.draw.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.memory.internal.IntScan;
import io.graphflux.memory.internal.Rows;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The edges of a fixed graph that a view shows, in CSC or CSR form.
 *
 * @param times each entry's time, if the view is by time
 */
public record VisibleEdges(
    EdgeView view,
    Compressed groups,
    @Nullable Rows times,
    int neighborCount,
    long edgeCount,
    HubIndexes hubs)
    implements Entries {
  VisibleEdges(
      EdgeView view, Compressed groups, @Nullable Rows times, int neighborCount, long edgeCount) {
    this(view, groups, times, neighborCount, edgeCount, new HubIndexes(IndexBudget.OF_PROCESS));
  }

  /** The direct memory of its own copy, or 0 if these are the graph's own edges. */
  public long copiedBytes() {
    return view.splits() == null && view.time() == null
        ? 0
        : Stream.of(groups.offsets().rows(), groups.neighbors(), groups.edgeIds(), times)
            .filter(Objects::nonNull)
            .mapToLong(Rows::byteSize)
            .sum();
  }

  @Override
  public int readBounds(Frontier frontier, int first, int count, long[] bounds) {
    readBounds(frontier.nodeIds(), first, count, bounds);
    return count;
  }

  /** As above, for any owners. */
  public void readBounds(int[] owners, int first, int count, long[] bounds) {
    groups.offsets().readBounds(owners, first, count, bounds);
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

  @Override
  public @Nullable StoredGroup storedGroup(long entry) {
    long[] bounds = new long[2];
    readBounds(new int[] {(int) groups.offsets().ownerOf(entry)}, 0, 1, bounds);
    long size = bounds[1] - bounds[0];
    return size > LARGEST_SCAN || entry < bounds[0] || entry >= bounds[1]
        ? null
        : new StoredGroup(this, bounds[0], (int) size, bounds[0], bounds[1]);
  }

  @Override
  public long time(long entry) {
    return requireNonNull(times).integer(entry);
  }

  @Override
  public int readNeighbors(long first, long end, long[] into) {
    return groups.neighbors().readRange(first, end, into);
  }

  @Override
  public boolean hasNeighbor(long start, long end, int neighbor) {
    return IntScan.contains(groups.neighbors(), start, end, neighbor);
  }

  @Override
  public int touch(long[] bounds, int from, int to) {
    return IntScan.touch(groups.neighbors(), bounds, from, to);
  }

  @Override
  public int touch(long start, long end) {
    return groups.neighbors().touch(start, end);
  }

  @Override
  public void readNeighbors(long[] entries, int count, int[] into, int at) {
    groups.neighbors().readIntegers(entries, count, into, at);
    int last = neighborCount - 1;
    int signs = 0;
    for (int i = at; i < at + count; i++) {
      signs |= into[i] | (last - into[i]);
    }
    if (signs < 0) {
      throw damaged(view.relation(), "a neighbour is not one of its " + neighborCount + " nodes");
    }
  }

  @Override
  public void readEdgeIds(long[] entries, int count, long[] ids, int at) {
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

  static GraphFluxException damaged(Relation relation, String cause) {
    return new GraphFluxException(
        "The edges of " + relation + " are damaged: " + cause + ". Import the graph again.");
  }
}
