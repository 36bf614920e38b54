package io.graphflux.tune;

import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The numbers from {@code start} to {@code stop}: all of them, or with a step {@code start}, {@code
 * start + step}, ... Steps are decimal, so three of 0.1 make 0.3; and a point that misses {@code
 * stop} or the default only by rounding is that number.
 */
public record FloatRange(
    String name,
    double start,
    double stop,
    @Nullable Double step,
    boolean includeStop,
    Double defaultValue)
    implements Variable {
  public FloatRange {
    Values.checkName(name);
    start = Values.finite(name, start);
    stop = Values.finite(name, stop);
    defaultValue = Values.finite(name, defaultValue);
    if (stop < start || (stop == start && !includeStop)) {
      throw Values.refusal(
          name, "has the empty range " + Values.interval(start, stop, includeStop));
    }
    OptionalDouble member =
        step == null
            ? within(start, stop, includeStop, defaultValue)
            : new FloatGrid(name, start, stop, step, includeStop).pointAt(defaultValue);
    if (member.isEmpty()) {
      throw Values.refusal(
          name, "has the default " + defaultValue + ", which is none of its values");
    }
    defaultValue = member.getAsDouble();
  }

  /** The default is {@code start}. With no step the range is continuous. */
  public FloatRange(
      String name, double start, double stop, @Nullable Double step, boolean includeStop) {
    this(name, start, stop, step, includeStop, start);
  }

  /** Continuous, without {@code stop}. */
  public FloatRange(String name, double start, double stop) {
    this(name, start, stop, null, false);
  }

  private static OptionalDouble within(
      double start, double stop, boolean includeStop, double value) {
    return value >= start && (includeStop ? value <= stop : value < stop)
        ? OptionalDouble.of(value)
        : OptionalDouble.empty();
  }

  @Override
  public Double draw(RandomGenerator random) {
    if (step != null) {
      FloatGrid grid = new FloatGrid(name, start, stop, step, includeStop);
      return grid.point(Values.index(random, grid.lastIndex()));
    }
    OptionalDouble drawn;
    do {
      double share = random.nextDouble();
      double width = stop - start;
      double value =
          Double.isFinite(width) ? start + share * width : start * (1 - share) + stop * share;
      drawn = within(start, stop, includeStop, value);
    } while (drawn.isEmpty());
    return drawn.getAsDouble();
  }

  @Override
  public Optional<List<Object>> values() {
    if (step == null) {
      return Optional.empty();
    }
    FloatGrid grid = new FloatGrid(name, start, stop, step, includeStop);
    return Values.grid(grid.lastIndex(), grid::point);
  }

  @Override
  public String toString() {
    return name
        + " in "
        + Values.interval(start, stop, includeStop)
        + (step == null ? "" : " step " + step)
        + ", default "
        + defaultValue;
  }
}
