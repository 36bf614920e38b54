package io.graphflux.live.internal.overlay;

import io.graphflux.draw.internal.VisibleEdges;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A state's stored edges through one view, with a cache of how many edges of each node's
 * {@linkplain Tails tail} are known to be in time order.
 */
public final class StoredView {
  public final VisibleEdges edges;

  /**
   * By owner, how many edges of its tail are known to come in order of time, after all its stored
   * ones. Threads race to write it, and any value that one of them wrote is true.
   */
  private volatile int[] inOrder = new int[0];

  /** The same for the owners that are not worth a place there. */
  private final Map<Integer, Integer> beyond = new ConcurrentHashMap<>();

  StoredView(VisibleEdges edges) {
    this.edges = edges;
  }

  public int inOrder(int owner) {
    int[] known = inOrder;
    return owner < known.length ? known[owner] : beyond.getOrDefault(owner, 0);
  }

  public void learn(Tails tails, int owner, int ordered) {
    int[] known = inOrder;
    if (owner >= known.length && owner < tails.ownersInArrays()) {
      known = Arrays.copyOf(known, tails.ownersInArrays());
      inOrder = known;
    }
    if (owner < known.length) {
      known[owner] = ordered;
    } else {
      beyond.put(owner, ordered);
    }
  }
}
