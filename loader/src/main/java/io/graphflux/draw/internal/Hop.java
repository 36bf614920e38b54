package io.graphflux.draw.internal;

/**
 * What to draw for each node of a frontier, in one relation.
 *
 * @param fanout how many edges, or -1 for all
 * @param key from {@link DrawKeys#ofRelation}, or for LABOR from {@link DrawKeys#ofSharedHop}
 * @param edgeIds whether the caller needs the edges' ids
 * @param candidates for LABOR, among how many edges a node picks, or 0 for all
 */
public record Hop(int fanout, Method method, long key, boolean edgeIds, int candidates) {
  public Hop(int fanout, Method method, long key, boolean edgeIds) {
    this(fanout, method, key, edgeIds, 0);
  }

  /** How edges are picked. The first two go by weight where the view has one. */
  public enum Method {
    WITHOUT_REPLACEMENT,
    WITH_REPLACEMENT,
    LABOR,
    MOST_RECENT,
    /** Gives each node's number of eligible edges, and none of them. */
    COUNT
  }

  /** Every eligible edge. */
  public static Hop all(boolean edgeIds) {
    return new Hop(-1, Method.WITHOUT_REPLACEMENT, 0, edgeIds);
  }

  public boolean onlyCounts() {
    return method == Method.COUNT;
  }

  boolean replace() {
    return method == Method.WITH_REPLACEMENT;
  }

  /** How many edges a node of this degree gets. */
  long edgesFor(long degree) {
    if (fanout < 0) {
      return degree;
    }
    return replace() ? fanout * Math.min(degree, 1) : Math.min(degree, fanout);
  }

  /** How many of its eligible edges a node looks at, which is never below the fanout. */
  long candidatesAmong(long eligible) {
    return candidates == 0 ? eligible : Math.min(eligible, Math.max(candidates, fanout));
  }

  /** The largest degree at which a node gets all its edges, with no draw. */
  long largestWhole() {
    return fanout < 0 ? Long.MAX_VALUE : replace() ? 0 : fanout;
  }
}
