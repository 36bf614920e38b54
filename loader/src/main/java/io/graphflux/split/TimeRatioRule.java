package io.graphflux.split;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.graph.internal.SplitEnd;
import java.util.Arrays;
import java.util.Map;

/** Splits by time at the cutoffs that ratios give. All items of one time go to the later split. */
record TimeRatioRule(String column, RatioRule ratios) implements SplitRule.OfColumn {

  @Override
  public SplitRule fittedTo(Items items) {
    long[] times =
        Arrays.stream(items.times(column).toLongArray())
            .filter(time -> !EdgeView.isMissing(time))
            .sorted()
            .toArray();
    return new CutoffRule(
        column,
        Arrays.stream(ratios.cuts(times.length))
            .filter(cut -> cut < times.length)
            .mapToObj(cut -> Long.toString(times[cut]))
            .toList(),
        Parts.USUAL);
  }

  @Override
  public Map<String, SplitEnd> ends(Items items) {
    return fittedTo(items).ends(items);
  }

  @Override
  public Parts divide(Items items) {
    return fittedTo(items).divide(items);
  }
}
