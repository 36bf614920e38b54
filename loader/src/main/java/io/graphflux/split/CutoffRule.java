package io.graphflux.split;

import io.graphflux.frame.Column;
import io.graphflux.frame.internal.TimeText;
import io.graphflux.internal.Messages;
import java.util.List;

/**
 * Cuts at moments, each of which is the first of the next split. Splits past the last one are
 * empty.
 */
record CutoffRule(String column, List<String> cutoffs, List<String> names) implements SplitRule {
  @Override
  public boolean appliesTo(Items items) {
    return items.has(column);
  }

  @Override
  public String need() {
    return SplitRule.needOf(column);
  }

  @Override
  public Parts divide(Items items) {
    Column times = items.times(column);
    long[] starts =
        cutoffs.stream()
            .mapToLong(text -> TimeText.moment(text.strip(), times.type().timeUnit()))
            .toArray();
    for (int i = 1; i < starts.length; i++) {
      if (starts[i] < starts[i - 1]) {
        throw new IllegalArgumentException(
            "Cutoffs go from early to late, but "
                + Messages.quote(cutoffs.get(i))
                + " is before "
                + Messages.quote(cutoffs.get(i - 1))
                + ".");
      }
    }
    long[] moments = times.toLongArray();
    Parts parts = new Parts(names, items.count());
    for (int item = 0; item < moments.length; item++) {
      int part = 0;
      while (part < starts.length && moments[item] >= starts[part]) {
        part++;
      }
      parts.put(item, part);
    }
    return parts;
  }
}
