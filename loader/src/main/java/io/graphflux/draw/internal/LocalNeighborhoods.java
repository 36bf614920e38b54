package io.graphflux.draw.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Search;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A view of a relation that is in this process's memory.
 *
 * @param weights by edge id, if edges are drawn by weight
 */
record LocalNeighborhoods(Graph graph, VisibleEdges edges, @Nullable Column weights)
    implements Neighborhoods {
  private static final ThreadLocal<BlockDraw> SCRATCH = ThreadLocal.withInitial(BlockDraw::new);
  private static final int RUN = 256;

  @Override
  public void draw(Hop hop, Frontier frontier, Draws into) {
    SCRATCH.get().draw(edges, weights, hop, frontier, into);
  }

  @Override
  public boolean[] test(int[] owners, int[] neighbors, long[] latest) {
    long[] bounds = new long[2 * owners.length];
    edges.readBounds(owners, 0, owners.length, new long[bounds.length], bounds);
    boolean[] found = new boolean[owners.length];
    long[] run = new long[RUN];
    for (int i = 0; i < found.length; i++) {
      long end = edges.endUpTo(bounds[2 * i], bounds[2 * i + 1], latest[i]);
      for (long first = bounds[2 * i]; first < end && !found[i]; first += RUN) {
        for (int j = edges.groups().neighbors().readRange(first, end, run) - 1; j >= 0; j--) {
          found[i] |= run[j] == neighbors[i];
        }
      }
    }
    return found;
  }

  @Override
  public Candidates owners(boolean byDegree, @Nullable String time) {
    Frame nodes = graph.nodes(edges.view().ownerType());
    long count = byDegree ? edges.groups().neighbors().count() : nodes.length();
    LongUnaryOperator ownerAt = byDegree ? this::ownerOf : rank -> rank;
    Rows edgeTimes = byDegree ? edges.times() : null;
    if (time == null && edgeTimes == null) {
      return new Timeless(count, ownerAt);
    }
    if (count > NodeSet.MOST_NODES) {
      throw new IllegalArgumentException(
          "With times, a relation may have at most "
              + Messages.count(NodeSet.MOST_NODES)
              + " edges.");
    }
    LongUnaryOperator nodeTime = EdgeFilter.timesOf(nodes, time);
    int[] owners = LongStream.range(0, count).map(ownerAt).mapToInt(Math::toIntExact).toArray();
    long[] times = new long[owners.length];
    Arrays.setAll(
        times,
        i ->
            Math.max(
                nodeTime.applyAsLong(owners[i]),
                edgeTimes == null ? Long.MIN_VALUE : edgeTimes.integer(i)));
    int[] order = Search.order(times, times.length);
    return new Timed(
        Arrays.stream(order).map(i -> owners[i]).toArray(),
        Arrays.stream(order).mapToLong(i -> times[i]).toArray());
  }

  private long ownerOf(long entry) {
    Rows offsets = edges.groups().offsets();
    return Search.first(0, offsets.count() - 2, owner -> offsets.integer(owner + 1) > entry);
  }

  private record Timeless(long count, LongUnaryOperator ownerAt) implements Candidates {
    @Override
    public long countUpTo(long latest) {
      return count;
    }

    @Override
    public int nodeAt(long rank) {
      return (int) ownerAt.applyAsLong(rank);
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
