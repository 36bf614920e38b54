package io.graphflux.split;

import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;

/** Makes one split of the items that a column marks. */
record MaskRule(String name, String column) implements SplitRule.OfColumn {
  MaskRule {
    Names.checkSplit(name);
  }

  @Override
  public Parts divide(Items items) {
    return new IdRule(name, Masks.ids(items.column(column), "Column " + Messages.quote(column)))
        .divide(items);
  }
}
