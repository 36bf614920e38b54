package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import io.graphflux.files.ExportFormat;
import io.graphflux.files.GraphExport;
import io.graphflux.files.GraphImport;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Plan;
import io.graphflux.split.EdgeSplit;
import io.graphflux.store.Store;
import io.graphflux.transport.Worker;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrainAndPredictTest {
  private static final String QUICK = "--epochs 6 --hidden 16 --batch-size 64 --lr 0.03 --json";
  private static final Map<String, Graph> GRAPHS = new HashMap<>();
  private static final Map<String, Worker> WORKERS = new HashMap<>();

  @TempDir static Path stores;
  @TempDir Path folder;
  private Path model;
  private Path out;

  @BeforeAll
  static void saveAndServe() throws IOException {
    Store.save(Learnable.papers(), stores.resolve("papers"));
    Store.save(EdgeSplit.byRatio(0.7, 0.1).applyTo(Learnable.papers()), stores.resolve("cites"));
    Store.save(Learnable.movies(), stores.resolve("users"));
    Store.save(
        EdgeSplit.byRatio(0.7, 0.1).relation(Learnable.RATES).applyTo(Learnable.movies()),
        stores.resolve("ratings"));
    Store.save(
        Learnable.shapes(true)
            .withColumn("y", Learnable.classes(40, List.of("path", "full")))
            .withColumn("key", Learnable.keys("g", 40)),
        stores.resolve("typed"));
    Path dgl = stores.resolve("shapes.bin");
    GraphExport.of(
            Learnable.shapes(false)
                .withLabel("y", Column.of(LongStream.range(0, 40).map(id -> id % 2).toArray(), 1)),
            ExportFormat.DGL)
        .to(dgl);
    Call.output("import", dgl, stores.resolve("dgl"));
    Call.output("split --train 0.5 --val 0.25", stores.resolve("typed"));
    Call.output("split --train 0.5 --val 0.25", stores.resolve("dgl"));
    for (String name : List.of("papers", "cites", "users", "ratings", "typed", "dgl")) {
      GRAPHS.put(name, Store.open(stores.resolve(name)));
      WORKERS.put(name, Worker.start(GRAPHS.get(name), 0));
    }
  }

  @AfterAll
  static void stop() {
    WORKERS.values().forEach(Worker::close);
    GRAPHS.values().forEach(Graph::close);
  }

  @BeforeEach
  void nameFiles() {
    model = folder.resolve("saved.model");
    out = folder.resolve("out.csv");
  }

  private static String served(String store) {
    return "--workers " + WORKERS.get(store).address();
  }

  private JsonNode train(Object from, Object... flags) throws IOException {
    return new ObjectMapper().readTree(training(from, flags).out());
  }

  private Call training(Object from, Object... flags) {
    return Call.of(
        Stream.concat(Stream.of("train", from, QUICK, "--model", model), Stream.of(flags))
            .toArray());
  }

  private Call predicting(Object from, Object... flags) {
    return Call.of(
        Stream.concat(Stream.of("predict", from, "--model", model, "--out", out), Stream.of(flags))
            .toArray());
  }

  private List<NamedCsvRecord> predict(Object from, Object... flags) throws IOException {
    assertThat(predicting(from, flags).out()).isEmpty();
    return rows(out);
  }

  static List<NamedCsvRecord> rows(Path file) throws IOException {
    try (CsvReader<NamedCsvRecord> csv = CsvReader.builder().ofNamedCsvRecord(file)) {
      return csv.stream().toList();
    }
  }

  static double[] vector(String cell) {
    return Pattern.compile(", ")
        .splitAsStream(cell.replaceAll("[\\[\\]]", ""))
        .mapToDouble(Double::parseDouble)
        .toArray();
  }

  private static int idOf(String key) {
    return Integer.parseInt(key.replaceAll("\\D", ""));
  }

  private Path table(String header, int rows, IntFunction<String> row) throws IOException {
    return Files.writeString(
        folder.resolve("seeds.csv"),
        IntStream.range(0, rows).mapToObj(row).collect(joining("\n", header + "\n", "\n")));
  }

  private static List<String> losses(Call run) {
    assertThat(run.out()).isNotEmpty();
    List<String> losses =
        Pattern.compile("loss \\S+")
            .matcher(run.err())
            .results()
            .map(found -> found.group())
            .toList();
    assertThat(losses).hasSize(6);
    return losses;
  }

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
    Path pairs =
        table(
            "src,dst,time", 180, row -> "u" + row / 2 + ",m" + (row / 2 + row % 2) % 60 + ",1000");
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

  @Test
  void predictSaysWhichSeedsItWroteAndFlagsAmendTheModelsPlan() throws IOException {
    Path papers = stores.resolve("papers");
    train(papers, "--fanout 1,1 --drop-last");
    assertThat(predicting(papers).err())
        .isEqualToIgnoringNewLines("Wrote the scores of 150 nodes (--seeds train) to " + out + ".");
    String sampled = Files.readString(out);
    predict(
        papers,
        "--plan",
        Files.writeString(folder.resolve("plan.json"), "{\"seeds\": \"train\"}"),
        "--columns x --drop-last");
    assertThat(out).hasContent(sampled);
    predict(papers, "--fanout 10,10");
    String wider = Files.readString(out);
    predict(
        papers, "--plan", Files.writeString(folder.resolve("plan.json"), "{\"fanout\": [10, 10]}"));
    assertThat(Files.readString(out)).isEqualTo(wider).isNotEqualTo(sampled);
    List<NamedCsvRecord> rows = predict(papers, "--keys p9,p2,p9 --embeddings");
    assertThat(rows).extracting(row -> row.getField("key")).containsExactly("p9", "p2", "p9");
    assertThat(vector(rows.get(0).getField("embedding"))).hasSize(16);
  }

  @Test
  void aGraphsEmbeddingGoesToParquet() throws IOException {
    train(stores.resolve("typed"));
    out = folder.resolve("out.parquet");
    assertThat(predicting(served("typed"), "--seeds all --embeddings").err())
        .contains("embeddings of 40 graphs (--seeds all)");
    Frame rows = GraphImport.of(out).seedsFor(Plan.nodes());
    assertThat(rows.column("key").getText(39)).isEqualTo("g39");
    assertThat(rows.column("embedding").type()).hasToString("float32[16]");
  }

  @Test
  void aCallThatDoesNotFitTheModelIsOneLineAndKeepsTheOldFile() throws IOException {
    Files.writeString(out, "old");
    Files.createFile(model);
    train(stores.resolve("users"));
    Store.save(
        Learnable.movies().toBuilder()
            .edges(Relation.parse("user:hates:movie"), new int[1], new int[1])
            .build(),
        stores.resolve("more"));
    Store.save(
        Learnable.movies().toBuilder()
            .split("user", "none")
            .nodeColumn(
                "movie",
                "x",
                Column.of(DoubleStream.generate(() -> Double.NaN).limit(180).toArray(), 3))
            .build(),
        stores.resolve("gaps"));
    for (String line :
        """
        papers|                  |2|movie (x of 3), user (90 nodes, no x), but this graph has node (x of 32)
        more  |                  |2|the batches have movie:rev_rates:user, user:hates:movie
        users |--node-type movie |2|learnt on nodes of type user
        users |--links rates     |2|Leave out --links
        users |--direction out   |2|Leave out --direction
        users |--columns y       |2|needs the columns x
        users |--keys nobody     |2|"nobody" is not a key
        users |--device tpu      |2|--device
        users |--device gpu:99   |1|There is no gpu:99
        gaps  |--seeds none      |2|no seeds
        gaps  |                  |1|Check x for missing
        """
            .lines()
            .toList()) {
      List<String> cells = Pattern.compile(" *\\|").splitAsStream(line).toList();
      Call call = predicting(stores.resolve(cells.get(0)), cells.get(1));
      assertThat(call.err().lines().filter(each -> !each.contains("another version")))
          .as(line)
          .singleElement()
          .asString()
          .contains(cells.get(3));
      assertThat(call.status()).as(line).isEqualTo(Integer.parseInt(cells.get(2)));
    }
    assertThat(out).hasContent("old");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("out.csv", "saved.model");
    assertThat(predicting(stores.resolve("ratings"), "--visible all").err())
        .contains("another version", "Wrote");
  }

  @Test
  void trainRefusesWhatItCouldNotFinishBeforeItStarts() throws IOException {
    Path papers = stores.resolve("papers");
    assertThat(Call.of("train --hidden 16384 --layers 64", papers).err())
        .hasLineCount(1)
        .contains("2^31 weights");
    assertThat(training(papers, "--device gpu:99").err()).hasLineCount(1).contains("no gpu:99");
    Files.writeString(model, "my notes");
    assertThat(training(papers).err()).hasLineCount(1).contains("is not a model");
    assertThat(model).hasContent("my notes");
  }

  @Test
  void aKilledPredictionLeavesTheOldFileAndNothingElse() throws Exception {
    train(stores.resolve("papers"), "--time born");
    Path seeds = table("key", 200_000, row -> "p" + row % 300);
    Files.writeString(out, "old");
    Process run =
        Call.process(
                "predict",
                stores.resolve("papers"),
                "--model",
                model,
                "--out",
                out,
                "--batch-size 1 --seed-table",
                seeds)
            .start();
    try (BufferedReader err = run.errorReader(UTF_8)) {
      assertThat(err.lines().anyMatch(line -> line.contains("batch"))).isTrue();
    } finally {
      run.destroyForcibly().waitFor();
    }
    assertThat(out).hasContent("old");
    assertThat(folder.toFile().list())
        .containsExactlyInAnyOrder("out.csv", "saved.model", "seeds.csv");
  }
}
