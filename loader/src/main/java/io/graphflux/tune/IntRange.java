package io.graphflux.tune;

import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * The whole numbers {@code start}, {@code start + step}, ... below {@code stop}, and {@code stop}
 * itself if it is included and the steps reach it. The default is one of them.
 */
public record IntRange(
    String name, long start, long stop, long step, boolean includeStop, Long defaultValue)
    implements Variable {
  public IntRange {
    Values.checkName(name);
    if (step < 1) {
      throw Values.refusal(name, "needs a positive step, not " + step);
    }
    if (stop < start || (stop == start && !includeStop)) {
      throw Values.refusal(
          name, "has the empty range " + Values.interval(start, stop, includeStop));
    }
    if (defaultValue < start
        || defaultValue > (includeStop ? stop : stop - 1)
        || Long.remainderUnsigned(defaultValue - start, step) != 0) {
      throw Values.refusal(
          name, "has the default " + defaultValue + ", which is none of its values");
    }
  }

  /** The default is {@code start}. */
  public IntRange(String name, long start, long stop, long step, boolean includeStop) {
    this(name, start, stop, step, includeStop, start);
  }

  /** In steps of 1, without {@code stop}. */
  public IntRange(String name, long start, long stop) {
    this(name, start, stop, 1, false);
  }

  @Override
  public Long draw(RandomGenerator random) {
    return point(Values.index(random, lastIndex()));
  }

  @Override
  public Optional<List<Object>> values() {
    return Values.grid(lastIndex(), this::point);
  }

  /** Unsigned, since a range may span more than half of all longs. */
  private long lastIndex() {
    return Long.divideUnsigned(stop - start - (includeStop ? 0 : 1), step);
  }

  private long point(long index) {
    return start + index * step;
  }

  @Override
  public String toString() {
    return name
        + " in "
        + Values.interval(start, stop, includeStop)
        + " step "
        + step
        + ", default "
        + defaultValue;
  }
}
