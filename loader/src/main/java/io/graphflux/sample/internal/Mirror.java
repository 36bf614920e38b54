package io.graphflux.sample.internal;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Relations;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One relation of a bidirectional batch.
 *
 * @param own the lane that arrives under its name, unless the graph has none; whatever their
 *     weight, its edges may be the way back
 * @param origins the lanes whose way back it holds
 */
record Mirror(Relation relation, @Nullable Lane own, List<Lane> origins) {
  static List<Mirror> of(List<Lane> lanes, PlanSpec plan, Snapshot snapshot) {
    Map<Relation, Mirror> mirrors = new LinkedHashMap<>();
    Map<Relation, Relation> arrivals = new HashMap<>();
    for (Lane lane : lanes) {
      mirrors.put(
          lane.arrivesAs(),
          new Mirror(lane.arrivesAs(), lane.unweighted(snapshot), new ArrayList<>()));
      arrivals.put(lane.view().relation(), lane.arrivesAs());
    }
    for (Lane lane : lanes) {
      Relation back =
          Supervision.reverseOf(plan, snapshot.info(), lane.view().relation())
              .map(arrivals::get)
              .orElse(Relations.turned(lane.arrivesAs()));
      mirrors
          .computeIfAbsent(back, added -> new Mirror(added, null, new ArrayList<>()))
          .origins()
          .add(lane);
    }
    return List.copyOf(mirrors.values());
  }

  /** Whether this relation's columns are gathered from those of an origin. */
  boolean hasColumnsOf(Lane origin) {
    return origin.arrivesAs().equals((own == null ? origins.get(0) : own).arrivesAs());
  }
}
