package io.graphflux.cli.internal;

import io.graphflux.experiments.internal.Experiments;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "experiment",
    description = "Run a backpressure experiment, and write its report and CSV files.")
final class ExperimentCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(paramLabel = "FILE", description = "The experiment, in YAML.")
  Path file = Path.of("");

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "The folder for report.html, runs.csv and series.csv.")
  Path out = Path.of("");

  ExperimentCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws InterruptedException {
    Experiments.run(file, out, console::notice, console::result);
    return 0;
  }
}
