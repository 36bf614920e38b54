package io.graphflux.experiments.internal.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExperimentFileTest {
  private static final String START =
      "version: 1\ngraph: {nodes: 100}\npolicies: [{window: [2, self-tuning]}]\n";

  @TempDir Path folder;

  private Experiment read(String text) throws IOException {
    return Experiment.read(Files.writeString(folder.resolve("e.yaml"), text.replace("\\n", "\n")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          secnds: 3                                        | 4 | unknown key
          seconds: soon                                    | 4 | must be a number
          seconds: .nan                                    | 4 | must be a number
          repeats: 1.5                                     | 4 | whole number
          repeats: 1000                                    | 3 | 2,000 runs
          graph: {nodes: 5}                                | 4 | given twice
          plan:\\n  fanout: [2]\\n  batchsize: 3           | 6 | unknown key
          plan:\\n  seed: 1\\n  fanout: wide               | 6 | must be a list
          trainer:\\n  pace: bursty\\n  burst: 2           | 4 | pause_ms
          trainer:\\n  pace: steady\\n  burst: 2           | 6 | unknown key
          workers:\\n- count: 1\\n- bandwidth: fast        | 6 | not a size
          trainer: {class: no.Such}                        | 4 | --trainer-jars
          trainer: {class: java.lang.String}               | 4 | Consumer<Batch>
          events: {rate: 5, labels: fraud}                 | 4 | Name a file
          flow: [1]                                        | 4 | keys with values
          events: {rate: 5}\\ntrainer: {pace: model}       | 4 | events need
          sweep:\\n  trainer.step_ms: {start: 5, stop: 5}  | 5 | variable "trainer.step_ms" has the empty range
          sweep:\\n  trainer.step_ms: []                   | 5 | no values
          sweep:\\n  trainer.step_ms: [1, .inf]            | 5 | Infinity
          sweep:\\n  trainer.step_ms:\\n  - 1\\n  - -1     | 7 | from 0 to
          sweep:\\n  trainer.stp: [1]                      | 5 | unknown key
          sweep:\\n  repeats: [1]                          | 5 | name a key below
          workers: [{}]\\nsweep: {workers.1.count: [1]}    | 5 | position
          sweep: {plan.seed: {start: 0, stop: 1e12}}       | 4 | too many values
          name: [a                                         | 4 | not valid YAML
          """)
  void whatIsWrongIsNamedWithItsLine(String rest, int line, String cause) {
    assertThatThrownBy(() -> read(START + rest))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("e.yaml, line " + line + ":", cause);
  }

  @Test
  void aFileNeedsAVersionThatThisReleaseReads() {
    assertThatThrownBy(() -> read("")).hasMessageContaining("version is missing");
    assertThatThrownBy(() -> read("version: 2\nlater: 1")).hasMessageContaining("Upgrade");
  }

  @Test
  void aSweepTakesEveryCombination() throws IOException {
    String rest =
        """
        workers: [{count: 2}, {slow_ms: 9}]
        sweep:
          plan.fanout: [[2], [3, 3]]
          workers.1.delay_ms: {start: 0.1, stop: 0.3, step: 0.1, include_stop: true}
        """;
    Experiment experiment = read(START + rest);
    assertThat(experiment.policies())
        .extracting(Policy::name)
        .containsExactly("window 2", "self-tuning");
    assertThat(experiment.setups())
        .extracting(
            setup -> setup.plan().spec().hops() + " " + setup.workers().get(2).delayMillis())
        .containsExactly("1 0.1", "1 0.2", "1 0.3", "2 0.1", "2 0.2", "2 0.3");
    assertThat(experiment.setups().get(5).variables())
        .hasToString("{plan.fanout=[3, 3], workers.1.delay_ms=0.3}");
  }

  @Test
  void eventsAreDueAtTheRateOfTheirMoment() {
    EventSpec events = new EventSpec(null, List.of(), 100, 1000, 2, 0.5, 0);
    double due = 0;
    for (long event = 0; event < 2000; event++) {
      assertThat(events.secondsOf(event)).isCloseTo(due, within(1e-6));
      due += (due + 1e-9) % 2 < 0.5 ? 1 / 1000.0 : 1 / 100.0;
    }
  }

  @Test
  void pacesPauseWhereTheySay() {
    assertThat(
            LongStream.range(0, 6).mapToDouble(step -> new Pace.Bursty(1, 3, 10).millis(step, 0)))
        .containsExactly(1.0, 1.0, 11.0, 1.0, 1.0, 11.0);
    assertThat(
            DoubleStream.of(0, 1.25, 1.75, 2, 3.5)
                .map(at -> new Pace.Stalling(1, 2, 0.5).millis(0, at)))
        .containsExactly(1.0, 1.0, 251.0, 1.0, 501.0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"slow-trainer", "straggler", "burst"})
  void anExampleComparesSelfTuningWithSixteenInUnderTwoMinutes(String name) {
    Experiment example =
        Experiment.read(
            Path.of(
                System.getProperty("graphflux.checkout"), "examples/experiments", name + ".yaml"));
    assertThat(example.policies()).extracting(Policy::name).contains("self-tuning", "window 16");
    assertThat(example.warmUpSeconds() + example.runs() * example.seconds()).isLessThan(100);
  }
}
