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
 * @param weight the column to draw in proportion to, if any
 */
public record EdgeView(
    Relation relation,
    boolean outward,
    @Nullable List<String> splits,
    @Nullable String time,
    long latest,
    boolean byTime,
    @Nullable String weight) {
  public String ownerType() {
    return outward ? relation.source() : relation.destination();
  }

  public String neighborType() {
    return outward ? relation.destination() : relation.source();
  }

  public EdgeView unweighted() {
    return new EdgeView(relation, outward, splits, time, latest, byTime, null);
  }
}
