package io.graphflux.cli.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SplitCommandTest {
  private static final Relation RATES = Relation.parse("user:rates:item");
  private static final Relation RATED = Relation.parse("item:rev_rates:user");

  @TempDir Path folder;
  private Path store;

  @BeforeEach
  void saveGraph() {
    store = folder.resolve("store");
    int[] users = {0, 0, 1, 2, 0};
    int[] items = {0, 1, 1, 1, 0};
    Store.save(
        Graph.builder()
            .nodeColumn("user", "key", Column.of(List.of("Ann", "Ann Lee", "name")))
            .edges(RATES, users, items)
            .edges(RATED, items, users)
            .edgeColumn(RATES, "t", Column.of(new int[] {1, 2, 3, 4, 5}))
            .build(),
        store);
  }

  private Path keys(String lines) throws IOException {
    return Files.writeString(folder.resolve("keys.txt"), lines.replace("/", "\r\n") + "\r\n");
  }

  private Path list() {
    Graph path =
        Graph.builder().edges(new int[] {0, 1, 2, 3, 3}, new int[] {1, 2, 3, 3, 4}).build();
    Store.save(
        GraphList.of(Collections.nCopies(20, path))
            .withColumn("y", Column.of(IntStream.range(0, 20).map(graph -> graph % 2).toArray())),
        folder.resolve("list"));
    return folder.resolve("list");
  }

  @Test
  void aRelationAndItsReverseAreSplitAndDescribed() {
    assertThat(Call.output("split", store, "--links rates --time t --cutoffs 3,5"))
        .isEqualTo(
            "user:rates:item: train 2, val 2, test 1\n"
                + "item:rev_rates:user: train 1, val 2, test 2\n");
    assertThat(Call.output("info --verify", store)).contains("splits: train 2, val 2, test 1");
    assertThat(Call.output("split", store, "--links rates --remove train,val,test"))
        .startsWith("user:rates:item: no splits");
  }

  @Test
  void aListSplitsItsGraphsUnlessToldOtherwise() throws IOException {
    Path list = list();
    assertThat(Call.output("split", list)).isEqualTo("graphs: train 4, val 8, test 8\n");
    assertThat(Call.output("split", list, "--stratified --fold 9"))
        .isEqualTo("graphs: train 18, val 2\n");
    assertThat(Call.output("split", list, "--node-type node --train 0.5 --val 0.1"))
        .isEqualTo("node: train 40, val 20, test 40\n");
    assertThat(Call.output("split", list, "--links edge"))
        .isEqualTo("node:edge:node: train 80, val 10, test 10\n");
    Call.output("split", list, "--remove train,val");
    assertThat(Call.output("split", list, "--name test --keys-file", keys("19/3")))
        .isEqualTo("graphs: test 2\n");
    assertThat(Call.output("split", list, "--name test --mask y")).isEqualTo("graphs: test 10\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Ann Lee | 1",
        "id/Ann Lee/Ann | 0 1",
        "id,score/Ann Lee,3/name,4 | 1 2",
        "Ann;1,5/name;2,5 | 0 2"
      })
  void aFileListsKeysOnLinesOrInItsFirstColumn(String lines, String ids) throws IOException {
    Call.output("split", store, "--node-type user --name held --keys-file", keys(lines));
    try (Graph graph = Store.open(store)) {
      assertThat(
              Arrays.stream(graph.split("user", "held").toIntArray())
                  .mapToObj(Integer::toString)
                  .collect(joining(" ")))
          .isEqualTo(ids);
    }
  }

  @Test
  void aPairOfKeysMeansAllItsEdgesAndTheirReverses() throws IOException {
    Call call =
        Call.of(
            "split",
            store,
            "--links rates --name test --keys-file",
            keys("src,dst/Ann,0/Ann,0/name,1"));
    assertThat(call.err()).contains("has 2 in none");
    Call.output("split", store, "--links rates --rest --name train");
    try (Graph graph = Store.open(store)) {
      for (Relation relation : List.of(RATES, RATED)) {
        assertThat(graph.split(relation, "test").toLongArray()).containsExactly(0, 3, 4);
        assertThat(graph.split(relation, "train").toLongArray()).containsExactly(1, 2);
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --node-type user | Ann Lee/Bo Lee   | line 2, column 1: "Bo Lee" is not a node
          --node-type user | Ann Lee/Ann Le   | "Ann Le" is not a node
          --node-type user | name/Ann         | could be a header or a key
          --node-type user | id               | lists no keys
          --links rates    | Ann,0/name,0     | line 2: no edge leads from "name" to "0"
          --node-type user | Ann Le/Ann Lee   | "Ann Le" is not a node
          """)
  void aBadFileOfKeysIsRefusedWithItsPlace(String flags, String lines, String cause)
      throws IOException {
    Call call = Call.of("split", store, flags, "--name test --keys-file", keys(lines));
    assertThat(call.status()).isEqualTo(1);
    assertThat(call.err().lines().toList()).last().asString().contains(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --links nope                    | There is no relation "nope"
          --links rates --node-type user  | not both
          --links rates --per-class 2     | not both
          --links rates --cutoffs 1,2     | Pass --time
          --links rates --time when       | no edge column "when". There are: t
          --reverse rev_rates             | needs --links
          --name test                     | --name goes with --rest or
          --rest                          | one --name
          --no-shuffle                    | graphs of a list
          --folds 3                       | one graph
          --fold 10                       | 0 to 9
          """)
  void aWrongCallSaysWhatToChange(String flags, String cause) {
    Call call = Call.of("split", store, flags);
    assertThat(call.status()).isEqualTo(2);
    assertThat(call.err()).hasLineCount(1).contains(cause);
  }

  @Test
  void aSplitByRatioKeepsOneOfAnotherNameAndTellsOfTheOverlap() throws IOException {
    assertThat(Call.of("split", store).err()).isEmpty();
    Call.output("split", store, "--remove train,val,test");
    Call.output("split", store, "--node-type user --name held --keys-file", keys("Ann"));
    Call call = Call.of("split", store);
    assertThat(call.status()).isZero();
    assertThat(call.err())
        .hasLineCount(1)
        .contains("splits of user stay, and share nodes with train, val or test: held.");
    assertThat(Call.output("info", store)).contains("held 1", "train ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "csv", "npy"})
  void edgeSplitsComeBackFromAnExport(String format) {
    for (Path from : List.of(store, list())) {
      Call.output(
          "split", from, "--train 0.6 --val 0 --links", from.equals(store) ? "rates" : "edge");
      Path files = folder.resolve(from.getFileName() + "-files");
      Path again = folder.resolve(from.getFileName() + "-again");
      Call.output("export", from, files, "--to", format);
      Call.output("import", files, again);
      assertThat(Store.verify(again).version()).isEqualTo(Store.verify(from).version());
    }
  }

  @Test
  void anImportsEditsKeepEachEdgeInItsSplit() {
    Path given = folder.resolve("given");
    Store.save(
        Graph.builder()
            .edges(new int[] {0, 0, 1}, new int[] {0, 1, 2})
            .split(Relation.DEFAULT, "train", 0, 2)
            .split(Relation.DEFAULT, "test", 1)
            .edges(RATES, new int[2], new int[2])
            .split(RATES, "test", 1)
            .build(),
        given);
    Call.output("export", given, folder.resolve("files"), "--to csv");
    Call.output(
        "import --undirected --drop-self-loops", folder.resolve("files"), folder.resolve("edited"));
    try (Graph graph = Store.open(folder.resolve("edited"))) {
      assertThat(graph.sources(Relation.DEFAULT).toIntArray()).containsExactly(0, 1, 1, 2);
      assertThat(graph.split(Relation.DEFAULT, "test").toLongArray()).containsExactly(0, 2);
      assertThat(graph.split(Relation.DEFAULT, "train").toLongArray()).containsExactly(1, 3);
      assertThat(graph.split(RATED, "test").toLongArray()).containsExactly(1);
    }
    assertThat(
            Call.of(
                    "import --missing-nodes drop",
                    folder.resolve("files"),
                    folder.resolve("dropped"))
                .err())
        .contains("count a relation's rows");
  }

  @Test
  void dglGetsEdgeSplitsAsMasks() {
    Call.output("split", store, "--links rates --time t --cutoffs 3,5");
    assertThat(Call.of("export", store, folder.resolve("g.bin"), "--to dgl").err())
        .contains("of user:rates:item is written as the mask \"val_mask\"");
    Call.output("import", folder.resolve("g.bin"), folder.resolve("again"));
    Call.output("split", folder.resolve("again"), "--links rates --mask val_mask --name val");
    try (Graph graph = Store.open(folder.resolve("again"))) {
      assertThat(graph.split(RATES, "val").toLongArray()).containsExactly(2, 3);
    }
  }
}
