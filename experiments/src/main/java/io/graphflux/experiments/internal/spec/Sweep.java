package io.graphflux.experiments.internal.spec;

import io.graphflux.internal.Messages;
import io.graphflux.tune.Choice;
import io.graphflux.tune.FloatRange;
import io.graphflux.tune.IntRange;
import io.graphflux.tune.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;

/** Makes a setup for each combination of the swept values, and so checks them all. */
final class Sweep {
  static final int MOST_RUNS = 1000;

  private Sweep() {}

  /** One combination: the file with its values put in, and those values as text. */
  private record Draft(Yaml root, Map<String, String> variables) {
    Draft with(String key, Yaml value) {
      Map<String, String> more = new LinkedHashMap<>(variables);
      more.put(key, value.plain().toString());
      return new Draft(root.with(List.of(key.split("\\.", -1)), value), more);
    }
  }

  /** The last variable changes fastest. */
  static List<Setup> setups(Yaml root) {
    List<Draft> drafts = List.of(new Draft(root, Map.of()));
    for (Map.Entry<String, Yaml> variable : root.get("sweep").map().entrySet()) {
      String key = variable.getKey();
      if (Setup.PARTS.stream().noneMatch(part -> key.startsWith(part + "."))) {
        throw variable
            .getValue()
            .error(
                "name a key below one of "
                    + String.join(", ", Setup.PARTS)
                    + ", as in trainer.step_ms.");
      }
      List<Yaml> values = values(key, variable.getValue());
      if ((long) drafts.size() * values.size() > MOST_RUNS) {
        throw variable
            .getValue()
            .error("the sweep has more than " + Messages.count(MOST_RUNS) + " combinations.");
      }
      drafts =
          drafts.stream()
              .flatMap(draft -> values.stream().map(value -> draft.with(key, value)))
              .toList();
    }
    return drafts.stream().map(draft -> Setup.read(draft.root(), draft.variables())).toList();
  }

  /** The values of a list or of a range. Errors call the variable by its name. */
  static List<Yaml> values(String name, Yaml given) {
    if (given.isMap()) {
      return range(name, given)
          .values()
          .orElseThrow(() -> given.error("the range has too many values. Give it a larger step."))
          .stream()
          .map(given::as)
          .toList();
    }
    // YAML has one kind of number, and a choice has two.
    List<Object> options =
        given.list().stream()
            .map(Yaml::plain)
            .map(option -> option instanceof Number number ? (Object) number.doubleValue() : option)
            .toList();
    given.check(() -> new Choice(name, options));
    return given.list();
  }

  private static Variable range(String name, Yaml range) {
    range.allowOnly("start", "stop", "step", "include_stop");
    double start = range.get("start").number(-1e15, 1e15);
    double stop = range.get("stop").number(-1e15, 1e15);
    double step = range.get("step").number(1, -1e15, 1e15);
    boolean includeStop = range.get("include_stop").bool();
    boolean whole =
        DoubleStream.of(start, stop, step).allMatch(number -> number == Math.rint(number));
    return range.check(
        () ->
            whole
                ? new IntRange(name, (long) start, (long) stop, (long) step, includeStop)
                : new FloatRange(name, start, stop, step, includeStop));
  }
}
