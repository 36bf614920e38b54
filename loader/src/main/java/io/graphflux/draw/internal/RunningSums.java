package io.graphflux.draw.internal;

import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.Search;
import java.util.Arrays;

/**
 * Draws an index in proportion to its weight, by binary search in the prefix sums of the weights.
 */
public final class RunningSums {
  private final double[] sums;

  /** The weights are finite, and 0 or more. They are scaled so that no sum overflows. */
  public RunningSums(double[] weights) {
    double largest = Arrays.stream(weights).max().orElse(0);
    sums = new double[weights.length];
    double sum = 0;
    for (int place = 0; place < sums.length; place++) {
      sum += weights[place] == 0 ? 0 : weights[place] / largest;
      sums[place] = sum;
    }
  }

  /** Whether any of the first {@code count} places has a weight. */
  public boolean hasWeight(int count) {
    return count > 0 && sums[count - 1] > 0;
  }

  /** One of the first {@code count} places, of which one has a weight. */
  public int draw(long key, long index, int count) {
    double total = sums[count - 1];
    double point = Math.min(Mix.uniform(key, index) * total, Math.nextDown(total));
    return (int) Search.first(0, count, place -> sums[(int) place] > point);
  }
}
