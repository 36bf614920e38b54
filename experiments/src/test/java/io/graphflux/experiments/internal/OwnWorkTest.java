package io.graphflux.experiments.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.experiments.internal.results.Run;
import io.graphflux.experiments.internal.spec.Experiment;
import io.graphflux.files.GraphImport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Experiments on a user's file of events, with a user's trainer. */
class OwnWorkTest {
  private static final List<List<Long>> CLOSED = new CopyOnWriteArrayList<>();

  @TempDir Path folder;

  /** Notes the amounts of its seeds. */
  public static final class Noting implements Consumer<Batch>, AutoCloseable {
    private final List<Long> amounts = new ArrayList<>();

    @Override
    public void accept(Batch batch) {
      LongStream.of(batch.seeds().column("amount").toLongArray()).forEach(amounts::add);
    }

    @Override
    public void close() {
      CLOSED.add(amounts);
    }
  }

  @BeforeEach
  void writeEvents() throws IOException {
    CLOSED.clear();
    Files.writeString(
        folder.resolve("e.csv"),
        IntStream.range(0, 2000)
            .mapToObj(i -> "u" + i % 17 + ",u" + i % 13 + "," + i)
            .collect(joining("\n", "src,dst,amount\n", "\n")));
  }

  private Path experiment(double seconds, String rest) throws IOException {
    return Files.writeString(
        folder.resolve("e.yaml"),
        """
        version: 1
        seconds: %s
        warm_up_seconds: 0
        events: {file: e.csv, rate: 200}
        plan: {fanout: [2], batch_size: 4}
        trainer: {class: %s}
        policies: {window: 2}
        %s
        """
            .formatted(seconds, Noting.class.getName(), rest));
  }

  /** Runs longer only where the machine was too busy for a first batch. */
  private List<Long> amountsOfARun(String rest) throws Exception {
    Run run = Experiments.measure(Experiment.read(experiment(0.5, rest))).runs().get(0);
    if (run.summary() == null) {
      CLOSED.clear();
      run = Experiments.measure(Experiment.read(experiment(6, rest))).runs().get(0);
    }
    assertThat(run.failure()).isNull();
    assertThat(CLOSED).hasSize(1);
    return CLOSED.get(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "graph: {store: store}\nworkers: {count: 1}"})
  void theTrainerGetsTheFilesEventsInOrderAndIsClosed(String rest) throws Exception {
    GraphImport.of(Files.writeString(folder.resolve("old.csv"), "src,dst,amount\nu1,u2,7\n"))
        .into(folder.resolve("store"));
    List<Long> amounts = amountsOfARun(rest);
    assertThat(amounts)
        .isNotEmpty()
        .isEqualTo(IntStream.range(0, amounts.size()).mapToObj(Long::valueOf).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "11||2,000 events last 10.00 seconds",
        "1|graph: {nodes: 10}|has the column",
        "1|sweep: {events.file: [absent.csv]}|no such file",
        "1|sweep: {plan.time: [when]}|when"
      })
  void whatDoesNotFitIsRefusedBeforeAnyRun(double seconds, String rest, String cause)
      throws IOException {
    Path file = experiment(seconds, rest == null ? "" : rest);
    assertThatThrownBy(() -> Experiments.run(file, folder.resolve("out"), line -> {}, line -> {}))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("e.yaml, line", cause);
    assertThat(CLOSED).isEmpty();
  }

  @Test
  void aFilesLabelsCanBeTheSeeds() throws Exception {
    Files.writeString(
        folder.resolve("e.csv"),
        "event,src,dst,amount,fraud\n" + "edge,a,b,5,\nlabel,a,b,,1\n".repeat(1000));
    assertThat(amountsOfARun("sweep: {events.labels: [fraud]}")).isNotEmpty().containsOnly(5L);
  }
}
