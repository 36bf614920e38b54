package io.graphflux.split;

import java.util.Arrays;

/** Cuts at the times that ratios lead to, so that all items of one time go to the later side. */
record TimeRatioRule(String column, RatioRule ratios) implements SplitRule {
  @Override
  public boolean appliesTo(Items items) {
    return items.has(column);
  }

  @Override
  public String need() {
    return SplitRule.needOf(column);
  }

  @Override
  public SplitRule fittedTo(Items items) {
    long[] times = items.times(column).toLongArray();
    Arrays.sort(times);
    return new CutoffRule(
        column,
        Arrays.stream(ratios.cuts(times.length))
            .filter(cut -> cut < times.length)
            .mapToObj(cut -> Long.toString(times[cut]))
            .toList(),
        Parts.USUAL);
  }

  @Override
  public Parts divide(Items items) {
    return fittedTo(items).divide(items);
  }
}
