package io.graphflux.sample.internal.subgraph;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Relations;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.visibility.Supervision;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One relation of a bidirectional batch.
 *
 * @param own the relation that arrives under its name, unless the graph has none; whatever their
 *     weight, its edges may be the way back
 * @param origins the relations whose way back it holds
 */
public record Mirror(
    Relation relation, @Nullable FollowedRelation own, List<FollowedRelation> origins) {
  public static List<Mirror> of(
      List<FollowedRelation> relations, PlanSpec plan, Snapshot snapshot) {
    Map<Relation, Mirror> mirrors = new LinkedHashMap<>();
    Map<Relation, Relation> arrivals = new HashMap<>();
    for (FollowedRelation followed : relations) {
      mirrors.put(
          followed.arrivesAs(),
          new Mirror(followed.arrivesAs(), followed.unweighted(), new ArrayList<>()));
      arrivals.put(followed.view().relation(), followed.arrivesAs());
    }
    for (FollowedRelation followed : relations) {
      Relation back =
          Supervision.reverseOf(plan, snapshot.info(), followed.view().relation())
              .map(arrivals::get)
              .orElse(Relations.turned(followed.arrivesAs()));
      mirrors
          .computeIfAbsent(back, added -> new Mirror(added, null, new ArrayList<>()))
          .origins()
          .add(followed);
    }
    return List.copyOf(mirrors.values());
  }

  /** Whether this relation's columns are gathered from those of an origin. */
  public boolean hasColumnsOf(FollowedRelation origin) {
    return origin.arrivesAs().equals((own == null ? origins.get(0) : own).arrivesAs());
  }
}
