package io.graphflux.experiments.internal.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.experiments.internal.results.Results;
import io.graphflux.experiments.internal.results.Run;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextReportTest {
  @Test
  void selfTuningIsComparedByMediansWithFixedWindowsOfItsKind() {
    List<Run> runs =
        List.of(
            MadeUp.run("window 2", Map.of(), 1, 40, 2),
            MadeUp.run("window 2", Map.of(), 2, 300, 2),
            MadeUp.run("window 2", Map.of(), 3, 50, 2),
            MadeUp.run("window 16", Map.of(), 1, 100, 16),
            MadeUp.run("window 16, unordered", Map.of(), 1, 200, 16),
            MadeUp.run("self-tuning", Map.of(), 1, 96, 4),
            MadeUp.run("self-tuning", Map.of(), 2, 98, 4),
            MadeUp.failed("self-tuning", Map.of(), 3, "lost"));
    assertThat(TextReport.of(new Results("e", runs)).lines())
        .containsSubsequence(
            "Policy                Batches/s       (range)  Trainer wait  Peak memory  p99 latency "
                + " Bottleneck",
            "window 2                   50.0   40.0 to 300         50.0%      2.0 MiB      42.0 ms "
                + " window",
            "With self-tuning, the bottleneck is the trainer itself: the trainer waits for a batch"
                + " 3.0% of the time.",
            "No winner can be named: a policy with one run has no range. Raise repeats.",
            "The median throughput of self-tuning is 97.0% of the highest median of a fixed"
                + " window.",
            "Its peak memory, 4.0 MiB, is 200.0% of window 2's, 25.0% of window 16's.",
            "  self-tuning, repeat 3: lost");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "89|The winner in throughput is self-tuning: each of its runs beat all runs of the others.",
        "90|There is no winner in throughput: the ranges of window 2, self-tuning overlap."
      })
  void aPolicyWinsOnlyIfItsRangeIsAboveAllOthers(double rate, String verdict) {
    List<Run> runs =
        List.of(
            MadeUp.run("window 2", Map.of(), 1, 10, 2),
            MadeUp.run("window 2", Map.of(), 2, rate, 2),
            MadeUp.run("window 4", Map.of(), 1, 80, 4),
            MadeUp.run("window 4", Map.of(), 2, 81, 4),
            MadeUp.run("self-tuning", Map.of(), 1, 90, 4),
            MadeUp.run("self-tuning", Map.of(), 2, 99, 4));
    assertThat(TextReport.of(new Results("e", runs)).lines()).contains(verdict);
  }

  @Test
  void eachSettingStandsApartAndNamesCannotSteerTheTerminal() {
    assertThat(TextReport.of(MadeUp.sweep("a\033[2J")))
        .contains("\na [2J = 10ms\n", "\na [2J = 40ms\n", "No trial finished", "1 of 3 failed")
        .doesNotContain("\033");
  }
}
