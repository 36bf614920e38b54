package io.graphflux.sample.internal.plan;

import io.graphflux.internal.Setting;
import java.util.List;

/** Checks which of a plan's keys may be combined, whatever the graph. */
public final class PlanRules {
  private static final List<PlanKey<?>> OF_GRAPHS =
      List.of(
          PlanKey.GRAPHS,
          PlanKey.SEEDS,
          PlanKey.SEED_WEIGHT,
          PlanKey.BALANCE,
          PlanKey.BATCH_SIZE,
          PlanKey.COLUMNS,
          PlanKey.SEED,
          PlanKey.SHUFFLE,
          PlanKey.DROP_LAST);
  private static final List<PlanKey<?>> OF_LINKS =
      List.of(
          PlanKey.NEGATIVES,
          PlanKey.NEGATIVE_MODE,
          PlanKey.NEGATIVES_BY_DEGREE,
          PlanKey.UNCHECKED_NEGATIVES,
          PlanKey.FUTURE_NEGATIVES,
          PlanKey.KEEP_SUPERVISION,
          PlanKey.REVERSE);

  private PlanRules() {}

  public static void check(PlanSpec plan, boolean isOneBatch) {
    for (PlanKey<?> key : List.of(PlanKey.SEED_WEIGHT, PlanKey.BALANCE, PlanKey.NEGATIVE_WEIGHT)) {
      if (isOneBatch && plan.has(key)) {
        throw key.refuse(
            "It reads a whole column, so queries and feeds do not take it. Leave it out.");
      }
    }
    if (plan.has(PlanKey.GRAPHS)) {
      allowOnly(
          plan,
          OF_GRAPHS,
          "Batches of whole graphs do not take it. To sample a list's nodes, pass "
              + Setting.NODE_TYPE
              + ".");
    }
    needs(plan, OF_LINKS, PlanKey.LINKS);
    needs(plan, List.of(PlanKey.NEGATIVE_PAIRS, PlanKey.NEGATIVE_WEIGHT), PlanKey.NEGATIVES);
    excludes(plan, PlanKey.NEGATIVE_WEIGHT, List.of(PlanKey.NEGATIVES_BY_DEGREE));
    excludes(plan, PlanKey.SEED_WEIGHT, List.of(PlanKey.BALANCE));
    for (PlanKey<List<String>> key : List.of(PlanKey.NODE_TYPE, PlanKey.LINKS)) {
      for (PlanKey<?> other :
          List.of(
              PlanKey.IDS,
              PlanKey.KEYS,
              PlanKey.SEED_TABLE,
              PlanKey.NEGATIVE_MODE,
              PlanKey.REVERSE)) {
        if (plan.has(other) && plan.find(key).orElse(List.of()).size() > 1) {
          throw other.refuse("It is for seeds of one type, and " + key + " names several.");
        }
      }
    }
    excludes(
        plan, PlanKey.NEGATIVE_PAIRS, List.of(PlanKey.NEGATIVE_MODE, PlanKey.NEGATIVES_BY_DEGREE));
    needs(
        plan, List.of(PlanKey.TIME_WINDOW, PlanKey.MOST_RECENT, PlanKey.SHOW_LABELS), PlanKey.TIME);
    if (!plan.has(PlanKey.AS_OF)) {
      needs(plan, List.of(PlanKey.INCLUSIVE, PlanKey.KNOWN_AT), PlanKey.TIME);
    }
    excludes(plan, PlanKey.LINKS, List.of(PlanKey.NODE_TYPE, PlanKey.IDS, PlanKey.KEYS));
    needs(plan, List.of(PlanKey.LABOR_CANDIDATES), PlanKey.LABOR);
    excludes(plan, PlanKey.LABOR, List.of(PlanKey.WEIGHT, PlanKey.REPLACE, PlanKey.MOST_RECENT));
    excludes(plan, PlanKey.MOST_RECENT, List.of(PlanKey.WEIGHT, PlanKey.REPLACE));
  }

  public static void allowOnly(PlanSpec plan, List<PlanKey<?>> allowed, String cause) {
    for (PlanKey<?> key : PlanKey.byName().values()) {
      if (plan.has(key) && !allowed.contains(key)) {
        throw key.refuse(cause);
      }
    }
  }

  private static void needs(PlanSpec plan, List<PlanKey<?>> keys, PlanKey<?> needed) {
    for (PlanKey<?> key : keys) {
      if (plan.has(key) && !plan.has(needed)) {
        throw key.refuse("It needs " + needed + ".");
      }
    }
  }

  private static void excludes(PlanSpec plan, PlanKey<?> key, List<PlanKey<?>> others) {
    for (PlanKey<?> other : others) {
      if (plan.has(key) && plan.has(other)) {
        throw key.refuse("It does not go with " + other + ". Leave out one of the two.");
      }
    }
  }
}
