package io.graphflux.sample.internal.subgraph;

import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Hop;
import io.graphflux.draw.internal.Neighborhoods;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Relations;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.visibility.Clock;
import io.graphflux.sample.internal.visibility.EdgeVisibility;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One relation as a plan follows it.
 *
 * @param arrivesAs its name in the batch, in which neighbours are sources and owners destinations
 */
public record FollowedRelation(
    EdgeView view,
    Relation arrivesAs,
    Neighborhoods edges,
    List<Integer> fanout,
    Hop.Method method) {
  /** A lane for each of the graph's relations. */
  public static List<FollowedRelation> open(
      PlanSpec plan, Snapshot snapshot, EdgeVisibility sight, Clock clock) {
    Map<Relation, List<Integer>> fanouts = fanouts(plan, snapshot.info());
    Map<Relation, FollowedRelation> lanes = new LinkedHashMap<>();
    for (Relation relation : snapshot.info().relations().keySet()) {
      EdgeView view = sight.toDraw(relation);
      Relation arrivesAs = view.outward() ? Relations.turned(relation) : relation;
      if (lanes.containsKey(arrivesAs)) {
        throw PlanKey.DIRECTION.refuse(
            "Two relations would both arrive as " + arrivesAs + ". Rename " + relation + ".");
      }
      List<Integer> fanout = fanouts.getOrDefault(relation, plan.get(PlanKey.FANOUT));
      if (fanout.size() != plan.hops()) {
        throw PlanKey.FANOUT.refuse(
            "All fanouts must have one length, but that of "
                + relation
                + " has "
                + fanout.size()
                + " hops, and another "
                + plan.hops()
                + ". A relation that is not named takes the fanout for all, by default 10,10.");
      }
      Neighborhoods edges =
          view.weight() == null
              ? snapshot.open(view)
              : PlanKey.WEIGHT.check(() -> snapshot.open(view));
      lanes.put(
          arrivesAs,
          new FollowedRelation(
              view,
              arrivesAs,
              edges.datedBy(clock.column(), clock.latest()),
              fanout,
              method(plan, view)));
    }
    return List.copyOf(lanes.values());
  }

  /** The fanouts that the plan gives to single relations. */
  public static Map<Relation, List<Integer>> fanouts(PlanSpec plan, GraphInfo graph) {
    Map<Relation, List<Integer>> fanouts = new HashMap<>();
    plan.get(PlanKey.FANOUTS)
        .forEach(
            (name, fanout) -> {
              Relation relation = PlanKey.FANOUTS.check(() -> Relations.named(graph, name));
              if (fanouts.put(relation, fanout) != null) {
                throw PlanKey.FANOUTS.refuse(relation + " is given twice.");
              }
            });
    return fanouts;
  }

  private static Hop.Method method(PlanSpec plan, EdgeView view) {
    if (plan.get(PlanKey.LABOR)) {
      return Hop.Method.LABOR;
    }
    if (plan.get(PlanKey.MOST_RECENT) && view.byTime()) {
      return Hop.Method.MOST_RECENT;
    }
    return plan.get(PlanKey.REPLACE) ? Hop.Method.WITH_REPLACEMENT : Hop.Method.WITHOUT_REPLACEMENT;
  }

  /** The same lane, with the edges of weight 0 too. */
  FollowedRelation unweighted(Snapshot snapshot) {
    return view.weight() == null
        ? this
        : new FollowedRelation(
            view.unweighted(), arrivesAs, snapshot.open(view.unweighted()), fanout, method);
  }

  public Hop hop(long batchKey, int index, boolean edgeIds) {
    long key =
        method == Hop.Method.LABOR
            ? DrawKeys.ofSharedHop(batchKey, index, view.neighborType())
            : DrawKeys.ofHop(batchKey, index, view.relation());
    return new Hop(fanout.get(index), method, key, edgeIds);
  }
}
