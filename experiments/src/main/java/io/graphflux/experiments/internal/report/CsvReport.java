package io.graphflux.experiments.internal.report;

import de.siegmar.fastcsv.writer.CsvWriter;
import io.graphflux.experiments.internal.results.Point;
import io.graphflux.experiments.internal.results.Results;
import io.graphflux.experiments.internal.results.Run;
import io.graphflux.experiments.internal.results.Summary;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;

/** The raw results: {@code series.csv} has a row for each point, {@code runs.csv} for each run. */
public final class CsvReport {
  private static final String VERSION = "1";
  private static final Pattern FORMULA = Pattern.compile("[\\t\\r\\n]|\\s*[=+@-]");

  private record Column<T>(String name, ToDoubleFunction<T> value) {
    String cell(T row) {
      double number = value.applyAsDouble(row);
      return Double.isFinite(number)
          ? BigDecimal.valueOf(number).stripTrailingZeros().toPlainString()
          : "";
    }
  }

  private static final List<Column<Point>> SERIES =
      List.of(
          new Column<>("seconds", Point::seconds),
          new Column<>("batches_per_second", Point::batchesPerSecond),
          new Column<>("wait_share", Point::waitShare),
          new Column<>("held_bytes", Point::heldBytes),
          new Column<>("budget_bytes", Point::budgetBytes),
          new Column<>("queue_depth", Point::queueDepth),
          new Column<>("window", Point::window),
          new Column<>("p50_millis", Point::p50Millis),
          new Column<>("p90_millis", Point::p90Millis),
          new Column<>("p99_millis", Point::p99Millis));
  private static final List<Column<Summary>> RUNS =
      List.of(
          new Column<>("batches", Summary::batches),
          new Column<>("batches_per_second", Summary::batchesPerSecond),
          new Column<>("wait_share", Summary::waitShare),
          new Column<>("peak_bytes", Summary::peakBytes),
          new Column<>("mean_bytes", Summary::meanBytes),
          new Column<>("p50_millis", Summary::p50Millis),
          new Column<>("p90_millis", Summary::p90Millis),
          new Column<>("p99_millis", Summary::p99Millis),
          new Column<>("skipped_batches", Summary::skippedBatches),
          new Column<>("skipped_seeds", Summary::skippedSeeds));

  private final Results results;
  private final List<String> variables;

  private CsvReport(Results results) {
    this.results = results;
    this.variables =
        results.runs().stream()
            .flatMap(run -> run.variables().keySet().stream())
            .distinct()
            .toList();
  }

  /** Writes both files into the folder, which is made if it is missing. */
  public static void write(Results results, Path folder) {
    CsvReport report = new CsvReport(results);
    try {
      Files.createDirectories(folder);
      report.writeSeries(folder.resolve("series.csv"));
      report.writeRuns(folder.resolve("runs.csv"));
    } catch (IOException | UncheckedIOException e) {
      throw Messages.cannot("write the CSV files in", folder, e);
    }
  }

  private void writeSeries(Path file) throws IOException {
    try (CsvWriter csv = open(file)) {
      csv.writeRecord(header(SERIES));
      for (Run run : results.runs()) {
        for (Point point : run.series()) {
          List<String> row = identity(run);
          SERIES.forEach(column -> row.add(column.cell(point)));
          csv.writeRecord(row);
        }
      }
    }
  }

  private void writeRuns(Path file) throws IOException {
    try (CsvWriter csv = open(file)) {
      List<String> header = header(RUNS);
      header.addAll(List.of("bottleneck", "failure"));
      csv.writeRecord(header);
      for (Run run : results.runs()) {
        Summary summary = run.summary();
        List<String> row = identity(run);
        RUNS.forEach(column -> row.add(summary == null ? "" : column.cell(summary)));
        row.add(summary == null ? "" : text(summary.bottleneck()));
        row.add(text(Objects.requireNonNullElse(run.failure(), "")));
        csv.writeRecord(row);
      }
    }
  }

  private static CsvWriter open(Path file) throws IOException {
    return CsvWriter.builder().build(file);
  }

  private <T> List<String> header(List<Column<T>> columns) {
    List<String> header = new ArrayList<>(List.of("version", "experiment", "policy"));
    // The prefix keeps a swept "window" apart from the measured one.
    variables.forEach(name -> header.add("sweep." + name));
    header.add("repeat");
    columns.forEach(column -> header.add(column.name()));
    return header;
  }

  private List<String> identity(Run run) {
    List<String> row = new ArrayList<>(List.of(VERSION, text(results.name()), text(run.policy())));
    variables.forEach(name -> row.add(text(run.variables().getOrDefault(name, ""))));
    row.add(Integer.toString(run.repeat()));
    return row;
  }

  /** A spreadsheet runs a formula even in a quoted cell, but not after an apostrophe. */
  private static String text(String value) {
    return FORMULA.matcher(value).lookingAt() ? "'" + value : value;
  }
}
