package io.graphflux.draw.internal;

import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Search;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Lists the nodes of a graph in this process's memory, to draw negatives from. */
public final class LocalCandidates {
  private LocalCandidates() {}

  /**
   * So many places, each of which holds a node and exists once that node does, and its entry if
   * there are any.
   *
   * @param nodeTimes by node id, or null if all always exist
   * @param hidesUndated whether a node with a missing time never exists
   */
  public static Candidates of(
      @Nullable LongUnaryOperator nodeTimes,
      boolean hidesUndated,
      long count,
      LongUnaryOperator nodeAt,
      @Nullable LongUnaryOperator entryTimes) {
    if (nodeTimes == null && entryTimes == null) {
      return new Timeless(count, nodeAt);
    }
    if (count > NodeSet.MOST_NODES) {
      throw new IllegalArgumentException(
          "With times, a relation may have at most "
              + Messages.count(NodeSet.MOST_NODES)
              + " edges.");
    }

    int[] ids = LongStream.range(0, count).map(nodeAt).mapToInt(Math::toIntExact).toArray();
    long[] times = new long[ids.length];
    Arrays.setAll(
        times,
        i ->
            Math.max(
                nodeTimes == null
                    ? Long.MIN_VALUE
                    : EdgeView.existsFrom(nodeTimes.applyAsLong(ids[i]), hidesUndated),
                entryTimes == null ? Long.MIN_VALUE : entryTimes.applyAsLong(i)));
    int[] order = Search.order(times, times.length);
    return new Timed(
        Arrays.stream(order).map(i -> ids[i]).toArray(),
        Arrays.stream(order).mapToLong(i -> times[i]).toArray());
  }

  private record Timeless(long count, LongUnaryOperator nodeAt) implements Candidates {
    @Override
    public long countUpTo(long latest) {
      return count;
    }

    @Override
    public int nodeAt(long rank) {
      return (int) nodeAt.applyAsLong(rank);
    }
  }

  private record Timed(int[] nodeIds, long[] times) implements Candidates {
    @Override
    public long countUpTo(long latest) {
      return Search.first(0, times.length, rank -> times[(int) rank] > latest);
    }

    @Override
    public int nodeAt(long rank) {
      return nodeIds[(int) rank];
    }
  }
}
