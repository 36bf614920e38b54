package io.graphflux.live.internal.overlay;

import io.graphflux.draw.internal.VisibleEdges;
import io.graphflux.graph.internal.NodeSet;
import java.util.Arrays;

/** A state's stored edges through one view, and what readers have learnt of the tails there. */
public final class StoredView {
  public final VisibleEdges edges;

  /**
   * By owner, how many edges of its tail are known to come in order of time, after all its stored
   * ones. Threads race to write it, and any value that one of them wrote is true.
   */
  private volatile int[] inOrder = new int[0];

  StoredView(VisibleEdges edges) {
    this.edges = edges;
  }

  public int inOrder(int owner) {
    int[] known = inOrder;
    return owner < known.length ? known[owner] : 0;
  }

  public void learn(int owner, int ordered) {
    int[] known = inOrder;
    if (owner >= known.length) {
      known = Arrays.copyOf(known, (int) Math.min(owner + owner / 2L + 16, NodeSet.MOST_NODES));
      inOrder = known;
    }
    known[owner] = ordered;
  }
}
