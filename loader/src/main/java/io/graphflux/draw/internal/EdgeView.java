package io.graphflux.draw.internal;

import io.graphflux.graph.Relation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a plan sees one relation. An edge's <i>owner</i> is the node that draws it, and its
 * <i>neighbour</i> the other end. Its time is the later of its own and its neighbour's.
 *
 * @param outward whether sources are the owners, and not destinations
 * @param splits those whose edges are visible, or null if all edges are
 * @param time the column of times, if the edges or their neighbours have it
 * @param latest the last time that is visible to any seed
 * @param byTime whether each seed has bounds of its own, so that edges are ranked by time
 * @param hidesUndated whether what has a missing time is hidden from every seed, as {@link #shows}
 *     tells
 * @param weight the column to draw in proportion to, if any
 */
public record EdgeView(
    Relation relation,
    boolean outward,
    @Nullable List<String> splits,
    @Nullable String time,
    long latest,
    boolean byTime,
    boolean hidesUndated,
    @Nullable String weight) {
  /** The time of an edge or neighbour whose type has no column of times. */
  public static final long TIMELESS = Long.MIN_VALUE;

  /** What an empty cell of times is stored as. */
  public static final long MISSING = -1;

  /** Whether a stored time stands for an empty cell. */
  public static boolean isMissing(long time) {
    return time == MISSING;
  }

  /**
   * Whether any seed may see an edge with this time of its own and this of its neighbour. An edge
   * with a missing time is hidden, and a neighbour with one is reached only through a dated edge.
   */
  public boolean shows(long own, long neighbor) {
    return timeOf(own, neighbor) <= latest
        && !(hidesUndated && isMissing(own == TIMELESS ? neighbor : own));
  }

  /** The time by which such an edge is ranked. */
  public long timeOf(long own, long neighbor) {
    return hidesUndated && isMissing(neighbor) ? own : Math.max(own, neighbor);
  }

  /**
   * From when a node with this time can be a negative: never, if the time is missing and hidden.
   */
  public static long existsFrom(long time, boolean hidesUndated) {
    return hidesUndated && isMissing(time) ? Long.MAX_VALUE : time;
  }

  public String ownerType() {
    return outward ? relation.source() : relation.destination();
  }

  public String neighborType() {
    return outward ? relation.destination() : relation.source();
  }

  public EdgeView timeless() {
    return new EdgeView(relation, outward, splits, null, Long.MAX_VALUE, false, false, weight);
  }

  public EdgeView unweighted() {
    return new EdgeView(relation, outward, splits, time, latest, byTime, hidesUndated, null);
  }
}
