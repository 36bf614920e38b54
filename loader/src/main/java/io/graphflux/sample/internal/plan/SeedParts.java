package io.graphflux.sample.internal.plan;

import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.Relations;
import java.util.List;

/** The parts of a graph that a plan's seeds come from. */
public final class SeedParts {
  private SeedParts() {}

  /** What the seeds are, once a node plan names its type. */
  public static Part of(PlanSpec plan, GraphInfo graph) {
    if (plan.has(PlanKey.LINKS)) {
      return new Part.Edges(
          PlanKey.LINKS.check(() -> Relations.named(graph, plan.get(PlanKey.LINKS))));
    }
    return plan.has(PlanKey.GRAPHS)
        ? new Part.Graphs()
        : new Part.Nodes(plan.get(PlanKey.NODE_TYPE));
  }

  /** Those whose keys name such seeds: the ends of links, or else the seeds themselves. */
  public static List<Part> endsOf(Part seeds) {
    return seeds instanceof Part.Edges edges
        ? List.of(
            new Part.Nodes(edges.relation().source()),
            new Part.Nodes(edges.relation().destination()))
        : List.of(seeds);
  }
}
