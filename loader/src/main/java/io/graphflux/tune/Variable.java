package io.graphflux.tune;

import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * A named setting to tune, with a default and a seeded draw. It is immutable. Anything
 * inconsistent, such as an empty range or a default that is none of its values, throws {@link
 * IllegalArgumentException} when it is made.
 *
 * <p>A value is a {@link String}, {@link Boolean}, {@link Long}, finite {@link Double}, or a {@link
 * List} of one of these. Narrower numbers are widened.
 */
public sealed interface Variable permits Fixed, Bool, Choice, IntRange, FloatRange {
  String name();

  Object defaultValue();

  /** One of the values, each as likely as any other. Equally seeded generators draw alike. */
  Object draw(RandomGenerator random);

  /** All values in order, unless the variable is continuous or has more than 65,536. */
  Optional<List<Object>> values();

  /**
   * The variable as JSON, with {@code version} 1, its {@code name}, its {@code type} and that
   * type's keys:
   *
   * <ul>
   *   <li>{@code fixed}: {@code value}
   *   <li>{@code bool}: {@code default}
   *   <li>{@code choice}: {@code values} and {@code default}
   *   <li>{@code int_range} and {@code float_range}: {@code start}, {@code stop}, {@code step},
   *       {@code include_stop} and {@code default}
   * </ul>
   */
  default String toJson() {
    return VariableJson.document().setAll(VariableJson.write(this)).toString();
  }

  /** Reads what {@link #toJson} wrote. An unknown key is an error. */
  static Variable fromJson(String json) {
    return VariableJson.parse("variable", json, state -> VariableJson.read(state, "version"));
  }
}
