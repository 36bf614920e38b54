package io.graphflux.files;

import static io.graphflux.files.RawTables.PEOPLE;
import static io.graphflux.files.RawTables.read;
import static io.graphflux.files.RawTables.rows;
import static io.graphflux.files.RawTables.x;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Plan;
import io.graphflux.shard.ShardedStore;
import io.graphflux.split.EdgeSplit;
import io.graphflux.split.GraphSplit;
import io.graphflux.split.NodeSplit;
import io.graphflux.split.SplitBy;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FeatureRecipeTest {
  private RawTables tables;

  @BeforeEach
  void start(@TempDir Path folder) {
    tables = new RawTables(folder);
  }

  private static String version(Path store) {
    return read(store, graph -> graph.info().version());
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "FLOAT16", "BFLOAT16"})
  void statisticsAndCategoriesComeFromTheTrainingRows(ElementType element) {
    Path store = tables.store(tables.people(PEOPLE).featureType(element));
    assertThat(x(store)).containsExactly("1 -1 1 1", "3 1 0 1", "2 3 1 0");
    assertThat(Store.verify(store).nodeTypes().get("node").columns().get("x").element())
        .isEqualTo(element);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          standardize; ERROR; 0.1/b,0.1/c,0.1;                 0/0/0
          standardize; ERROR; 1700000001/b,1700000003;         -1/1
          standardize; MEAN;  /b,"[1, 5]"/c,"[3, NA]";         0 0/-1 0/1 0
          standardize; ZERO;  1/b,NA/c,3;                      -1/0/1
          standardize; NAN;   1/b,NA/c,3;                      -1/NaN/1
          features;    MEAN;  1/b,/c,4;                        1/2.5/4
          features;    MEAN;  /b,;                             0/0
          one-hot;     ERROR; p|q/b,/c,"['q', ""r, s""]";      1 1 0/0 0 0/0 1 1
          one-hot;     ERROR; 1.0/b,1/c,2;                     1 0/1 0/0 1
          """)
  void withNoSplitAllRowsCount(String use, MissingFeatures gaps, String cells, String expected) {
    Table table = Table.nodes(tables.file("id,v/a," + cells));
    switch (use) {
      case "standardize" -> table.standardize("v");
      case "one-hot" -> table.oneHot("v");
      default -> table.features("v");
    }
    assertThat(x(tables.store(GraphImport.of(table).missingFeatures(gaps).separator(','))))
        .containsExactly(expected.split("/"));
  }

  @Test
  void noValueOfAHeldOutRowChangesATrainingRowAndSplittingTwiceIsSplittingOnce() {
    NodeSplit split = NodeSplit.byRatio(0.5, 0.2).seed(3);
    double[] values = new Random(1).doubles(40, -50, 900).toArray();
    Path once = randomStore(values);
    Path twice = randomStore(values);
    Store.update(once, split::applyTo);
    Store.update(twice, NodeSplit.byRatio(0.2, 0.2)::applyTo);
    assertThat(x(twice)).isNotEqualTo(x(once));
    Store.update(twice, split::applyTo);
    assertThat(version(twice)).isEqualTo(version(once));

    int[] train = read(once, graph -> graph.split("train").toIntArray());
    double mean = Arrays.stream(train).mapToDouble(row -> values[row]).average().orElseThrow();
    double variance =
        Arrays.stream(train)
            .mapToDouble(row -> Math.pow(values[row] - mean, 2))
            .average()
            .orElseThrow();
    try (Graph graph = Store.open(once)) {
      for (int row = 0; row < values.length; row++) {
        assertThat(graph.nodes().column("x").getDouble(row, 0))
            .isCloseTo((values[row] - mean) / Math.sqrt(variance), within(1e-6));
      }
    }

    double[] others = new Random(2).doubles(values.length, 1e4, 1e6).toArray();
    Arrays.stream(train).forEach(row -> others[row] = values[row]);
    Path changed = randomStore(others);
    Store.update(changed, split::applyTo);
    assertThat(Arrays.stream(train).mapToObj(x(changed)::get))
        .containsExactlyElementsOf(Arrays.stream(train).mapToObj(x(once)::get).toList());
  }

  private Path randomStore(double[] values) {
    String lines =
        IntStream.range(0, values.length)
            .mapToObj(row -> "/n" + row + "," + values[row] + ",c" + (int) (values[row] / 100))
            .collect(Collectors.joining("", "id,v,c", ""));
    return tables.store(
        GraphImport.of(Table.nodes(tables.file(lines)).standardize("v").oneHot("c")));
  }

  @Test
  void anEdgeSplitFitsBothDirectionsAndByTimeAlsoTheNodes() {
    Relation pays = Relation.parse("user:pays:shop");
    Path store =
        tables.store(
            GraphImport.of(
                    Table.nodes("user", tables.file("id,t,age/a,0,1/b,1,3/c,9,7"))
                        .time("t")
                        .standardize("age"),
                    Table.edges(pays, tables.file("src,dst,t,sum/a,s,1,10/b,s,2,30/c,s,9,50"))
                        .time("t")
                        .standardize("sum"))
                .undirected(true));
    Store.update(
        store, EdgeSplit.of(SplitBy.cutoffs("t", List.of("5", "7"))).relation(pays)::applyTo);
    try (Graph graph = Store.open(store)) {
      assertThat(rows(graph.edges(pays), "edge_attr"))
          .isEqualTo(rows(graph.edges(Relation.parse("shop:rev_pays:user")), "edge_attr"))
          .containsExactly("-1", "1", "3");
      assertThat(rows(graph.nodes("user"), "x")).containsExactly("-1", "1", "5");
    }
  }

  @Test
  void aListIsFittedOnItsTrainingGraphs() {
    new Dataset(tables.folder().resolve("d"))
        .with("meta.yaml", "node_data:|- file_name: n.csv|edge_data:|- file_name: e.csv")
        .with("n.csv", "graph_id,node_id,feat|0,0,1|0,1,3|1,0,|1,1,50")
        .with("e.csv", "graph_id,src_id,dst_id|0,0,1");
    Path store =
        tables.store(
            GraphImport.of(tables.folder().resolve("d")).missingFeatures(MissingFeatures.MEAN));
    assertThat(x(store)).containsExactly("1", "3", "18", "50");
    Store.update(store, GraphSplit.byRatio(0.5, 0.5).noShuffle()::applyTo);
    assertThat(x(store)).containsExactly("1", "3", "2", "50");
  }

  @Test
  void anImportLikeAShardedStoreKeepsItsStatisticsThroughASplit() {
    Path shards = tables.store(tables.people(PEOPLE).shards(2));
    try (ShardedStore opened = ShardedStore.open(shards)) {
      assertThat(opened.info().version()).isEqualTo(version(tables.store(tables.people(PEOPLE))));
    }
    Table rows = Table.nodes(tables.file("id,city,age,height/d,lima,50,/e,paris,0,7"));
    Path store = tables.store(GraphImport.of(rows).like(shards));
    Store.update(store, NodeSplit.byRatio(0.5, 0.5)::applyTo);
    assertThat(x(store)).containsExactly("2 2 0 0", "7 -3 0 1");

    assertThatThrownBy(
            () -> tables.store(GraphImport.of(Table.nodes(tables.file("id,age/d,5"))).like(shards)))
        .hasMessageContaining(
            "from age (standardized), city (one-hot), height, and this import from age"
                + " (standardized).");
    assertThatThrownBy(
            () ->
                tables.store(
                    GraphImport.of(rows).like(shards).missingFeatures(MissingFeatures.ZERO)))
        .hasMessageContaining("must be made as in the earlier store");
  }

  @ParameterizedTest
  @EnumSource(names = {"CSV", "NPY"})
  void anExportComesBackAsTheSameVersion(ExportFormat format) {
    Path own =
        tables.store(tables.people(PEOPLE.replace("20", "1e-7")).featureType(ElementType.FLOAT16));
    Path like = tables.store(tables.people(PEOPLE.replace("40", "41")).like(own));
    for (Path store : List.of(own, like)) {
      Path target = tables.fresh("");
      try (Graph graph = Store.open(store)) {
        GraphExport.of(graph, format).to(target);
      }
      assertThat(version(tables.store(GraphImport.of(target)))).isEqualTo(version(store));
    }
  }

  @Test
  void aDescriptionNamesRawColumnsInSeveralTablesAndACoordinateIsNoLabel() throws IOException {
    Path yaml =
        Files.writeString(
            tables.fresh(".yaml"),
            "nodes:\n- {file: %s, standardize: [x, y]}\n- {file: %s, one_hot: city}"
                .formatted(tables.file("id,x,y/a,1,8/b,3,4"), tables.file("id,city/b,oslo")));
    Path store = tables.store(GraphImport.of(yaml));
    assertThat(x(store)).containsExactly("-1 1 0", "1 -1 1");
    assertThat(Store.verify(store).nodeTypes().get("node").columns())
        .containsOnlyKeys("key", "x", "x_2", "y_2", "city");
  }

  @Test
  void aSplitThatIsSetByHandFitsTheFeaturesAgain() {
    Path store = tables.store(tables.people(PEOPLE));
    Store.update(store, graph -> graph.toBuilder().split("train", 0, 2).split("val", 1).build());
    assertThat(x(store)).containsExactly("1 -1 1 1 0", "3 0 0 1 0", "1 1 1 0 1");
  }

  @Test
  void aBatchHasRawColumnsOnlyIfThePlanNamesThem() {
    try (Graph graph = Store.open(tables.store(tables.people(PEOPLE)))) {
      assertThat(columnsOf(graph, Plan.nodes("train")))
          .contains("x")
          .doesNotContain("age", "height");
      assertThat(columnsOf(graph, Plan.nodes("train").columns("age"))).contains("age");
    }
  }

  private static Set<String> columnsOf(Graph graph, Plan plan) {
    Set<String> names = new HashSet<>();
    try (Loader loader = Loader.of(graph, plan)) {
      loader.forEach(0, batch -> names.addAll(batch.nodes().columns().keySet()));
    }
    return names;
  }

  @Test
  void whatCannotBeAFeatureIsRefused() {
    Path file = tables.file("id,v,w/a,1,70000/b,,1");
    assertThatThrownBy(() -> tables.store(GraphImport.of(Table.nodes(file).standardize("v"))))
        .hasMessageContainingAll("line 3", "the feature is empty");
    assertThatThrownBy(
            () -> tables.store(GraphImport.of(Table.nodes(file).oneHot("2..3").label("w"))))
        .hasMessageContaining("is also an id, a split or the label");
    assertThatThrownBy(
            () ->
                tables.store(
                    GraphImport.of(Table.nodes(file).features("w").oneHot("v"))
                        .featureType(ElementType.FLOAT16)))
        .hasMessageContainingAll("Row 0", "70000", "float16 does not hold");
    String many =
        IntStream.rangeClosed(0, 4096).mapToObj(i -> "c" + i).collect(Collectors.joining("|"));
    assertThatThrownBy(
            () ->
                tables.store(
                    GraphImport.of(Table.nodes(tables.file("id,v/a," + many)).oneHot("v"))
                        .separator(',')))
        .hasMessageContaining("more than 4,096 categories");
  }
}
