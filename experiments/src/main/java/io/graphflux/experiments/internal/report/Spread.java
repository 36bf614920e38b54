package io.graphflux.experiments.internal.report;

import java.util.List;
import java.util.stream.DoubleStream;

/** One metric's values over the finished repeats, sorted. */
record Spread(List<Double> values) {
  static Spread of(DoubleStream values) {
    return new Spread(values.filter(Double::isFinite).sorted().boxed().toList());
  }

  /** NaN if no repeat has the figure. */
  double median() {
    int n = values.size();
    return n == 0 ? Double.NaN : (values.get((n - 1) / 2) + values.get(n / 2)) / 2;
  }

  /** Whether every value is higher than every value of the other. */
  boolean isAbove(Spread other) {
    return values.get(0) > other.values.get(other.values.size() - 1);
  }

  /** The lowest and highest value, or nothing if they read the same. */
  String range(Unit unit) {
    if (values.isEmpty()) {
      return "";
    }
    String low = unit.format(values.get(0));
    String high = unit.format(values.get(values.size() - 1));
    return low.equals(high) ? "" : low + " to " + high;
  }
}
