package io.graphflux.sample.internal;

import static java.util.stream.Collectors.joining;

import io.graphflux.internal.Messages;
import io.graphflux.sample.internal.plan.PlanKey;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads a sampler's options from a plan, and notes which it has read. */
final class SamplerOptions {
  private final String sampler;
  private final Map<String, String> given;
  private final Set<String> known = new TreeSet<>();

  /** Those that were given and differ from their defaults, in one spelling. */
  private final Map<String, String> resolved = new TreeMap<>();

  SamplerOptions(String sampler, Map<String, String> given) {
    this.sampler = sampler;
    this.given = given;
  }

  Optional<String> text(String option) {
    known.add(option);
    Optional<String> text = Optional.ofNullable(given.get(option));
    text.ifPresent(value -> resolved.put(option, value));
    return text;
  }

  List<Integer> integers(
      String option, List<Integer> byDefault, int least, int most, boolean onlyOne) {
    return read(
        option,
        byDefault,
        text ->
            Arrays.stream(text.split(",", -1)).map(String::strip).map(Integer::valueOf).toList(),
        values ->
            (values.size() == 1 || !onlyOne)
                && values.stream().allMatch(value -> value >= least && value <= most),
        (onlyOne ? "a whole number" : "whole numbers, with commas between them,")
            + " from "
            + least
            + " to "
            + Messages.count(most));
  }

  double number(String option, double byDefault, double least, double most) {
    return read(
        option,
        byDefault,
        text -> new BigDecimal(text.strip()).doubleValue(),
        value -> value >= least && value <= most,
        "a number from " + plain(least) + " to " + plain(most));
  }

  String choice(String option, String byDefault, List<String> others) {
    List<String> words = Stream.concat(Stream.of(byDefault), others.stream()).toList();
    return read(
        option,
        byDefault,
        text -> words.stream().filter(text.strip()::equalsIgnoreCase).findFirst().orElse(text),
        words::contains,
        "one of " + Messages.list(words));
  }

  private <T> T read(
      String option, T byDefault, Function<String, T> parse, Predicate<T> fits, String kind) {
    Optional<String> text = text(option);
    T value;
    try {
      value = text.map(parse).orElse(byDefault);
    } catch (NumberFormatException e) {
      value = null;
    }
    if (value == null || (text.isPresent() && !fits.test(value))) {
      throw PlanKey.SAMPLER_OPTIONS.refuse(
          option + " is " + kind + ", unlike " + Messages.quote(text.orElseThrow()) + ".");
    }
    if (value.equals(byDefault)) {
      resolved.remove(option);
    } else {
      resolved.put(
          option,
          value instanceof List<?> list
              ? list.stream().map(String::valueOf).collect(joining(","))
              : value instanceof Double number ? plain(number) : value.toString());
    }
    return value;
  }

  /** Releases of Java print doubles differently, and this is part of a plan's id. */
  private static String plain(double value) {
    return new BigDecimal(value).round(MathContext.DECIMAL64).stripTrailingZeros().toPlainString();
  }

  /** The options as the plan's id has them, unless one was never read. */
  Map<String, String> finish() {
    for (String option : given.keySet()) {
      if (!known.contains(option)) {
        throw PlanKey.SAMPLER_OPTIONS.refuse(
            "The sampler "
                + sampler
                + " takes no option "
                + Messages.quote(option)
                + (given.size() > 1 ? " beside the others" : "")
                + ". It takes: "
                + Messages.list(known)
                + ".");
      }
    }
    return resolved;
  }
}
