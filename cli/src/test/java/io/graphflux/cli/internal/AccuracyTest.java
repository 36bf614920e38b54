package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.graphflux.graph.Graph;
import io.graphflux.store.Store;
import io.graphflux.transport.Worker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The command on each of PyG's reference tasks, with that task's settings and seeds 0 to 9. Only
 * the first test runs without {@code -Dgraphflux.accuracy=true}, since the others take minutes.
 */
@Timeout(1800)
@Tag("slow")
class AccuracyTest {
  private static final int FOLDS = 10;

  @TempDir Path store;

  @Test
  void coraFromTwoWorkersComesWithinTwoPointsOfPyg() {
    assertThat(importCitations("cora", 1434)).startsWith("2,708 nodes, 10,556 edges");
    compare(
        "cora_sage",
        false,
        seed -> {
          splitAsPlanetoid(seed);
          try (Graph graph = Store.open(store);
              Worker a = Worker.start(graph, 0);
              Worker b = Worker.start(graph, 0)) {
            String workers = "--workers " + a.address() + "," + b.address();
            return read(Call.output(
                    "train", workers, "--batch-size 64 --eval-fanout -1,-1 --json --seed", seed))
                .get("test_accuracy")
                .doubleValue();
          }
        });
  }

  @ParameterizedTest
  @EnabledIfSystemProperty(named = "graphflux.accuracy", matches = "true")
  @CsvSource({"citeseer, 3704, true", "cora, 1434, false", "citeseer, 3704, false"})
  void nodes(String name, int lastFeature, boolean edges) {
    importCitations(name, lastFeature);
    String fanout = edges ? "--eval-fanout -1,-1" : "--fanout 0,0";
    compare(
        name + (edges ? "_sage" : "_no_edges"),
        !edges,
        seed -> {
          splitAsPlanetoid(seed);
          return train("test_accuracy", "--batch-size 64 " + fanout, seed);
        });
  }

  /** Each sampler with its defaults, on the same ten splits. */
  @Test
  @EnabledIfSystemProperty(named = "graphflux.accuracy", matches = "true")
  void samplers() {
    importCitations("cora", 1434);
    List<String> samplers = List.of("neighbor", "saint", "shadow");
    double[] means = new double[samplers.size()];
    for (int seed = 0; seed < 10; seed++) {
      splitAsPlanetoid(seed);
      for (int i = 0; i < means.length; i++) {
        means[i] +=
            train("test_accuracy", "--batch-size 64 --sampler " + samplers.get(i), seed) / 10;
      }
    }
    System.out.println(samplers + " " + Arrays.toString(means));
    assertThat(Arrays.stream(means).min().orElseThrow()).isGreaterThan(means[0] - 0.02);
  }

  @Test
  @EnabledIfSystemProperty(named = "graphflux.accuracy", matches = "true")
  void links() {
    importCitations("cora", 1434);
    compare(
        "cora_link_sage",
        false,
        seed -> {
          Call.output("split", store, "--links edge --train 0.85 --val 0.05 --seed", seed);
          return train(
              "test_auc",
              "--links edge --batch-size 512 --negative-pairs --keep-supervision --eval-fanout"
                  + " -1,-1",
              seed);
        });
  }

  @ParameterizedTest
  @EnabledIfSystemProperty(named = "graphflux.accuracy", matches = "true")
  @ValueSource(strings = {"gin", "sage"})
  void graphs(String conv) {
    Call.output("import", Call.shared("data/MUTAG"), store);
    compare(
        "mutag_" + conv,
        false,
        seed ->
            IntStream.range(0, FOLDS)
                .mapToDouble(
                    fold -> {
                      Call.output(
                          "split",
                          store,
                          "--stratified --folds",
                          FOLDS,
                          "--fold",
                          fold,
                          "--seed",
                          seed);
                      return train(
                          "last_val_accuracy",
                          "--batch-size 32 --conv " + conv,
                          seed * FOLDS + fold);
                    })
                .average()
                .orElseThrow());
  }

  private void splitAsPlanetoid(int seed) {
    Call.output("split", store, "--per-class 20 --val-count 500 --test-count 1000 --seed", seed);
  }

  private String importCitations(String name, int lastFeature) {
    Path data = Call.shared("data/" + name);
    return Call.output(
        "import --edges",
        data.resolve(name + ".cites"),
        "--nodes",
        data.resolve(name + (name.equals("cora") ? ".content" : ".content.gz")),
        "--features 2.." + lastFeature,
        "--label",
        lastFeature + 1,
        "--missing-nodes drop --drop-self-loops --undirected",
        store);
  }

  private double train(String key, String flags, int seed) {
    return read(Call.output("train", store, flags, "--json --seed", seed)).get(key).doubleValue();
  }

  private static void compare(String task, boolean isControl, IntToDoubleFunction scoreOfSeed) {
    JsonNode pyg;
    try {
      pyg = read(Files.readString(Call.shared("golden/accuracy.json"))).at("/tasks/" + task);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    double[] scores = IntStream.range(0, 10).mapToDouble(scoreOfSeed).toArray();
    double mean = Arrays.stream(scores).average().orElseThrow();
    double sd =
        Math.sqrt(
            Arrays.stream(scores).map(score -> (score - mean) * (score - mean)).sum()
                / (scores.length - 1));
    double wanted = pyg.required("mean").doubleValue();
    System.out.printf(
        Locale.ROOT,
        "| `%s` | %.3f ± %.3f | %.3f ± %.3f |%n",
        task,
        mean,
        sd,
        wanted,
        pyg.get("sd").doubleValue());

    assertThat(mean).isBetween(wanted - (isControl ? 0.03 : 0.02), isControl ? wanted + 0.03 : 1);
  }

  private static JsonNode read(String json) {
    try {
      return new ObjectMapper().readTree(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
