package io.graphflux.train.internal;

import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.PlanKey;
import java.util.Locale;

/** What a reference model learns, which follows from the kind of its plan's seeds. */
public enum Task {
  NODE,
  LINK,
  GRAPH;

  public static Task of(Plan plan) {
    return plan.spec().has(PlanKey.LINKS) ? LINK : plan.spec().has(PlanKey.GRAPHS) ? GRAPH : NODE;
  }

  /** The name of its score on val and test. */
  public String metric() {
    return this == LINK ? "auc" : "accuracy";
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
