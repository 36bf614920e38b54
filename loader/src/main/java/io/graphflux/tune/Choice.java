package io.graphflux.tune;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A variable that takes one of some distinct values of one type, which may be lists. The default is
 * among them.
 */
public record Choice(String name, List<?> options, Object defaultValue) implements Variable {
  public Choice {
    Values.checkName(name);
    options = options.stream().map(option -> Values.scalarOrList(name, option)).toList();
    checkOptions(name, options);
    defaultValue = Values.scalarOrList(name, defaultValue);
    if (!options.contains(defaultValue)) {
      throw Values.refusal(
          name, "has the default " + Values.show(defaultValue) + ", which is none of its values");
    }
  }

  /** The first value is the default. */
  public Choice(String name, List<?> options) {
    this(name, options, options.isEmpty() ? "" : options.get(0));
  }

  private static void checkOptions(String name, List<?> options) {
    if (options.isEmpty()) {
      throw Values.refusal(name, "has no values to choose from");
    }
    long shapes = options.stream().map(option -> option instanceof List<?>).distinct().count();
    long types =
        options.stream()
            .<Object>flatMap(
                option -> option instanceof List<?> list ? list.stream() : Stream.of(option))
            .map(Object::getClass)
            .distinct()
            .count();
    if (shapes > 1 || types > 1) {
      throw Values.refusal(name, "needs values of one type, not " + Values.show(options));
    }
    Set<Object> seen = new HashSet<>();
    for (Object option : options) {
      if (!seen.add(option)) {
        throw Values.refusal(name, "lists " + Values.show(option) + " twice");
      }
    }
  }

  @Override
  public Object draw(RandomGenerator random) {
    return options.get((int) Values.index(random, options.size() - 1L));
  }

  @Override
  public Optional<List<Object>> values() {
    return Values.grid(options.size() - 1L, index -> options.get((int) index));
  }

  @Override
  public String toString() {
    return name
        + options.stream().map(Values::show).collect(Collectors.joining(", ", " in {", "}"))
        + ", default "
        + Values.show(defaultValue);
  }
}
