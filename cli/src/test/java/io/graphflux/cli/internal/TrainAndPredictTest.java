package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import io.graphflux.graph.Graph;
import io.graphflux.store.Store;
import io.graphflux.transport.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrainAndPredictTest extends ServedGraphs {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          papers | blue,green,red | 0.5 | true  | --fanout 4,4
          papers | blue,green,red | 0.5 | false | --conv gcn --eval-fanout -1,-1
          papers | blue,green,red | 0.5 | true  | --conv gin --device cpu --fanout 3,3 --dropout 0
          papers | blue,green,red | 0.5 | false | --time born --fanout 3,3 --seed 4
          papers | blue,green,red | 0.5 | true  | --subgraph induced --fanout 3 --layers 2
          papers | blue,green,red | 0.5 | false | --subgraph bidirectional --direction out --layers 1
          cites  | blue,green,red | 0.5 | true  | --visible train --features-on-device
          users  | 1,2,5          | 0.5 | false | --fanout 3,3
          users  | 1,2,5          | 0.5 | true  | --conv gcn --fanout 3 --features-on-device
          users  | 1,2,5          | 0.5 | false | --conv gin --time time --as-of 400 --fanout 3 --dropout 0
          typed  | path,full      | 0.7 | true  | --features-on-device
          typed  | path,full      | 0   | false | --conv gcn --layers 1 --seed 1
          dgl    | 0,1            | 0.7 | true  | --layers 2
          """)
  void aSavedClassifierHasItsRunsTestAccuracyHereAndOnWorkers(
      String store, String classes, double least, boolean onWorkers, String flags)
      throws IOException {
    double accuracy =
        train(onWorkers ? served(store) : stores.resolve(store), flags)
            .get("test_accuracy")
            .asDouble();
    List<String> names = List.of(classes.split(","));
    assertThat(accuracy).isGreaterThan(least);
    List<NamedCsvRecord> local = predict(stores.resolve(store), "--seeds test");
    assertThat(
            local.stream()
                .mapToInt(
                    row ->
                        row.getField("class")
                                .equals(names.get(idOf(row.getField(0)) % names.size()))
                            ? 1
                            : 0)
                .average()
                .orElseThrow())
        .isCloseTo(accuracy, within(1e-5));
    for (NamedCsvRecord row : local) {
      double[] scores = vector(row.getField("scores"));
      assertThat(Arrays.stream(scores).sum()).isBetween(0.9999, 1.0001);
      assertThat(scores[names.indexOf(row.getField("class"))])
          .isEqualTo(Arrays.stream(scores).max().orElseThrow());
    }
    String expected = Files.readString(out);

    predict(served(store), "--seeds test");
    assertThat(out).hasContent(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--fanout 3,3",
        "--direction out --conv gcn",
        "--negative-mode triplet --negatives 2 --conv gin",
        "--negative-pairs --features-on-device",
        "--time time --fanout 3 --subgraph induced"
      })
  void aRecommenderScoresAUsersOwnGenreHigher(String flags) throws IOException {
    assertThat(train(served("ratings"), "--links rates", flags).get("test_auc").asDouble())
        .isGreaterThan(0.7);
    String header = flags.contains("--time") ? "src,dst,time" : "src,dst,other";
    Path pairs =
        table(header, 180, row -> "u" + row / 2 + ",m" + (row / 2 + row % 2) % 60 + ",1000");
    List<NamedCsvRecord> rows =
        predict(stores.resolve("ratings"), "--visible train --seed-table", pairs);
    assertThat(
            rows.stream()
                .map(row -> row.getField("src") + "," + row.getField("dst") + ",1000")
                .toList())
        .isEqualTo(Files.readAllLines(pairs).subList(1, 181));
    assertThat(rows.get(0).findField("time").isPresent()).isEqualTo(flags.contains("--time"));
    IntToDoubleFunction score = row -> Double.parseDouble(rows.get(row).getField("score"));
    assertThat(
            IntStream.range(0, 90)
                .filter(user -> score.applyAsDouble(2 * user) > score.applyAsDouble(2 * user + 1))
                .count())
        .isGreaterThan(75);
  }

  @ParameterizedTest
  @ValueSource(strings = {"in", "out"})
  void aLinksEmbeddingIsItsSourcesAndThenItsDestinations(String direction) throws IOException {
    assertThat(
            train(stores.resolve("cites"), "--links edge --fanout 3 --direction", direction)
                .get("test_auc")
                .asDouble())
        .isGreaterThan(0.5);
    Object[] pairs = {
      "--visible train --fanout -1 --seed-table", table("src,dst", 2, row -> "p7,p" + (8 + row))
    };
    double score = Double.parseDouble(predict(served("cites"), pairs).get(0).getField("score"));
    List<NamedCsvRecord> rows = predict(served("cites"), "--embeddings", pairs[0], pairs[1]);
    double[] first = vector(rows.get(0).getField("embedding"));
    double[] second = vector(rows.get(1).getField("embedding"));
    assertThat(second).hasSize(32).startsWith(Arrays.copyOf(first, 16)).isNotEqualTo(first);
    double product = IntStream.range(0, 16).mapToDouble(i -> first[i] * first[16 + i]).sum();
    assertThat(1 / (1 + Math.exp(-product))).isBetween(score - 1e-5, score + 1e-5);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTableOfLinksMayBringItsOwnNegatives(boolean asRows) throws IOException {
    Path links =
        asRows
            ? table(
                "src,dst,edge_label",
                180,
                row ->
                    "u"
                        + row / 2
                        + ",m"
                        + (row / 2 + row % 2 * (1 + row / 6 % 2)) % 60
                        + ","
                        + (1 - row % 2))
            : table(
                "src,dst,dst_neg1,dst_neg2",
                180,
                row ->
                    "u"
                        + row / 2
                        + ",m"
                        + row / 2 % 60
                        + ",m"
                        + (row / 2 + 1) % 60
                        + ",m"
                        + (row / 2 + 2) % 60);
    String flags = "--visible train --seed-table";
    assertThat(train(served("ratings"), "--links rates", flags, links).get("test_auc").asDouble())
        .isGreaterThan(0.7);
    assertThat(predict(served("ratings"), flags, links)).hasSize(180);
  }

  @ParameterizedTest
  @CsvSource({"papers, p, blue green red", "papers, p, 0 1 2", "users, u, 1 2 5"})
  void aSeedTablesLabelsAreTheGraphsClasses(String store, String start, String labels)
      throws IOException {
    List<String> names = List.of(labels.split(" "));
    Path seeds =
        table("key,y", 90, row -> start + row + "," + (row % 10 == 0 ? "" : names.get(row % 3)));
    String type = store.equals("users") ? "--node-type user" : "";
    assertThat(train(served(store), type, "--seed-table", seeds).get("test_accuracy").asDouble())
        .isGreaterThan(0.8);
    assertThat(
            training(
                    served(store), type, "--seed-table", table("key,y", 2, row -> start + "1,pink"))
                .err())
        .contains("Row 1", "\"pink\" is not a class");
  }

  @Test
  void aTemporalTableNeedsNoTimesOrLabelsInTheGraph() throws IOException {
    Path seeds =
        table(
            "key,time,y",
            120,
            row -> "m" + row / 2 + "," + (600 + row) + "," + Learnable.COLOURS.get(row / 2 % 3));
    training(served("users"), "--node-type movie --time time --seed-table", seeds).out();
    assertThat(
            predict(served("users"), "--seed-table", seeds).stream()
                .map(row -> String.join(",", row.getFields().subList(0, 3)))
                .toList())
        .isEqualTo(Files.readAllLines(seeds).subList(1, 121));
    Call run =
        training(
            served("users"),
            "--node-type user --time time --seed-table",
            table("key,time", 9, row -> "u" + row + ",300"));
    assertThat(run.out()).contains("\"test_accuracy\":null");
    assertThat(run.err())
        .contains("val and test are left out")
        .doesNotContain("Run graphflux split");
  }

  @ParameterizedTest
  @ValueSource(strings = {"float32", "float16", "bfloat16"})
  void featuresOnTheDeviceGiveTheSameLossesInFarFewerBytes(String type) throws IOException {
    Path store = folder.resolve("narrow");
    Call.output("export --to npy", stores.resolve("papers"), folder.resolve("npy"));
    assertThat(Call.output("import --feature-type", type, folder.resolve("npy"), store))
        .contains(" " + type + "[32]");
    Call inBatches = training(store, "--fanout 2,2");
    try (Graph graph = Store.open(store);
        Worker worker = Worker.start(graph, 0)) {
      Call onDevice =
          training("--workers " + worker.address(), "--fanout 2,2 --features-on-device");
      assertThat(losses(onDevice)).isEqualTo(losses(inBatches));
      JsonNode report = new ObjectMapper().readTree(onDevice.out());
      assertThat(report.get("test_accuracy").asDouble()).isGreaterThan(0.7);
      assertThat(report.get("bytes_per_batch").asDouble())
          .isLessThan(
              new ObjectMapper().readTree(inBatches.out()).get("bytes_per_batch").asDouble()
                  / (type.equals("float32") ? 3 : 2));
    }
  }
}
