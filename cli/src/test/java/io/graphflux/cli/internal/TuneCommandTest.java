package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Json;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.transport.Worker;
import io.graphflux.tune.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class TuneCommandTest {
  @TempDir static Path folder;
  private static Path store;

  @BeforeAll
  static void saveGraph() {
    store = folder.resolve("store");
    Store.save(RandomGraphs.communities(4096, 10, 32, 4, 1), store);
  }

  @Test
  void itKeepsToTheCapReportsAFailedTrialAndWritesWhatOthersLoad() {
    Path file = folder.resolve("tuned.json");
    Json result =
        Call.json(
            "tune",
            store,
            "--seconds 2 --memory 256KiB --fanout 2 --try-batch-size 8,64,4096 --step-ms 2 --json"
                + " --out",
            file);
    List<Json> trials = result.get("trials").list(trial -> trial);
    assertThat(trials.get(0).get("settings").get("window").isPresent()).isFalse();
    assertThat(trials.get(2).get("failure").text()).contains("--memory");
    assertThat(trials.subList(3, trials.size()))
        .anyMatch(trial -> trial.get("seeds_per_s").isPresent());
    for (Json trial : trials) {
      assertThat(trial.get("peak_batch_bytes").optional(Json::int64).orElse(0L))
          .isLessThanOrEqualTo(256 << 10);
      assertThat(trial.get("batches_per_s").optional(Json::float64).orElse(0.0))
          .isLessThanOrEqualTo(500);
    }
    Json best = result.get("best").get("settings");
    assertThat(Settings.read(file)).hasToString(best.node().toString());
    assertThat(best.get("fanout").isPresent()).isFalse();
    assertThat(digests("--fanout 2 --settings", file))
        .isEqualTo(digests("--fanout 2 --batch-size", best.get("batch_size").int32()));
  }

  @Test
  void onWorkersItSearchesNoThreads() throws IOException {
    Path file = folder.resolve("remote.json");
    try (Graph graph = Store.open(store);
        Worker worker = Worker.start(graph, 0)) {
      String table =
          Call.output(
              "tune --seconds 3 --batch-size 16 --try-fanout 2 --try-fanout 3,3 --workers",
              worker.address(),
              "--out",
              file);
      assertThat(table).contains("self-tuning", "3,3", "best", "Wrote").doesNotContain("threads");
    }
    assertThat(Files.readString(file))
        .contains("fanout", "memory")
        .doesNotContain("threads", "batch_size");
  }

  @Test
  void flagsWinOverSettingsAndTheApiReadsThem() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("given.json"),
            "{\"version\":1,\"threads\":3,\"window\":5,\"memory\":64,\"batch_size\":7,\"fanout\":[3]}");
    assertThat(Call.of("sample", store, "--settings", file).err()).contains("--memory");
    assertThat(digests("--memory 1MiB --batch-size 9 --settings", file))
        .isEqualTo(digests("--fanout 3 --batch-size", 9));
    Settings settings = Settings.read(file);
    assertThat(settings.applyTo(Plan.nodes())).isEqualTo(Plan.nodes().batchSize(7).fanout(3));
    Flow flow = settings.applyTo(Flow.defaults());
    assertThat(flow.threads()).isEqualTo(3);
    assertThat(flow.window()).hasValue(5);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{\"version\":2}|format version 2",
        "{\"threads\":2}|\"version\" is missing",
        "{\"version\":1,\"windw\":2}|unknown key \"windw\"",
        "{\"version\":1,\"window\":0}|from 1 to 1,024",
        "{\"version\":1,\"fanout\":3}|\"fanout\" must be a list",
        "{\"version\":1,|line 1"
      })
  void badSettingsAreNamedAndNeverOverwritten(String text, String cause) throws IOException {
    Path file = Files.writeString(folder.resolve("bad.json"), text);
    Call call = Call.of("sample", store, "--settings", file);
    assertThat(call.status()).isEqualTo(Main.WRONG_CALL);
    assertThat(call.err()).contains("bad.json", cause).hasLineCount(1);
    assertThat(Call.of("tune", store, "--out", file).err()).contains("not a settings file");
    assertThat(file).hasContent(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--seconds 0|2|--seconds",
        "--step-ms -1|2|--step-ms",
        "--try-batch-size 8,0|2|--try-batch-size",
        "--try-batch-size 8,8|2|twice",
        "--try-fanout 3,x|2|--try-fanout",
        "--columns nope|2|nope",
        "--memory 64 --seconds 2|1|No settings worked"
      })
  void aSearchThatCannotWorkWritesNothing(String flags, int status, String cause) {
    Path file = folder.resolve("none.json");
    Call call = Call.of("tune", store, flags, "--out", file);
    assertThat(call.status()).isEqualTo(status);
    assertThat(call.err()).contains(cause).hasLineCount(1);
    assertThat(file).doesNotExist();
  }

  private static String digests(String flags, Object last) {
    return Call.output("sample", store, "--format digest --limit 3", flags, last);
  }
}
