package io.graphflux.split;

import io.graphflux.graph.internal.Names;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Makes one split of the items that are in no other. */
record RestRule(String name) implements SplitRule {
  RestRule {
    Names.checkSplit(name);
  }

  @Override
  public boolean appliesTo(Items items) {
    return !items.splits().isEmpty();
  }

  @Override
  public String need() {
    return "The nodes have no splits yet, so there is no rest. Make the other splits first.";
  }

  @Override
  public Parts divide(Items items) {
    Parts parts = new Parts(List.of(name), items.count());
    IntStream.range(0, items.count()).forEach(item -> parts.put(item, 0));
    items
        .splits()
        .forEach(
            (other, ids) -> {
              if (!other.equalsIgnoreCase(name)) {
                Arrays.stream(ids.toIntArray()).forEach(item -> parts.put(item, Parts.NONE));
              }
            });
    return parts;
  }
}
