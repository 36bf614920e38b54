package io.graphflux.tune;

import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * Something to tune. It is immutable, and whatever is inconsistent throws {@link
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

  /** The whole state, with its format version. */
  default String toJson() {
    return VariableJson.document().setAll(VariableJson.write(this)).toString();
  }

  /** Reads what {@link #toJson} wrote. An unknown key is an error. */
  static Variable fromJson(String json) {
    return VariableJson.parse("variable", json, state -> VariableJson.read(state, "version"));
  }
}
