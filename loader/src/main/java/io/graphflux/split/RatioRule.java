package io.graphflux.split;

import java.math.BigDecimal;
import java.util.Arrays;

/** Cuts each group at fractions of its count, taken as the decimals that the user wrote. */
record RatioRule(double train, double val) implements SplitRule {
  RatioRule {
    boolean inRange = train >= 0 && train <= 1 && val >= 0 && val <= 1;
    if (!inRange
        || BigDecimal.valueOf(train).add(BigDecimal.valueOf(val)).compareTo(BigDecimal.ONE) > 0) {
      throw new IllegalArgumentException(
          "The train and val ratios must be 0 or more and add up to at most 1, unlike "
              + train
              + " and "
              + val
              + ".");
    }
  }

  /** Where {@code train} and {@code val} end among so many. */
  int[] cuts(int count) {
    BigDecimal all = BigDecimal.valueOf(count);
    BigDecimal first = BigDecimal.valueOf(train);
    return new int[] {
      all.multiply(first).intValue(), all.multiply(first.add(BigDecimal.valueOf(val))).intValue()
    };
  }

  @Override
  public Parts divide(Items items) {
    int[] starts = items.groupStarts();
    int[] groupOf = new int[items.count()];
    int[][] cuts = new int[starts.length - 1][];
    for (int group = 0; group < cuts.length; group++) {
      Arrays.fill(groupOf, starts[group], starts[group + 1], group);
      cuts[group] = cuts(starts[group + 1] - starts[group]);
    }
    int[] taken = new int[cuts.length];
    Parts parts = new Parts(Parts.USUAL, items.count());
    for (int item : items.order()) {
      int group = groupOf[item];
      int rank = taken[group]++;
      parts.put(
          item,
          rank < cuts[group][0] ? Parts.TRAIN : rank < cuts[group][1] ? Parts.VAL : Parts.TEST);
    }
    return parts;
  }
}
