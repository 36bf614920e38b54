package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.frame.Column;
import io.graphflux.frame.internal.TimeUnits;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypedTablesTest {
  private static final Relation RATES = Relation.parse("user:rates:item");

  @TempDir Path folder;
  private final List<String> notices = new ArrayList<>();
  private final List<Graph> opened = new ArrayList<>();

  @AfterEach
  void closeGraphs() {
    opened.forEach(Graph::close);
  }

  private Path file(String... lines) throws IOException {
    return Files.write(Files.createTempFile(folder, "table", ".csv"), List.of(lines));
  }

  private Graph run(GraphImport files) {
    Path store = folder.resolve("store" + opened.size());
    files.notices(notices::add).into(store);
    Store.verify(store);
    opened.add(Store.open(store));
    return opened.get(opened.size() - 1);
  }

  private static List<String> edges(Graph graph, String name) {
    Relation relation = Relation.parse(name);
    return LongStream.range(0, graph.edges(relation).length())
        .mapToObj(
            edge ->
                graph
                        .nodes(relation.source())
                        .column("key")
                        .getText(graph.sources(relation).getLong(edge))
                    + ">"
                    + graph
                        .nodes(relation.destination())
                        .column("key")
                        .getText(graph.destinations(relation).getLong(edge)))
        .toList();
  }

  @Test
  void aNodeWhoseMaskIsMissingIsInNoSplit() {
    Dataset files =
        new Dataset(folder.resolve("d"))
            .with("graph.yaml", "nodes: {file: n.csv, types: {train_mask: int8, test_mask: int8}}")
            .with("n.csv", "id,train_mask,test_mask|a,1,0|b,,|c,0,1");
    assertThat(files.read()).containsEntry("node@train", "0").containsEntry("node@test", "2");
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aLaterTableWhoseFeaturesAreAllSkippedAddsNoColumn() throws IOException {
    Graph graph =
        run(
            GraphImport.of(
                Table.edges(file("src,dst", "a,b")),
                Table.edges(file("src,dst,w", "b,c,1")).features("w").skip("w")));
    assertThat(graph.edges().length()).isEqualTo(2);
    assertThat(graph.edges().columns()).isEmpty();
  }

  @Test
  void eachTypeHasItsOwnIdsAndUndirectedAddsAReverseRelation() throws IOException {
    Graph graph =
        run(
            GraphImport.of(
                    Table.edges(RATES, file("stars,item,user", "5,1,2", "3,2,2"))
                        .source("user")
                        .destination("item"),
                    Table.nodes("item", file("id", "2", "1", "9")))
                .undirected(true));
    assertThat(graph.info().nodeTypes().get("user").count()).isEqualTo(1);
    assertThat(graph.destinations(RATES).toIntArray()).containsExactly(1, 0);
    assertThat(edges(graph, "item:rev_rates:user")).containsExactly("1>2", "2>2");
    assertThat(graph.edges(Relation.parse("item:rev_rates:user")).column("stars").toLongArray())
        .containsExactly(5, 3);
  }

  @Test
  void furtherTablesAddRowsOrColumns() throws IOException {
    Graph graph =
        run(
            GraphImport.of(
                Table.nodes(file("id,kind", "a,rose", "b,iris")).label("kind"),
                Table.nodes(file("id,kind", "c,aster")).label("kind"),
                Table.nodes(file("id,height", "c,3", "a,1")),
                Table.edges(file("src,dst", "a,b")),
                Table.edges(file("src,dst,w", "b,c,0.5")),
                Table.edges(file("src,dst", "c,a"))));
    assertThat(graph.nodes().column("y").toLongArray()).containsExactly(2, 1, 0);
    assertThat(graph.nodes().column("height").toFloatArray()).containsExactly(1, Float.NaN, 3);
    assertThat(edges(graph, "node:edge:node")).containsExactly("a>b", "b>c", "c>a");
    assertThat(graph.edges().column("w").toFloatArray())
        .containsExactly(Float.NaN, 0.5f, Float.NaN);
    assertThat(notices).anyMatch(notice -> notice.contains("in no table that has \"height\""));
  }

  @Test
  void aForeignKeyMakesARelationAndAnEmptyOneNoEdge() throws IOException {
    Table people =
        Table.nodes(
                "person",
                file("id,boss,city", "ann,cy,rome", "bob,,oslo", "ann,bob,oslo", "cy,bob,"))
            .foreignKey("boss", "reports_to", "person")
            .foreignKey("city", "lives_in", "city");
    Graph graph = run(GraphImport.of(people).duplicateNodes(DuplicateNodes.FIRST));
    assertThat(edges(graph, "person:reports_to:person")).containsExactly("ann>cy", "cy>bob");
    assertThat(edges(graph, "person:lives_in:city")).containsExactly("ann>rome", "bob>oslo");
    assertThat(graph.nodes("person").columns()).containsOnlyKeys("key");
  }

  @Test
  void aColumnNamesEachEdgesRelation() throws IOException {
    Graph graph =
        run(
            GraphImport.of(
                file(
                    "head,relation,tail,n",
                    "a,rdf:type,b,1",
                    "a,rdf:type,c,2",
                    "b,/knows,c,3",
                    "c,rdf:type,a,4")));
    assertThat(edges(graph, "node:rdf:type:node")).containsExactly("a>b", "a>c", "c>a");
    assertThat(graph.edges(Relation.parse("node:/knows:node")).column("n").toLongArray())
        .containsExactly(3);
    Graph bare =
        run(GraphImport.of(Table.edges(file("a\tlikes\tb", "b\thates\ta")).relationColumn("2")));
    assertThat(edges(bare, "node:hates:node")).containsExactly("b>a");
  }

  @Test
  void aColumnNamesEachNodesSplit() throws IOException {
    Graph graph =
        run(
            GraphImport.of(
                Table.nodes(file("id,part", "a,Train", "b,", "c,valid", "d,train"))
                    .splitColumn("part")));
    assertThat(graph.split("train").toIntArray()).containsExactly(0, 3);
    assertThat(graph.split("val").toIntArray()).containsExactly(2);
  }

  @Test
  void listsAndCategoriesAndTargetsTakeTheirForms() throws IOException {
    Graph graph =
        run(
            GraphImport.of(
                Table.nodes(
                        file(
                            "id,n,list,size,price,free,money",
                            "a,1,\"[2, 3]\",10,7,\"0.5,1.5\",\"1,200\"",
                            "b,4,5 6,9,8,\"2.5, 3\",\"3,400\""))
                    .features("n,list")
                    .categories("size")
                    .regression("price")));
    assertThat(graph.nodes().column("x").toFloatArray()).containsExactly(1, 2, 3, 4, 5, 6);
    assertThat(graph.nodes().column("size").type().classes()).containsExactly("9", "10");
    assertThat(graph.nodes().column("y").toFloatArray()).containsExactly(7, 8);
    assertThat(graph.nodes().column("free").toFloatArray()).containsExactly(0.5f, 1.5f, 2.5f, 3);
    assertThat(graph.nodes().column("money").getText(0)).isEqualTo("1,200");
  }

  @Test
  void raggedListsAndEmptyFeaturesAreErrorsUnlessAFlagSaysWhatToDo() throws IOException {
    Table nodes =
        Table.nodes(file("id,v,f", "a,\"1,2\",9", "b,\"3,4,5\",", "c,6,8")).features("v,f");
    assertThatThrownBy(() -> run(GraphImport.of(nodes)))
        .hasMessageContainingAll("line 3, column 2 (v): the list has 3 numbers", "fitVectors");
    assertThatThrownBy(() -> run(GraphImport.of(nodes).fitVectors(true)))
        .hasMessageContainingAll("line 3, column 3 (f)", "missingFeatures");
    assertThat(
            run(GraphImport.of(nodes).fitVectors(true).missingFeatures(MissingFeatures.NAN))
                .nodes()
                .column("x")
                .toFloatArray())
        .containsExactly(1, 2, 9, 3, 4, Float.NaN, 6, 0, 8);
    assertThat(String.join("\n", notices))
        .contains("filled in 1 empty features", "cut or padded 2 lists");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1700000000                    |    |    |            | 1700000000
          1.7e9                         |    |    |            | 1700000000
          2023-11-14                    |    |    |            | 1699920000
          2023/11/14 22:13              |    |    |            | 1699999980
          2023-11-14T22:13:20Z          |    |    |            | 1700000000
          2023-11-14 23:13:20+01:00     |    |    |            | 1700000000
          2023-11-14 22:13:20 UTC       |    |    |            | 1700000000
          2023-11-14 22:13:20.25        | ms |    |            | 1700000000250
          1700000000.25                 | ms | s  |            | 1700000000250
          1700000000123456789           |    | ns |            | 1700000000123456789
          14/11/2023                    |    |    | dd/MM/yyyy | 1699920000
          20231114                      |    |    | yyyyMMdd   | 1699920000
          """)
  void datesAndEpochNumbersBecomeTimesInOneUnit(
      String cell, String unit, String epochUnit, String format, long time) throws IOException {
    GraphImport files = GraphImport.of(Table.edges(file("src,dst,at", "a,b," + cell)).time("at"));
    Optional.ofNullable(unit).map(TimeUnits::parse).ifPresent(files::timeUnit);
    Optional.ofNullable(epochUnit).map(TimeUnits::parse).ifPresent(files::epochUnit);
    Optional.ofNullable(format).ifPresent(files::dateFormat);
    Column times = run(files).edges().column("at");
    assertThat(times.getLong(0)).isEqualTo(time);
    assertThat(times.type().timeUnit()).isPresent();
  }

  @ParameterizedTest
  @CsvSource({
    "01/02/2024, dateFormat",
    "2023-02-30, dateFormat",
    "1700000000000, epochUnit",
    "2023-11-14 22:13:20.5, timeUnit",
    "0.5, timeUnit"
  })
  void aTimeThatIsNotClearNamesTheFlagThatDecides(String cell, String flag) throws IOException {
    GraphImport files = GraphImport.of(Table.edges(file("src,dst,at", "a,b," + cell)).time("at"));
    assertThatThrownBy(() -> run(files)).hasMessageContainingAll("line 2, column 3 (at)", flag);
  }

  @Test
  void withTimesEveryEventGetsItsReverse() throws IOException {
    Graph graph =
        run(
            GraphImport.of(
                    file(
                        "src,dst,day",
                        "a,b,2024-01-01",
                        "b,a,2024-01-02",
                        "a,c,2024-01-03",
                        "c,a,2024-01-03",
                        "c,c,2024-01-04"))
                .undirected(true));
    assertThat(edges(graph, "node:edge:node"))
        .containsExactly("a>b", "b>a", "a>c", "c>a", "c>c", "b>a", "a>b");
    assertThat(graph.edges().column("day").getLong(6))
        .isEqualTo(graph.edges().column("day").getLong(1));
  }
}
