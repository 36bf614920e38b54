package io.graphflux.experiments.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.experiments.internal.bench.Trial;
import io.graphflux.experiments.internal.report.CsvReport;
import io.graphflux.experiments.internal.report.HtmlReport;
import io.graphflux.experiments.internal.report.TextReport;
import io.graphflux.experiments.internal.results.Results;
import io.graphflux.experiments.internal.results.Run;
import io.graphflux.experiments.internal.results.Summary;
import io.graphflux.experiments.internal.spec.Experiment;
import io.graphflux.experiments.internal.spec.GraphSpec;
import io.graphflux.experiments.internal.spec.Policy;
import io.graphflux.experiments.internal.spec.Setup;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs an experiment's trials one after another, with one graph open at a time. */
public final class Experiments implements AutoCloseable {
  private final Map<GraphSpec, Graph> open = new HashMap<>();

  private Experiments() {}

  /**
   * Runs a file, and writes its report and CSV files into a folder.
   *
   * @param progress is told a line for each run
   * @param result is told the table of all runs
   * @throws GraphFluxException after all that, if a run failed
   */
  public static void run(Path file, Path folder, Consumer<String> progress, Consumer<String> result)
      throws InterruptedException {
    Experiment experiment = Experiment.read(file);
    Results results;
    try (Experiments bench = new Experiments()) {
      experiment
          .setups()
          .forEach(setup -> Trial.check(setup, bench.graph(setup), experiment.seconds()));
      checkWritable(folder);
      results = bench.measure(experiment, progress);
    }
    CsvReport.write(results, folder);
    HtmlReport.write(results, folder.resolve("report.html"));
    result.accept(TextReport.of(results).stripTrailing());
    progress.accept("Wrote report.html, runs.csv and series.csv to " + folder + ".");
    long failed = results.runs().stream().filter(run -> run.failure() != null).count();
    if (failed > 0) {
      throw new GraphFluxException(
          failed + " of " + experiment.runs() + " runs failed. The report gives the causes.");
    }
  }

  static Results measure(Experiment experiment) throws InterruptedException {
    try (Experiments bench = new Experiments()) {
      return bench.measure(experiment, line -> {});
    }
  }

  private Results measure(Experiment experiment, Consumer<String> progress)
      throws InterruptedException {
    if (experiment.warmUpSeconds() > 0) {
      progress.accept("Warming up.");
      Setup first = experiment.setups().get(0);
      // The widest window does the most work, and so compiles the most.
      Policy widest =
          Collections.max(experiment.policies(), Comparator.comparingInt(Policy::window));
      Trial.run(first, graph(first), widest, 0, experiment.warmUpSeconds());
    }
    List<Run> runs = new ArrayList<>();
    for (int repeat = 1; repeat <= experiment.repeats(); repeat++) {
      for (Setup setup : experiment.setups()) {
        for (Policy policy : experiment.policies()) {
          Run run = Trial.run(setup, graph(setup), policy, repeat, experiment.seconds());
          runs.add(run);
          Summary summary = run.summary();
          progress.accept(
              String.format(
                  Locale.ROOT,
                  "%d/%d %s%s: %s",
                  runs.size(),
                  experiment.runs(),
                  run.policy(),
                  run.variables().isEmpty() ? "" : " " + run.variables(),
                  summary == null
                      ? "failed: " + run.failure()
                      : String.format(Locale.ROOT, "%.1f batches/s", summary.batchesPerSecond())));
        }
      }
    }
    return new Results(experiment.name(), runs);
  }

  private static void checkWritable(Path folder) {
    try {
      Files.delete(Files.createTempFile(Files.createDirectories(folder), "report", null));
    } catch (IOException e) {
      throw Messages.cannot("write to", folder, e);
    }
  }

  private @Nullable Graph graph(Setup setup) {
    if (setup.graph() == null) {
      return null;
    }
    if (!open.containsKey(setup.graph())) {
      close();
    }
    return open.computeIfAbsent(
        setup.graph(), spec -> setup.source().get("graph").check(spec::open));
  }

  @Override
  public void close() {
    open.values().forEach(Graph::close);
    open.clear();
  }
}
