package io.graphflux.tune;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/** A variable that is false or true. */
public record Bool(String name, Boolean defaultValue) implements Variable {
  public Bool {
    Values.checkName(name);
    requireNonNull(defaultValue, "defaultValue");
  }

  /** False by default. */
  public Bool(String name) {
    this(name, false);
  }

  @Override
  public Boolean draw(RandomGenerator random) {
    return random.nextBoolean();
  }

  @Override
  public Optional<List<Object>> values() {
    return Optional.of(List.of(false, true));
  }

  @Override
  public String toString() {
    return name + " in {false, true}, default " + defaultValue;
  }
}
