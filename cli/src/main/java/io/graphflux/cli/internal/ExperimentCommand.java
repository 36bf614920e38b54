package io.graphflux.cli.internal;

import io.graphflux.experiments.internal.Experiments;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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
      description = "The folder to write report.html, runs.csv and series.csv to.")
  Path out = Path.of("");

  @Option(
      names = "--trainer-jars",
      split = ",",
      paramLabel = "JAR",
      description = "Jars or class folders with your trainer class and its libraries.")
  List<Path> jars = new ArrayList<>();

  ExperimentCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws InterruptedException {
    return UserJars.with(
        jars,
        () -> {
          Experiments.run(file, out, console::notice, console::result);
          return 0;
        });
  }
}
