package io.graphflux.experiments.internal.report;

import io.graphflux.experiments.internal.results.Run;
import io.graphflux.experiments.internal.results.Summary;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** The runs of one policy at one setting of the swept variables. */
record Repeats(String policy, List<Run> runs) {
  List<Summary> summaries() {
    return runs.stream().map(Run::summary).filter(Objects::nonNull).toList();
  }

  Spread spread(Figure figure) {
    return Spread.of(summaries().stream().mapToDouble(figure.value()));
  }

  double median(Figure figure) {
    return spread(figure).median();
  }

  /** What most of the finished repeats name. */
  String bottleneck() {
    List<String> names = summaries().stream().map(Summary::bottleneck).toList();
    return names.stream()
        .max(Comparator.comparingInt(name -> Collections.frequency(names, name)))
        .orElse("-");
  }

  /** Empty if every repeat finished. */
  String failed() {
    int failed = runs.size() - summaries().size();
    return failed == 0 ? "" : failed + " of " + runs.size() + " failed";
  }

  /** The finished run of median throughput, else the first. */
  Run typical() {
    List<Run> finished =
        runs.stream()
            .filter(run -> run.summary() != null)
            .sorted(
                Comparator.comparingDouble(
                    run -> Objects.requireNonNull(run.summary()).batchesPerSecond()))
            .toList();
    return finished.isEmpty() ? runs.get(0) : finished.get((finished.size() - 1) / 2);
  }
}
