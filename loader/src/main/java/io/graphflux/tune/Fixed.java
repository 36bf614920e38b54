package io.graphflux.tune;

import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/** A variable with a single value: a text, number or boolean. */
public record Fixed(String name, Object value) implements Variable {
  public Fixed {
    Values.checkName(name);
    value = Values.scalar(name, value);
  }

  @Override
  public Object defaultValue() {
    return value;
  }

  @Override
  public Object draw(RandomGenerator random) {
    return value;
  }

  @Override
  public Optional<List<Object>> values() {
    return Optional.of(List.of(value));
  }

  @Override
  public String toString() {
    return name + " = " + Values.show(value);
  }
}
