package io.graphflux.draw.internal;

import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Search;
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
  public Candidates ownersByDegree(@Nullable String time) {
    return LocalCandidates.of(
        graph.nodes(edges.view().ownerType()),
        time,
        edges.groups().neighbors().count(),
        this::ownerOf,
        edges.times());
  }

  private long ownerOf(long entry) {
    Rows offsets = edges.groups().offsets();
    return Search.first(0, offsets.count() - 2, owner -> offsets.integer(owner + 1) > entry);
  }
}
