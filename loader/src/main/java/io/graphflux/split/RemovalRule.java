package io.graphflux.split;

import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.util.List;

/** Takes splits away. */
record RemovalRule(List<String> names) implements SplitRule {
  RemovalRule {
    names = List.copyOf(names);
    if (names.isEmpty()) {
      throw new IllegalArgumentException("Name the splits to remove.");
    }
  }

  @Override
  public boolean appliesTo(Items items) {
    return names.stream().anyMatch(name -> Parts.isAmong(items.splits().keySet(), name));
  }

  @Override
  public String need() {
    return "The nodes have no split "
        + Messages.list(names)
        + ". graphflux info lists the splits; for edges, pass "
        + Setting.EDGE_SPLIT
        + ".";
  }

  @Override
  public Parts divide(Items items) {
    if (!appliesTo(items)) {
      throw new IllegalArgumentException(
          "There is no split "
              + Messages.list(names)
              + " of "
              + items.owner()
              + ". There are: "
              + Messages.list(items.splits().keySet())
              + ".");
    }
    return new Parts(List.of(), items.count(), names);
  }
}
