package io.graphflux.experiments.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.experiments.internal.results.Point;
import io.graphflux.experiments.internal.results.Run;
import io.graphflux.experiments.internal.results.Summary;
import io.graphflux.experiments.internal.spec.Experiment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** These figures are bounded by sleeps, and not by the speed of the machine. */
@Tag("slow")
class ExperimentsTest {
  private static final String SMALL =
      """
      version: 1
      seconds: 0.4
      warm_up_seconds: 0
      graph: {nodes: 500, features: 8}
      plan: {fanout: [3], batch_size: 16}
      """;

  @TempDir Path folder;

  /** A first batch in a new JVM may take longer than a whole run. */
  @BeforeAll
  static void loadTheClasses(@TempDir Path folder) throws IOException, InterruptedException {
    runs(folder, "policies: {window: 2}");
  }

  /** Runs longer only where the machine was too busy for a few batches. */
  private static List<Run> runs(Path folder, String rest) throws IOException, InterruptedException {
    List<Run> runs = List.of();
    for (String seconds : List.of("0.4", "1.5", "6")) {
      Path file = Files.writeString(folder.resolve("e.yaml"), SMALL.replace("0.4", seconds) + rest);
      runs = Experiments.measure(Experiment.read(file)).runs();
      if (runs.stream().allMatch(run -> run.summary() != null && run.summary().batches() >= 4)) {
        break;
      }
    }
    return runs;
  }

  private Summary only(String rest) throws IOException, InterruptedException {
    Run run = runs(folder, rest).get(0);
    assertThat(run.failure()).isNull();
    return run.summary();
  }

  @Test
  void runsAreTakenInTurnAndAFailedOneStopsNoOther() throws Exception {
    String rest =
        """
        repeats: 2
        trainer: {step_ms: 20}
        policies: [{window: 4, unordered: true}]
        sweep: {flow.memory: [64B, 8MiB]}
        """;
    Path file = Files.writeString(folder.resolve("e.yaml"), SMALL.replace("0.4", "0.2") + rest);
    List<String> lines = new ArrayList<>();
    assertThatThrownBy(() -> Experiments.run(file, folder.resolve("out"), lines::add, lines::add))
        .hasMessageContaining("2 of 4 runs failed");
    assertThat(lines.get(0))
        .startsWith("1/4 window 4, unordered {flow.memory=64B}: failed")
        .contains("budget");
    assertThat(lines.get(1))
        .startsWith("2/4 window 4, unordered {flow.memory=8MiB}")
        .endsWith("batches/s");
    assertThat(lines.get(2)).contains("64B}: failed");
    assertThat(lines.get(3)).endsWith("batches/s");
    assertThat(List.of("report.html", "runs.csv", "series.csv"))
        .allSatisfy(name -> assertThat(folder.resolve("out").resolve(name)).isNotEmptyFile());
  }

  @Test
  void theSeriesAddsUpToTheSummary() throws Exception {
    Run run =
        runs(folder, "trainer: {step_ms: 20}\nflow: {memory: 8MiB}\npolicies: {window: 4}").get(0);
    double batches = 0;
    double before = 0;
    for (Point point : run.series()) {
      batches += point.batchesPerSecond() * (point.seconds() - before);
      before = point.seconds();
      assertThat(point.heldBytes()).isLessThanOrEqualTo(run.summary().peakBytes());
      assertThat(point.budgetBytes()).isEqualTo(8 << 20);
    }
    assertThat(batches)
        .isCloseTo(run.summary().batches(), within(1e-6))
        .isBetween(1.0, before * 50 + 1);
    assertThat(run.series())
        .anyMatch(point -> point.window() == 4 && point.queueDepth() > 0 && point.heldBytes() > 0);
  }

  @Test
  void aLinkDelaysBothWays() throws Exception {
    Summary summary = only("workers: {delay_ms: 30}\npolicies: {window: 1}");
    assertThat(summary.p50Millis()).isGreaterThanOrEqualTo(60);
    assertThat(summary.batchesPerSecond()).isLessThan(1000 / 60.0);
  }

  @Test
  void aSlowWorkerGivesOneBatchAtATimeWhateverTheWindow() throws Exception {
    assertThat(only("workers: {slow_ms: 40, threads: 4}\npolicies: {window: 8}").batchesPerSecond())
        .isLessThanOrEqualTo(25);
  }

  @Test
  void aLinksBandwidthIsSharedByItsConnections() throws Exception {
    // A batch holds at least its 16 seeds' 256 features.
    assertThat(
            only("workers: {bandwidth: 1MB}\npolicies: {window: 2}\nsweep: {graph.features: [256]}")
                .batchesPerSecond())
        .isLessThan(1e6 / (16 * 256 * 4));
  }

  @Test
  void aKilledWorkerLeavesTheRestToTheOther() throws Exception {
    assertThat(
            only("workers: [{delay_ms: 1, kill_at_seconds: 0}, {slow_ms: 40}]\n"
                    + "trainer: {step_ms: 1}\n"
                    + "policies: {window: 4, unordered: true}")
                .batchesPerSecond())
        .isBetween(1.0, 100.0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "workers: {delay_ms: 1}\n"})
  void aTrainerThatLagsBehindEventsSkipsOnlyIfItsPolicyDoes(String workers) throws Exception {
    List<Run> runs =
        runs(
            folder,
            workers
                + "events: {rate: 3000}\n"
                + "trainer: {step_ms: 60}\n"
                + "policies: [{lag: every}, {lag: latest}]");
    assertThat(runs).extracting(Run::policy).containsExactly("self-tuning", "self-tuning, latest");
    assertThat(runs).extracting(Run::failure).containsOnlyNulls();
    assertThat(runs.get(0).summary().skippedSeeds()).isZero();
    assertThat(runs.get(1).summary().skippedSeeds())
        .isPositive()
        .isEqualTo(16 * runs.get(1).summary().skippedBatches());
  }

  @Test
  void aPlanThatDoesNotFitTheGraphIsRefusedBeforeAnyRun() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("e.yaml"),
            SMALL + "policies: {window: 1}\nsweep: {plan.seeds: [all, nowhere]}");
    List<String> lines = new ArrayList<>();
    assertThatThrownBy(() -> Experiments.run(file, folder.resolve("out"), lines::add, lines::add))
        .hasMessageContainingAll("line 5", "nowhere");
    assertThat(lines).isEmpty();
    assertThat(folder.resolve("out")).doesNotExist();
  }
}
