package io.graphflux.sample;

import static java.util.Objects.requireNonNull;

/**
 * Which of a node's visible edges to take in one relation. Where the plan has a weight, uniform
 * draws go by that.
 *
 * @param count how many, or -1 for all
 * @param edgeIds whether {@link Topology#neighbors} gives the edges' ids too
 */
public record Draw(int count, Method method, boolean edgeIds) {
  /** How edges are picked. */
  public enum Method {
    WITHOUT_REPLACEMENT,
    WITH_REPLACEMENT,
    /** Nodes that share neighbours pick the same ones (LABOR-0). */
    LABOR,
    /** The latest edges, in a plan with a time. Edges that have none are drawn uniformly. */
    MOST_RECENT
  }

  public Draw {
    requireNonNull(method);
    if (count < -1) {
      throw new IllegalArgumentException(
          "A draw takes 0 or more edges, or -1 for all, not " + count + ".");
    }
  }

  public static Draw all() {
    return upTo(-1);
  }

  /** So many distinct edges, or all of a node that has fewer. */
  public static Draw upTo(int count) {
    return new Draw(count, Method.WITHOUT_REPLACEMENT, false);
  }

  /** Exactly so many, for a node that has any. */
  public static Draw withReplacement(int count) {
    return new Draw(count, Method.WITH_REPLACEMENT, false);
  }

  public Draw withEdgeIds() {
    return new Draw(count, method, true);
  }
}
