package io.graphflux.cli.internal;

import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A plan that flags amend. A flag that was not given leaves its key as it is. */
final class PlanDraft {
  private Plan plan;

  PlanDraft(Plan base) {
    plan = base;
  }

  PlanDraft set(PlanKey<?> key, @Nullable Object value) {
    plan = value == null ? plan : plan.with(key, value);
    return this;
  }

  void change(UnaryOperator<Plan> change) {
    plan = change.apply(plan);
  }

  PlanDraft turnOn(PlanKey<Boolean> key, boolean given) {
    return given ? set(key, true) : this;
  }

  Plan plan() {
    return plan;
  }
}
