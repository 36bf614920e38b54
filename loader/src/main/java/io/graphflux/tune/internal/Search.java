package io.graphflux.tune.internal;

import io.graphflux.tune.SearchSpace;
import io.graphflux.tune.Variable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Hill-climbs from the default settings, one variable at a time, and then measures the leaders
 * again so that one lucky trial does not win. Settings are compared in seeds a second.
 */
public final class Search {
  /** Points within this share of the fastest count as equally fast. */
  private static final double AS_FAST = 0.95;

  private static final int FEWEST_TRIALS = 6;
  private static final int MOST_TRIALS = 32;
  private static final int REPEATS = 3;
  private static final int WARM_UP_PARTS = 6;

  /** Measures a point for about so long, and gives up after the longer time. */
  public interface Runner {
    Trial run(Map<String, Object> point, long nanos, long mostNanos);
  }

  private final SearchSpace space;
  private final List<String> listed;
  private final Runner runner;
  private final LongSupplier clock;
  private final Consumer<Trial> listener;
  private final Random random = new Random(0);
  private final Map<Map<String, Object>, List<Trial>> trials = new LinkedHashMap<>();
  private long deadline;
  private int trialsLeft;

  /**
   * A search that runs once.
   *
   * @param space finite variables, named as the keys of a settings file
   * @param listed the variables of which every value is tried, time allowing
   * @param clock in nanoseconds
   */
  public Search(
      SearchSpace space,
      List<String> listed,
      Runner runner,
      LongSupplier clock,
      Consumer<Trial> listener) {
    this.space = space;
    this.listed = List.copyOf(listed);
    this.runner = runner;
    this.clock = clock;
    this.listener = listener;
  }

  /** Gives the mean of the chosen point's trials, or nothing if all points failed. */
  public Optional<Trial> run(Duration limit) {
    deadline = clock.getAsLong() + limit.toNanos();
    // The compiler and the preload would otherwise count against the first trial.
    long warmUp = limit.toNanos() / WARM_UP_PARTS;
    runner.run(space.defaults(), warmUp, warmUp);
    double points =
        space.variables().stream()
            .mapToDouble(variable -> valuesOf(variable).size())
            .reduce(1, (a, b) -> a * b);
    long wanted =
        Math.max(FEWEST_TRIALS, Math.min(MOST_TRIALS, limit.toSeconds() / 2))
            + listed.stream().mapToInt(name -> valuesOf(space.get(name)).size() - 1).sum();
    trialsLeft = (int) Math.min(points, (double) wanted) + REPEATS;
    measure(space.defaults());
    for (String name : listed) {
      untriedAlong(space.get(name)).forEach(this::measureInTime);
    }
    for (int turn = 0; trialsLeft > REPEATS && hasTime(); turn++) {
      measure(next(turn));
    }
    Stream.concat(
            ranked().stream().map(Trial::point).filter(space.defaults()::equals),
            ranked().stream().map(Trial::point))
        .distinct()
        .limit(REPEATS)
        .toList()
        .forEach(this::measureInTime);
    return choose();
  }

  /** The mean of the default settings' trials, unless they failed. */
  public Optional<Trial> defaults() {
    return ranked().stream().filter(trial -> trial.point().equals(space.defaults())).findFirst();
  }

  /** Of the fastest: the defaults, else a window that tunes itself, else the least memory. */
  private Optional<Trial> choose() {
    List<Trial> ranked = ranked();
    return ranked.stream()
        .filter(trial -> trial.seedsPerSecond() >= AS_FAST * ranked.get(0).seedsPerSecond())
        .min(
            Comparator.comparing((Trial trial) -> !trial.point().equals(space.defaults()))
                .thenComparing(trial -> !trial.tunesItself())
                .thenComparingLong(Trial::peakBytes));
  }

  private Map<String, Object> next(int turn) {
    List<Variable> variables = space.variables();
    for (int i = 0; i < variables.size(); i++) {
      List<Map<String, Object>> near = untriedAlong(variables.get((turn + i) % variables.size()));
      if (!near.isEmpty()) {
        return near.get(random.nextInt(near.size()));
      }
    }
    // There is one: no more trials were planned than there are points.
    return Stream.generate(() -> space.draw(random))
        .filter(point -> !trials.containsKey(point))
        .findFirst()
        .orElseThrow();
  }

  /** The new points that differ from the fastest so far only in this variable. */
  private List<Map<String, Object>> untriedAlong(Variable variable) {
    Map<String, Object> from =
        ranked().stream().findFirst().map(Trial::point).orElseGet(space::defaults);
    List<Map<String, Object>> points = new ArrayList<>();
    for (Object value : valuesOf(variable)) {
      Map<String, Object> point = new LinkedHashMap<>(from);
      point.put(variable.name(), value);
      if (!trials.containsKey(point)) {
        points.add(point);
      }
    }
    return points;
  }

  private void measureInTime(Map<String, Object> point) {
    if (hasTime()) {
      measure(point);
    }
  }

  private void measure(Map<String, Object> point) {
    long left = Math.max(deadline - clock.getAsLong(), 0);
    // One share is kept back, so that the last trial ends before it is cut off.
    long share = left / (trialsLeft + 1);
    // A point that hangs must leave time for others; until one has worked, it may need all of it.
    Trial trial =
        runner.run(
            point,
            share,
            ranked().isEmpty() ? left : Math.min(left, Math.max(2 * share, left / 2)));
    trialsLeft--;
    trials.computeIfAbsent(point, key -> new ArrayList<>()).add(trial);
    listener.accept(trial);
  }

  /** Whether what is left could hold a few batches at the best pace so far. */
  private boolean hasTime() {
    double needed =
        ranked().stream().findFirst().map(best -> 1e10 / best.batchesPerSecond()).orElse(0.0);
    return (double) (deadline - clock.getAsLong()) > needed;
  }

  /** The points that never failed, each as the mean of its trials, the fastest first. */
  private List<Trial> ranked() {
    return trials.values().stream()
        .filter(runs -> runs.stream().allMatch(trial -> trial.failure() == null))
        .map(
            runs ->
                new Trial(
                    runs.get(0).point(),
                    mean(runs, Trial::batchesPerSecond),
                    mean(runs, Trial::seedsPerSecond),
                    mean(runs, Trial::waitShare),
                    runs.stream().mapToLong(Trial::peakBytes).max().orElseThrow(),
                    null))
        .sorted(Comparator.comparingDouble(Trial::seedsPerSecond).reversed())
        .toList();
  }

  private static double mean(List<Trial> runs, ToDoubleFunction<Trial> figure) {
    return runs.stream().mapToDouble(figure).average().orElseThrow();
  }

  private static List<Object> valuesOf(Variable variable) {
    return variable.values().orElseThrow();
  }
}
