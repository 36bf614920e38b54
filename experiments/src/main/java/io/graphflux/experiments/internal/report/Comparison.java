package io.graphflux.experiments.internal.report;

import io.graphflux.experiments.internal.results.Results;
import io.graphflux.experiments.internal.results.Run;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The policies at one setting of the swept variables. The setting is empty without a sweep. */
record Comparison(String setting, List<Repeats> policies) {
  /** Settings and policies keep the order in which they first ran. */
  static List<Comparison> of(Results results) {
    List<Comparison> comparisons = new ArrayList<>();
    for (List<Run> runs : grouped(results.runs(), Run::variables)) {
      List<Repeats> policies =
          grouped(runs, Run::policy).stream()
              .map(repeats -> new Repeats(repeats.get(0).policy(), repeats))
              .toList();
      comparisons.add(new Comparison(setting(runs.get(0)), policies));
    }
    return comparisons;
  }

  List<Figure> figures() {
    List<Figure> figures =
        new ArrayList<>(List.of(Figure.THROUGHPUT, Figure.WAIT, Figure.MEMORY, Figure.LATENCY));
    if (policies.stream()
        .flatMap(repeats -> repeats.summaries().stream())
        .anyMatch(summary -> summary.skippedSeeds() > 0)) {
      figures.add(Figure.SKIPPED);
    }
    return figures;
  }

  /** A line for each failed trial. */
  static List<String> failures(Results results) {
    return results.runs().stream()
        .filter(run -> run.failure() != null)
        .map(
            run ->
                run.policy()
                    + (run.variables().isEmpty() ? "" : " at " + setting(run))
                    + ", repeat "
                    + run.repeat()
                    + ": "
                    + run.failure())
        .toList();
  }

  private static String setting(Run run) {
    return run.variables().entrySet().stream()
        .map(variable -> variable.getKey() + " = " + variable.getValue())
        .collect(Collectors.joining(", "));
  }

  private static Collection<List<Run>> grouped(List<Run> runs, Function<Run, Object> key) {
    return runs.stream()
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
        .values();
  }
}
