package io.graphflux.split;

import io.graphflux.graph.internal.SplitEnd;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.util.Map;

/** Assigns one type's nodes, a relation's edges or a list's graphs to splits. */
sealed interface SplitRule
    permits RatioRule, ClassRule, FoldRule, IdRule, RestRule, RemovalRule, SplitRule.OfColumn {
  /** Whether these have what the rule reads. */
  default boolean appliesTo(Items items) {
    return true;
  }

  /** The error for a graph of which no node type has that. */
  default String need() {
    return "The graph has no nodes to split.";
  }

  /**
   * The rule with all that it learns from these fixed, so that it cuts others in the same places.
   */
  default SplitRule fittedTo(Items items) {
    return this;
  }

  Parts divide(Items items);

  /** Where the period of each new split ends, if the rule goes by time. */
  default Map<String, SplitEnd> ends(Items items) {
    return Map.of();
  }

  /** A rule that reads a column. */
  sealed interface OfColumn extends SplitRule
      permits ColumnRule, MaskRule, CutoffRule, TimeRatioRule {
    String column();

    @Override
    default boolean appliesTo(Items items) {
      return items.has(column());
    }

    @Override
    default String need() {
      return "There is no node column "
          + Messages.quote(column())
          + ". graphflux info lists the columns; for edges, pass "
          + Setting.EDGE_SPLIT
          + ".";
    }
  }
}
