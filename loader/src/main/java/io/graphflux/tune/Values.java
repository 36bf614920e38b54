package io.graphflux.tune;

import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The rules for names and values that all variables share. */
final class Values {
  private static final int MOST_LISTED = 1 << 16;

  private Values() {}

  static void checkName(String name) {
    if (name.isBlank()) {
      throw new IllegalArgumentException("A variable needs a name.");
    }
  }

  static IllegalArgumentException refusal(String name, String cause) {
    return new IllegalArgumentException("The variable " + Messages.quote(name) + " " + cause + ".");
  }

  static Object scalar(String name, @Nullable Object value) {
    if (value instanceof String || value instanceof Boolean || value instanceof Long) {
      return value;
    }
    if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
      return ((Number) value).longValue();
    }
    if (value instanceof Double || value instanceof Float) {
      // By way of its digits, so that 0.1f is 0.1.
      return finite(name, Double.parseDouble(value.toString()));
    }
    throw refusal(name, "takes text, a number or a boolean, not " + value);
  }

  static Object scalarOrList(String name, @Nullable Object value) {
    return value instanceof List<?> list
        ? list.stream().map(item -> scalar(name, item)).toList()
        : scalar(name, value);
  }

  /** The number, with one zero for both. */
  static double finite(String name, double value) {
    if (!Double.isFinite(value)) {
      throw refusal(name, "takes finite numbers, not " + value);
    }
    return value == 0 ? 0 : value;
  }

  /** Uniform from 0 to {@code last}, which is unsigned and included. */
  static long index(RandomGenerator random, long last) {
    long mask = last == 0 ? 0 : -1L >>> Long.numberOfLeadingZeros(last);
    long index;
    do {
      index = random.nextLong() & mask;
    } while (Long.compareUnsigned(index, last) > 0);
    return index;
  }

  static Optional<List<Object>> grid(long last, LongFunction<Object> point) {
    return Long.compareUnsigned(last, MOST_LISTED) >= 0
        ? Optional.empty()
        : Optional.of(LongStream.rangeClosed(0, last).mapToObj(point).toList());
  }

  static String show(Object value) {
    return Json.tree(value).toString();
  }

  static String interval(Number start, Number stop, boolean includeStop) {
    return "[" + start + ", " + stop + (includeStop ? "]" : ")");
  }
}
