package io.graphflux.draw.internal;

import io.graphflux.graph.Graph;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Search;
import org.jspecify.annotations.Nullable;

/** A view of a fixed graph's relation. */
record LocalNeighborhoods(Graph graph, VisibleEdges edges, @Nullable EdgeWeights weights)
    implements Neighborhoods {

  @Override
  public void draw(Hop hop, Frontier frontier, Draws into) {
    Drawing.draw(edges, weights, hop, frontier, into);
  }

  @Override
  public boolean[] test(int[] owners, int[] neighbors, long[] latest) {
    return Drawing.test(edges, owners, neighbors, latest);
  }

  @Override
  public Candidates ownersByDegree(@Nullable String time) {
    return LocalCandidates.of(
        time == null ? null : EdgeFilter.timesOf(graph.nodes(edges.view().ownerType()), time),
        edges.view().hidesUndated(),
        edges.groups().neighbors().count(),
        this::ownerOf,
        edges.view().byTime() ? edges::time : null);
  }

  private long ownerOf(long entry) {
    Rows offsets = edges.groups().offsets();
    return Search.first(0, offsets.count() - 2, owner -> offsets.integer(owner + 1) > entry);
  }
}
