package io.graphflux.split;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.frame.Column;
import io.graphflux.frame.internal.Elements;
import io.graphflux.frame.internal.TimeText;
import io.graphflux.graph.internal.SplitEnd;
import io.graphflux.internal.Messages;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongBinaryOperator;

/**
 * Splits by time at given cutoffs, each of which is the first time of the next split. Splits past
 * the last cutoff are empty, and an item with a missing time is in none.
 */
record CutoffRule(String column, List<String> cutoffs, List<String> names)
    implements SplitRule.OfColumn {

  @Override
  public Map<String, SplitEnd> ends(Items items) {
    long[] starts = starts(items.times(column));
    Map<String, SplitEnd> ends = new HashMap<>();
    for (int part = 0; part < starts.length; part++) {
      ends.put(names.get(part), new SplitEnd(column, starts[part]));
    }
    return ends;
  }

  private static long moment(String text, Column times) {
    Optional<TimeUnit> unit = times.type().timeUnit();
    LongBinaryOperator count =
        (least, most) -> times.lifetime().pinned(() -> Elements.countBetween(times, least, most));
    unit.flatMap(known -> TimeText.dateMeantBy(text, known, count))
        .ifPresent(
            advice -> {
              throw new IllegalArgumentException(advice);
            });
    return TimeText.moment(text, unit);
  }

  private long[] starts(Column times) {
    long[] starts = cutoffs.stream().mapToLong(text -> moment(text.strip(), times)).toArray();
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
    return starts;
  }

  @Override
  public Parts divide(Items items) {
    Column times = items.times(column);
    long[] starts = starts(times);
    long[] moments = times.toLongArray();
    Parts parts = new Parts(names, items.count());
    for (int item = 0; item < moments.length; item++) {
      int part = 0;
      while (part < starts.length && moments[item] >= starts[part]) {
        part++;
      }
      parts.put(item, EdgeView.isMissing(moments[item]) ? Parts.NONE : part);
    }
    return parts;
  }
}
