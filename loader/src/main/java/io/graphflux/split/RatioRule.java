package io.graphflux.split;

import io.graphflux.frame.Frame;
import java.math.BigDecimal;
import java.util.Arrays;

/** Cuts at fractions of the count, taken as the decimals that the user wrote. */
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

  @Override
  public boolean appliesTo(Frame nodes) {
    return true;
  }

  @Override
  public Parts divide(Frame nodes, int[] shuffled) {
    BigDecimal count = BigDecimal.valueOf(shuffled.length);
    int trainEnd = count.multiply(BigDecimal.valueOf(train)).intValue();
    int valEnd = count.multiply(BigDecimal.valueOf(train).add(BigDecimal.valueOf(val))).intValue();
    return new Parts(
        Arrays.stream(shuffled, 0, trainEnd),
        Arrays.stream(shuffled, trainEnd, valEnd),
        Arrays.stream(shuffled, valEnd, shuffled.length));
  }
}
