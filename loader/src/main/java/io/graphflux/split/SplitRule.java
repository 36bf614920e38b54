package io.graphflux.split;

import io.graphflux.graph.internal.SplitEnd;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.util.Map;

/** A way to deal one type's nodes, a relation's edges or a list's graphs into splits. */
sealed interface SplitRule
    permits RatioRule,
        ClassRule,
        FoldRule,
        ColumnRule,
        MaskRule,
        IdRule,
        RestRule,
        RemovalRule,
        CutoffRule,
        TimeRatioRule {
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

  /** The {@link #need} of a rule that reads a column. */
  static String needOf(String column) {
    return "There is no node column "
        + Messages.quote(column)
        + ". graphflux info lists the columns; for edges, pass "
        + Setting.EDGE_SPLIT
        + ".";
  }
}
