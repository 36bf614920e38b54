package io.graphflux.tune;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;

/** Variables of different names, in order. A point of the space is a value for each name. */
public record SearchSpace(List<Variable> variables) {
  public SearchSpace {
    variables = List.copyOf(variables);
    Set<String> names = new HashSet<>();
    for (Variable variable : variables) {
      if (!names.add(variable.name())) {
        throw Values.refusal(variable.name(), "is in the search space twice");
      }
    }
  }

  public static SearchSpace of(Variable... variables) {
    return new SearchSpace(List.of(variables));
  }

  /** Reads what {@link #toJson} wrote. An unknown key is an error. */
  public static SearchSpace fromJson(String json) {
    return VariableJson.parse(
        "search space",
        json,
        state ->
            new SearchSpace(
                state
                    .allowOnly(List.of("version", "variables"))
                    .get("variables")
                    .list(VariableJson::read)));
  }

  /** The variable of that name, or an {@link IllegalArgumentException}. */
  public Variable get(String name) {
    return variables.stream()
        .filter(variable -> variable.name().equals(name))
        .findFirst()
        .orElseThrow(() -> Values.refusal(name, "is not in the search space"));
  }

  /** The point that has each variable's default. */
  public Map<String, Object> defaults() {
    return point(Variable::defaultValue);
  }

  /** Draws each variable in turn. */
  public Map<String, Object> draw(RandomGenerator random) {
    return point(variable -> variable.draw(random));
  }

  private Map<String, Object> point(Function<Variable, Object> value) {
    Map<String, Object> point = new LinkedHashMap<>();
    variables.forEach(variable -> point.put(variable.name(), value.apply(variable)));
    return Collections.unmodifiableMap(point);
  }

  /**
   * The space as JSON: {@code version} 1, and its {@code variables} as {@link Variable#toJson} has
   * them, without their own version.
   */
  public String toJson() {
    ObjectNode state = VariableJson.document();
    state.putArray("variables").addAll(variables.stream().map(VariableJson::write).toList());
    return state.toString();
  }

  @Override
  public String toString() {
    return variables.stream().map(Variable::toString).collect(Collectors.joining("; "));
  }
}
