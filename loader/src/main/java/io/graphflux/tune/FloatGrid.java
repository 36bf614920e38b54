package io.graphflux.tune;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.OptionalDouble;

/** The points of a {@link FloatRange} that has a step, worked out in decimal. */
final class FloatGrid {
  /** How far rounding may move a point, in units of the last place of the larger bound. */
  private static final int SLACK_ULPS = 4;

  private final BigDecimal start;
  private final BigDecimal step;
  private final double stop;
  private final double slack;
  private final long stopIndex;
  private final long lastIndex;

  FloatGrid(String name, double start, double stop, double step, boolean includeStop) {
    if (Values.finite(name, step) <= 0) {
      throw Values.refusal(name, "needs a positive step, not " + step);
    }
    slack = SLACK_ULPS * Math.ulp(Math.max(Math.abs(start), Math.abs(stop)));
    if (step < 4 * slack) {
      throw Values.refusal(
          name, "has the step " + step + ", which is too fine for numbers of its size");
    }
    this.start = BigDecimal.valueOf(start);
    this.step = BigDecimal.valueOf(step);
    this.stop = stop;
    long nearest = steps(stop, RoundingMode.HALF_EVEN);
    if (nearest > 0 && Math.abs(exact(nearest) - stop) <= slack) {
      stopIndex = nearest;
      lastIndex = includeStop ? nearest : nearest - 1;
    } else {
      stopIndex = -1;
      lastIndex = steps(stop, RoundingMode.FLOOR);
    }
  }

  long lastIndex() {
    return lastIndex;
  }

  double point(long index) {
    return index == stopIndex ? stop : exact(index);
  }

  /** The point that a number is, but for rounding. */
  OptionalDouble pointAt(double value) {
    if (value < point(0) - slack || value > point(lastIndex) + slack) {
      return OptionalDouble.empty();
    }
    double point = point(steps(value, RoundingMode.HALF_EVEN));
    return Math.abs(point - value) <= slack ? OptionalDouble.of(point) : OptionalDouble.empty();
  }

  private long steps(double to, RoundingMode rounding) {
    return BigDecimal.valueOf(to).subtract(start).divide(step, 0, rounding).longValueExact();
  }

  private double exact(long index) {
    return start.add(step.multiply(BigDecimal.valueOf(index))).doubleValue();
  }
}
