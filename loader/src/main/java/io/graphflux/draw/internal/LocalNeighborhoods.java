package io.graphflux.draw.internal;

import io.graphflux.graph.Graph;
import org.jspecify.annotations.Nullable;

/** The {@link Neighborhoods} of a fixed graph in this process. */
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
  public boolean growsWithTime() {
    return true;
  }

  @Override
  public Candidates ownersByDegree(@Nullable String time) {
    return LocalCandidates.of(
        time == null ? null : EdgeFilter.timesOf(graph.nodes(edges.view().ownerType()), time),
        edges.view().hidesUndated(),
        edges.groups().neighbors().count(),
        edges.groups().offsets()::ownerOf,
        edges.view().byTime() ? edges::time : null);
  }
}
