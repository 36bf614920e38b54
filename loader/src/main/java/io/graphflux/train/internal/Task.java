package io.graphflux.train.internal;

import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import java.util.Locale;

/** What a reference model learns, which follows from its plan's seeds. */
public enum Task {
  NODE,
  /** Whether two nodes have an edge. */
  LINK,
  /** The class of an edge. */
  EDGE,
  GRAPH;

  /** Links that have classes are to be classified, unless the plan asks for negatives. */
  static Task of(Plan plan, GraphInfo graph) {
    Task bySeeds = bySeeds(plan);
    boolean hasClasses =
        bySeeds == LINK
            && plan.table()
                .map(table -> table.frame().columns().containsKey(Names.LABEL))
                .orElseGet(
                    () ->
                        Labels.stored(plan, graph)
                            .filter(type -> type.element().isInteger() && type.width() == 1)
                            .isPresent());
    return hasClasses && !TrainingPlans.hasNegatives(plan) ? EDGE : bySeeds;
  }

  /** Without a graph, any plan of links is {@link #LINK}. */
  static Task bySeeds(Plan plan) {
    return plan.spec().has(PlanKey.LINKS) ? LINK : plan.spec().has(PlanKey.GRAPHS) ? GRAPH : NODE;
  }

  public boolean isOfLinks() {
    return this == LINK || this == EDGE;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
