package io.graphflux.draw.internal;

import io.graphflux.graph.Relation;

/**
 * What to draw for each node of a frontier, in one relation.
 *
 * @param fanout how many in-edges, or -1 for all
 * @param key from {@link DrawKeys#ofHop}
 * @param edgeIds whether the caller needs the edges' ids
 */
public record Hop(Relation relation, int fanout, boolean replace, long key, boolean edgeIds) {
  /** How many edges a node of this degree gets. */
  long edgesFor(long degree) {
    if (fanout < 0) {
      return degree;
    }
    return replace ? fanout * Math.min(degree, 1) : Math.min(degree, fanout);
  }
}
