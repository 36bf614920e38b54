package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.transport.Worker;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class PlanFlagsTest {
  @TempDir Path folder;
  private Path shop;
  private Path list;

  /** Ann bought a, b and c at the times 1, 2 and 3, and Bob bought c at 4. Nobody bought d. */
  @BeforeEach
  void saveGraphs() {
    Relation buys = new Relation("user", "buys", "item");
    Relation bought = new Relation("item", "rev_buys", "user");
    int[] users = {0, 0, 0, 1};
    int[] items = {0, 1, 2, 2};
    Column times = Column.of(new long[] {1, 2, 3, 4});
    shop = folder.resolve("shop");
    Store.save(
        Graph.builder()
            .nodeColumn("user", "key", Column.of(List.of("ann", "bob")))
            .nodeColumn("item", "key", Column.of(List.of("a", "b", "c", "d")))
            .edges(buys, users, items)
            .edgeColumn(buys, "time", times)
            .edges(bought, items, users)
            .edgeColumn(bought, "time", times)
            .edgeColumn(bought, "w", Column.of(new float[] {0, 1, 0, 1}))
            .build(),
        shop);
    Graph pair = Graph.builder().edges(new int[] {0}, new int[] {1}).build();
    list = folder.resolve("list");
    Store.save(
        GraphList.of(Collections.nCopies(200, pair))
            .withColumn("y", Column.of(IntStream.range(0, 200).toArray()))
            .union(),
        list);
  }

  private static Plan parse(String flags) {
    return CommandLine.populateCommand(new PlanOptions(), flags.split(" +"))
        .plan(new Console(OutputStream.nullOutputStream(), System.err, false), Plan.nodes());
  }

  private static JsonNode line(Object... arguments) throws IOException {
    return new ObjectMapper().readTree(Call.output(arguments));
  }

  private Path table(String lines) throws IOException {
    return Files.writeString(folder.resolve("seeds.csv"), lines);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --fanout 15 --fanout 10            | "fanout": [15, 10]
          --fanout -1,-1                     | "fanout": [-1, -1]
          --fanout a:r=s:b=5,0 --fanout 2,2  | "fanout": [2, 2], "fanouts": {"a:r=s:b": [5, 0]}
          --fanout r=-1 --fanout s=2         | "fanouts": {"r": [-1], "s": [2]}
          --direction OUT --subgraph INDUCED | "direction": "out", "subgraph": "induced"
          --weight w --replace               | "weight": "w", "replace": true
          --labor                            | "labor": true
          --labor --labor-candidates 64      | "labor": true, "labor_candidates": 64
          --disjoint                         | "disjoint": true
          --time t --inclusive               | "time": "t", "inclusive": true
          --time-window 7d --most-recent     | "time_window": "7d", "most_recent": true
          --visible val,train --as-of -5     | "visible": ["train", "val"], "as_of": -5
          --links r --reverse s --seeds val  | "links": "r", "reverse": "s", "seeds": "val"
          --negatives 2 --negative-mode TRIPLET | "negatives": 2, "negative_mode": "triplet"
          --negatives-by-degree              | "negatives_by_degree": true
          --unchecked-negatives              | "unchecked_negatives": true
          --future-negatives                 | "future_negatives": true
          --keep-supervision                 | "keep_supervision": true
          """)
  void eachFlagSetsItsKeyAndNoOther(String flags, String json) {
    assertThat(parse(flags)).isEqualTo(Plan.fromJson("{" + json + "}"));
  }

  @ParameterizedTest
  @CsvSource({"r, s, s", "r, a:s:b, s", "s:r:s, a:s:b, s", "r, s, a:s:b", "b:s:a, a:s:b, a:s:b"})
  void aRelationsFanoutAmendsThoseOfAPlanFileUnderEitherName(
      String kept, String saved, String given) throws IOException {
    String json = "{\"fanouts\": {\"%s\": [1], \"%s\": [%d]}}";
    Path file = Files.writeString(folder.resolve("plan.json"), json.formatted(kept, saved, 2));
    assertThat(parse("--fanout " + given + "=3 --plan " + file))
        .isEqualTo(Plan.fromJson(json.formatted(kept, given, 3)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --fanout -1                                          | ["a","b","c"]
          --fanout -1 --fanout rev_buys=0                      | []
          --fanout 3 --weight w                                | ["b"]
          --fanout -1 --as-of 2                                | ["a"]
          --fanout -1 --as-of 2 --inclusive                    | ["a","b"]
          --fanout 1 --time time --as-of 3 --most-recent       | ["b"]
          --fanout -1 --time time --as-of 4 --time-window 2    | ["b","c"]
          --fanout 0 --fanout buys=-1 --direction out          | ["a","b","c"]
          """)
  void theFlagsDecideWhatASeedReaches(String flags, String keys) throws IOException {
    assertThat(line("sample", shop, "--node-type user --keys ann", flags).at("/nodes/item/key"))
        .hasToString(keys);
  }

  @Test
  void pairsSitWithTheirRelationAndTripletsWithTheirTypes() throws IOException {
    String links = "--links buys --negatives 1 --fanout 0 --batch-size 1 --no-shuffle --limit 1";
    JsonNode binary = line("sample", shop, links);
    assertThat(binary.at("/nodes/item/key")).hasToString("[\"a\",\"d\"]");
    assertThat(binary.at("/edges/user:buys:item/edge_label_index")).hasToString("[[0,0],[0,1]]");
    assertThat(binary.at("/edges/user:buys:item/edge_label")).hasToString("[1.0,0.0]");
    assertThat(binary.at("/seeds/negative_valid")).hasToString("[true]");
    JsonNode triplet = line("sample", shop, links, "--negative-mode triplet");
    assertThat(
            Stream.of("user/src_index", "item/dst_pos_index", "item/dst_neg_index")
                .map(field -> triplet.at("/nodes/" + field).toString()))
        .containsExactly("[0]", "[0]", "[1]");
  }

  @Test
  void aTemporalPlanHidesLabelsUntilTheyAreKnown() {
    Path store = folder.resolve("learnt");
    Store.save(
        Graph.builder()
            .edges(new int[] {1, 2, 3}, new int[3])
            .nodeColumn("time", Column.of(new long[] {10, 1, 2, -1}))
            .nodeColumn("y", Column.of(new long[] {4, 5, 6, 7}))
            .nodeColumn("learnt", Column.of(new long[] {11, 9, 12, 0}))
            .build(),
        store);
    Map.of(
            "--columns y", "[4,-1,-1]",
            "--known-at y=learnt", "[4,5,-1]",
            "--show-labels --show-undated --past-split-end", "[4,7,5,6]")
        .forEach(
            (flags, labels) ->
                assertThat(
                        Call.of("sample", store, "--keys 0 --time time --format jsonl", flags)
                            .out())
                    .contains("\"y\":" + labels));
  }

  @Test
  void aSeedTablesTimesThatWouldHideNothingAreRefused() throws IOException {
    Path timed = Files.writeString(folder.resolve("timed.csv"), "key,time\nann,2\n");
    Path plain = Files.writeString(folder.resolve("plain.csv"), "key,age\nann,2\n");
    String seeds = "--node-type user --seed-table";
    Call refused = Call.of("sample", shop, seeds, timed);
    assertThat(refused.status()).isNotZero();
    assertThat(refused.err()).contains("column \"time\" hides nothing", "Pass --time time,");
    for (Call call :
        List.of(
            Call.of("sample", shop, seeds, timed, "--time time"),
            Call.of("sample", shop, seeds, timed, "--as-of 2"),
            Call.of("sample", shop, seeds, plain))) {
      assertThat(call.status()).isZero();
      assertThat(call.err()).doesNotContain("hides nothing");
    }
  }

  @Test
  void aSeedTableGivesEachRowItsTimeAndLabelHereAndOnAWorker() throws IOException {
    Path seeds = table("user,time,churned\nann,2,true\nann,4,false\n");
    String flags = "--node-type user --time time --fanout -1 --no-shuffle --seed-table";
    JsonNode batch = line("sample", shop, flags, seeds);
    assertThat(batch.at("/seeds/seed_time")).hasToString("[2,4]");
    assertThat(batch.at("/seeds/churned")).hasToString("[true,false]");
    assertThat(batch.at("/nodes/item/batch")).hasToString("[0,1,1,1]");
    try (Graph graph = Store.open(shop);
        Worker worker = Worker.start(graph, 0)) {
      assertThat(line("sample --workers", worker.address(), flags, seeds)).isEqualTo(batch);
    }
  }

  @Test
  void aListIsBatchedAsWholeGraphsShuffledUnlessNodesAreAskedFor() throws IOException {
    JsonNode two = line("sample", list, "--batch-size 2 --no-shuffle --limit 1");
    assertThat(two.at("/nodes/node/ptr")).hasToString("[0,2,4]");
    assertThat(two.at("/nodes/node/batch")).hasToString("[0,0,1,1]");
    assertThat(two.at("/nodes/node/key")).hasToString("[0,1,2,3]");
    assertThat(two.at("/seeds/y")).hasToString("[0,1]");
    assertThat(line("sample", list, "--batch-size 2 --limit 1").at("/seeds/y"))
        .isNotEqualTo(two.at("/seeds/y"));
    assertThat(line("sample", list).at("/seeds/g_id")).hasSize(128);
    assertThat(line("sample", list, "--batch-size 1024").at("/seeds/g_id")).hasSize(200);
    assertThat(line("sample", list, "--node-type node").at("/seeds/input_id")).hasSize(400);
    assertThat(
            line("bench", list, "--drop-last --seconds 0.1 --warm-up 0 --json")
                .get("nodes_per_batch")
                .asInt())
        .isEqualTo(256);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sample", "bench --seconds 0.1 --warm-up 0"})
  void whatThePlanCheckFoundGoesToStandardError(String command) {
    Call call = Call.of(command, shop, "--links buys --time time");
    Plan plan = Plan.links(Relation.parse("user:buys:item")).time("time");
    try (Graph graph = Store.open(shop);
        Loader loader = Loader.of(graph, plan)) {
      assertThat(call.err().lines()).isNotEmpty().isEqualTo(loader.notices());
      assertThat(call.out()).doesNotContain(loader.notices());
    }
  }

  /** Only its neighbours tell a node's class, and the test nodes have only test edges. */
  @Test
  void evaluationSeesNoMoreThanTrainingMay() throws IOException {
    int[] seeds = IntStream.range(2, 202).toArray();
    float[] x = new float[202];
    x[0] = -1;
    x[1] = 1;
    Graph graph =
        Graph.builder()
            .edges(Arrays.stream(seeds).map(node -> node % 2).toArray(), seeds)
            .edgeColumn("time", Column.of(LongStream.generate(() -> 5).limit(200).toArray()))
            .split(Relation.DEFAULT, "train", LongStream.range(0, 100).toArray())
            .split(Relation.DEFAULT, "test", LongStream.range(100, 200).toArray())
            .nodeColumn("x", Column.of(x))
            .nodeColumn("y", Column.of(IntStream.range(0, 202).map(node -> node % 2).toArray()))
            .split("train", Arrays.copyOfRange(seeds, 0, 100))
            .split("test", Arrays.copyOfRange(seeds, 100, 200))
            .build();
    try (Worker worker = Worker.start(graph, 0)) {
      String train = "train --fanout 1 --epochs 30 --lr 0.1 --json --workers " + worker.address();
      assertThat(line(train, "--visible all").get("test_accuracy").asDouble()).isEqualTo(1);
      assertThat(line(train, "--visible train").get("test_accuracy").asDouble()).isEqualTo(0.5);
      assertThat(
              line(train, "--visible all --eval-fanout 0 --fanout edge=1")
                  .get("test_accuracy")
                  .asDouble())
          .isEqualTo(0.5);
      Call temporal = Call.of(train, "--time time --as-of 6 --visible all");
      assertThat(temporal.out()).contains("\"test_accuracy\":1");
      assertThat(temporal.err().lines().filter(line -> !line.contains("epoch"))).hasSize(1);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sample | --fanout buys=x                          | --fanout
          sample | --fanout =1                              | --fanout
          sample | --fanout buys=-2                         | --fanout
          sample | --links buys --fanout sells=1,1          | --fanout
          sample | --links buys --fanout 1,1 --fanout buys=1 | --fanout
          sample | --direction up                           | --direction
          sample | --subgraph whole                         | --subgraph
          sample | --links sells                            | --links
          sample | --links buys --negatives -1              | --negatives
          sample | --links buys --negative-mode pair        | --negative-mode
          sample | --links buys --reverse sells             | --reverse
          sample | --links buys --weight price              | --weight
          sample | --links buys --weight w --labor          | --labor
          sample | --links buys --time day                  | --time
          sample | --links buys --time time --time-window x | --time-window
          sample | --links buys --as-of soon                | --as-of
          sample | --links buys --most-recent               | --most-recent
          sample | --links buys --visible dev               | --visible
          sample | --keys ann --seed-table seeds.csv        | --seed-table
          sample | --header yes                             | --seed-table
          train  | --links sells                            | --links
          train  | --links buys --conv mlp                  | --conv
          """)
  void aBadValueIsOneLineThatNamesItsFlag(String command, String flags, String cause) {
    Call call = Call.of(command, shop, flags);
    assertThat(call.err()).hasLineCount(1).contains(cause);
    assertThat(call.status()).isEqualTo(2);
  }

  @Test
  void trainTakesWholeGraphsAndRefusesToSampleThem() {
    assertThat(Call.output("train --epochs 1", list)).contains("best epoch");
    assertThat(Call.of("train --fanout 2", list).err())
        .hasLineCount(1)
        .contains("whole graphs", "--node-type");
  }

  @Test
  void helpListsEachFlagOnceUnderItsHeading() {
    String help = Call.output("sample --help");
    assertThat(help.substring(help.indexOf("\nSeeds:")))
        .containsSubsequence(
            "--seed-table",
            "\nLinks:",
            "--negative-mode",
            "\nNeighbourhoods:",
            "--labor",
            "\nBatches:")
        .containsOnlyOnce("--labor ");
  }
}
