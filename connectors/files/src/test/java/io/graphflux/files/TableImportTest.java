package io.graphflux.files;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableImportTest {
  @TempDir Path folder;

  private Path file(String name, String lines) throws IOException {
    return Files.writeString(folder.resolve(name), lines.replace('/', '\n'));
  }

  private GraphImport edges(String lines) throws IOException {
    return GraphImport.of(file("edges.csv", lines));
  }

  private GraphImport tables(String nodes, String edges, UnaryOperator<Table> meaning)
      throws IOException {
    return GraphImport.of(
        meaning.apply(Table.nodes(file("nodes.csv", nodes))),
        Table.edges(file("edges.csv", edges)));
  }

  private Imported run(GraphImport files) {
    return Imported.by(files, folder);
  }

  @Test
  void idsFollowFirstAppearanceAndAreNeverReinterpreted() throws IOException {
    Imported graph = run(edges("7,007/1.0,7/1e0,7/7,007"));
    assertThat(graph.keys()).containsExactly("7", "007", "1.0", "1e0");
    assertThat(graph.edges()).containsExactly("7>007", "1.0>7", "1e0>7", "7>007");
  }

  @Test
  void idsFollowTheNodeTableWhoseColumnsMakeFeaturesAndClasses() throws IOException {
    Imported graph =
        run(
            tables(
                "id,a,b,kind,c/cy,1,2,rose,3/ann,4,-5e-1,,6/bob,7,8,iris,9",
                "ann,bob",
                table -> table.features("c,2..B").label("Kind")));
    assertThat(graph.keys()).containsExactly("cy", "ann", "bob");
    assertThat(graph.nodeColumns()).containsOnlyKeys("key", "x", "y");
    assertThat(graph.nodeColumns().get("x").toFloatArray())
        .containsExactly(3, 1, 2, 6, 4, -0.5f, 9, 7, 8);
    assertThat(graph.nodeColumns().get("y").toLongArray()).containsExactly(1, -1, 0);
    assertThat(graph.nodeColumns().get("y").type().classes()).containsExactly("iris", "rose");
  }

  @Test
  void numericClassesSortAsNumbersAndFractionsStayAsTheyAre() throws IOException {
    Column classes =
        run(tables("a,10/b,-1/c,2.0/d,2/e,NA", "a,b", table -> table.label("2")))
            .nodeColumns()
            .get("y");
    assertThat(classes.type().classes()).containsExactly("-1", "2", "10");
    assertThat(classes.toLongArray()).containsExactly(2, 0, 1, 1, -1);
    assertThat(
            run(tables("a,0.5/b,/c,3", "a,b", table -> table.label("2")))
                .nodeColumns()
                .get("y")
                .toFloatArray())
        .containsExactly(0.5f, Float.NaN, 3);
  }

  @Test
  void otherColumnsKeepTheirNamesInATypeThatLosesNothing() throws IOException {
    Imported graph =
        run(
            edges(
                "src,dst,n,w,gap,ok,zip,huge,none,batch/a,b,1,0.5,1,true,007,10150155272765161,,1/b,a,-2,2,,FALSE,12,,,2"));
    assertThat(graph.edgeColumns().entrySet())
        .extracting(column -> column.getKey() + " " + column.getValue().type())
        .containsExactly(
            "n int64",
            "w float64",
            "gap float64",
            "ok bool",
            "zip text",
            "huge text",
            "batch_2 int64");
    assertThat(graph.edgeColumns().get("n").toLongArray()).containsExactly(1, -2);
    assertThat(graph.edgeColumns().get("gap").toFloatArray()).containsExactly(1, Float.NaN);
    assertThat(graph.edgeColumns().get("ok").toLongArray()).containsExactly(1, 0);
    assertThat(graph.edgeColumns().get("zip").getText(0)).isEqualTo("007");
    assertThat(String.join("\n", graph.notices()))
        .contains("\"gap\": 1 missing values are NaN", "\"none\": skipped", "called \"batch_2\"");
  }

  @Test
  void undirectedAddsOnlyTheMissingReversesWithTheirColumns() throws IOException {
    Imported graph =
        run(edges("a,b,1,p/b,a,2,q/c,c,3,r/b,c,4,s").undirected(true).dropSelfLoops(true));
    assertThat(graph.edges()).containsExactly("a>b", "b>a", "b>c", "c>b");
    assertThat(graph.edgeColumns().get("column_3").toLongArray()).containsExactly(1, 2, 4, 4);
    assertThat(graph.edgeColumns().get("column_4").getText(3)).isEqualTo("s");
  }

  @Test
  void anUnknownNodeIsAddedOrItsEdgeDroppedByChoice() throws IOException {
    Imported added =
        run(
            tables("a,5,p/b,6,q", "a,z/a,b", table -> table.features("2").label("3"))
                .missingNodes(MissingNodes.ADD));
    assertThat(added.edges()).containsExactly("a>z", "a>b");
    assertThat(added.nodeColumns().get("x").toFloatArray()).containsExactly(5, 6, 0);
    assertThat(added.nodeColumns().get("y").toLongArray()).containsExactly(0, 1, -1);
    Imported dropped =
        run(tables("a/b", "a,z,1/a,b,2", table -> table).missingNodes(MissingNodes.DROP));
    assertThat(dropped.edges()).containsExactly("a>b");
    assertThat(dropped.edgeColumns().get("column_3").toLongArray()).containsExactly(2);
    assertThat(dropped.notices()).anyMatch(notice -> notice.contains("dropped 1 edges"));
  }

  @Test
  void aTableLargerThanEveryBufferKeepsAllItsRows() throws IOException {
    List<String> expected =
        new Random(1)
            .ints(80_000, 0, 30_000)
            .mapToObj(n -> "n" + n + ">n" + n * 7 % 30_000)
            .toList();
    Imported graph =
        run(
            edges(
                IntStream.range(0, expected.size())
                    .mapToObj(e -> expected.get(e).replace('>', ',') + "," + e)
                    .collect(joining("/"))));
    assertThat(graph.edges()).isEqualTo(expected);
    assertThat(graph.edgeColumns().get("column_3").toLongArray())
        .isEqualTo(LongStream.range(0, expected.size()).toArray());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a,1/b,2       | a,b/b,p9  | edges.csv, line 2, column 2: node "p9" is not in
          a,1/b,2       | who,whom  | If the line is a header, pass header(true)
          a,1/b,2/a,3   | a,b       | nodes.csv, line 3, column 1: node "a" is listed twice
          id,f/a,1/b,   | a,b       | nodes.csv, line 3, column 2 (f): the feature is empty
          a,1/b,one     | a,b       | line 2, column 2: "one" is not a number
          a,1/b,1e99    | a,b       | is not a number that float32 holds
          a,1/b,2/c     | a,b       | nodes.csv, line 3: it has 1 cells between commas, and the table needs 2
          a,1/b,2       | a,b/a,b/b,a,c | edges.csv, line 3: it has 3 cells
          a,1/b,2       | a/a,b/b,a | edges.csv, line 1: it has 1 cells
          a,1/b,2       | a,b/b,    | edges.csv, line 2, column 2: the id is empty
          a,1/b,2       | a,b/b,"a/a,b | edges.csv, line 2: a quote is never closed
          a,1/b,2       | a,b/"b"c,a | edges.csv, line 2: text follows a closing quote
          a,1/b,2       | a,b/#b,a  | Pass comments(true or false)
          a/b           | a,b       | has no column "2". Give a position from 1 to 1
          """)
  void badInputNamesItsPlaceAndLeavesNoStore(String nodes, String edges, String message)
      throws IOException {
    GraphImport files = tables(nodes, edges, table -> table.features("2"));
    assertThatThrownBy(() -> files.into(folder.resolve("new/store")))
        .hasMessageContaining(message)
        .hasMessageNotContaining("\n");
    assertThat(folder.resolve("new")).doesNotExist();
  }

  @Test
  void aRowPastTheLimitIsRefused() throws IOException {
    assertThatThrownBy(() -> run(edges("a,b/a," + "b".repeat(17 << 20))))
        .hasMessageContaining("line 2: the line has more than 16,777,216 characters");
  }

  @Test
  void anExistingStoreIsReplacedOnlyOnRequestAndOnlyByAWholeOne() throws IOException {
    Path store = folder.resolve("store");
    String first = edges("a,b").into(store).version();
    assertThatThrownBy(() -> edges("c,d").into(store)).hasMessageContaining("overwrite");
    assertThatThrownBy(() -> edges("c,d/c,").overwrite(true).into(store))
        .hasMessageContaining("line 2");
    try (Graph kept = Store.open(store)) {
      assertThat(kept.info().version()).isEqualTo(first);
    }
    edges("c,d").overwrite(true).into(store);
    try (Graph replaced = Store.open(store)) {
      assertThat(replaced.nodeId("node", "d")).hasValue(1);
    }
  }
}
