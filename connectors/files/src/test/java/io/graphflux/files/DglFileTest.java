package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.dgl.DglWriter;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
class DglFileTest {
  private static final Path GOLDEN =
      Path.of(System.getProperty("graphflux.checkout", ".."), "../shared/golden/dgl");

  private final Path file;
  private final ArrayFiles files;

  DglFileTest(@TempDir Path folder) {
    file = folder.resolve("graphs.bin");
    files = new ArrayFiles(folder);
  }

  @Test
  void everyFileOfDglLoadsAsExpectedAndSurvivesBeingWritten() throws IOException {
    assumeTrue(Files.isDirectory(GOLDEN), "DGL's own files are not beside the checkout");
    JsonNode expected =
        new ObjectMapper().readTree(GOLDEN.resolve("expected.json").toFile()).get("files");
    List<String> names = new ArrayList<>();
    expected.fieldNames().forEachRemaining(names::add);
    assertThat(names).hasSize(22);
    for (String name : names) {
      try (GraphList graphs = files.load(GOLDEN.resolve(name))) {
        checkColumns(graphs.labels(), expected.get(name).get("labels"));
        assertThat(graphs.size()).as(name).isEqualTo(expected.get(name).get("graphs").size());
        for (int g = 0; g < graphs.size(); g++) {
          checkGraph(graphs.get(g), expected.get(name).get("graphs").get(g));
        }
        for (AdjacencyFormat format : AdjacencyFormat.values()) {
          DglWriter.write(
              graphs, file, List.of(format), format == AdjacencyFormat.CSR, files.notices::add);
          try (GraphList again = files.load(file)) {
            assertThat(again.union().info().version())
                .as(name)
                .isEqualTo(graphs.union().info().version());
          }
        }
      }
    }
  }

  private static void checkGraph(Graph graph, JsonNode expected) {
    assertThat(graph.info().nodeTypes()).hasSize(expected.get("node_types").size());
    assertThat(graph.info().relations()).hasSize(expected.get("edge_types").size());
    for (JsonNode type : expected.get("node_types")) {
      Frame nodes = graph.nodes(ours(type.get("type")));
      assertThat(nodes.length()).isEqualTo(type.get("num_nodes").asLong());
      checkColumns(nodes.columns(), type.get("data"));
    }
    for (JsonNode type : expected.get("edge_types")) {
      JsonNode triple = type.get("type");
      Relation relation =
          new Relation(ours(triple.get(0)), ours(triple.get(1)), ours(triple.get(2)));
      assertThat(values(graph.sources(relation))).isEqualTo(values(type.get("src")));
      assertThat(values(graph.destinations(relation))).isEqualTo(values(type.get("dst")));
      checkColumns(graph.edges(relation).columns(), type.get("data"));
    }
  }

  private static void checkColumns(Map<String, Column> columns, JsonNode expected) {
    assertThat(columns).hasSize(expected.size());
    columns.forEach(
        (name, column) -> {
          assertThat(column.type().element()).hasToString(expected.get(name).get("dtype").asText());
          assertThat(
                  Stream.concat(Stream.of(column.length()), column.type().shape().stream())
                      .map(Number::doubleValue)
                      .toList())
              .isEqualTo(values(expected.get(name).get("shape")));
          assertThat(values(column)).isEqualTo(values(expected.get(name).get("values")));
        });
  }

  private static String ours(JsonNode name) {
    return name.asText().replace("_N", "node").replace("_E", "edge");
  }

  private static List<Double> values(Column column) {
    int width = column.type().width();
    return IntStream.range(0, (int) column.length() * width)
        .mapToObj(i -> column.getDouble(i / width, i % width))
        .toList();
  }

  private static List<Double> values(JsonNode list) {
    return IntStream.range(0, list.size()).mapToObj(i -> list.get(i).asDouble()).toList();
  }

  @Test
  void typedGraphsKeepTheirEdgesAndNumbersInEveryFormat() {
    for (int seed = 0; seed < 12; seed++) {
      Graph graph = RandomGraphs.typed(seed);
      DglWriter.write(
          new GraphList(graph),
          file,
          List.of(AdjacencyFormat.values()).subList(seed % 3, 3),
          seed % 2 == 0,
          files.notices::add);
      try (GraphList read = files.load(file)) {
        for (Relation relation : graph.info().relations().keySet()) {
          assertThat(ArrayFiles.edges(read.union(), relation))
              .isEqualTo(ArrayFiles.edges(graph, relation));
          graph
              .edges(relation)
              .columns()
              .forEach(
                  (name, column) -> {
                    if (column.type().element() != ElementType.TEXT) {
                      assertThat(values(read.union().edges(relation).column(name)))
                          .isEqualTo(values(column));
                    }
                  });
        }
        assertThat(read.union().split("t0", "train").toIntArray())
            .isEqualTo(graph.split("t0", "train").toIntArray());
      }
    }
  }

  @Test
  void whatDglCannotHoldIsReported() {
    Graph graph =
        Graph.builder()
            .nodeColumn("title", Column.of(List.of("a", "b")))
            .nodeColumn("y", Column.of(new long[] {1, 0}).withClasses(List.of("no", "yes")))
            .build();
    GraphList graphs =
        GraphList.of(List.of(graph, graph))
            .withColumn("y", Column.of(new int[] {4, 5}))
            .withSplit("test", 1);
    DglWriter.write(graphs, file, List.of(), false, files.notices::add);
    assertThat(String.join("\n", files.notices))
        .contains("\"title\" of node is left out", "class names", "gets an empty one");
    try (GraphList read = files.load(file)) {
      assertThat(read.labels().get("y").toIntArray()).containsExactly(4, 5);
      assertThat(read.labels().get("test_idx").toIntArray()).containsExactly(1);
      assertThat(read.get(1).nodes().columns()).containsOnlyKeys("y");
    }
  }

  @Test
  void anotherVersionIsRefusedByName() throws IOException {
    Files.write(file, HexFormat.of().parseHex("3FA1B446F04F2EDD0100000000000000"));
    assertThatThrownBy(() -> files.load(file))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll("graphs.bin", "version 1");
  }

  @ParameterizedTest
  @EnumSource(AdjacencyFormat.class)
  void aDamagedFileGivesAGraphOrOneLine(AdjacencyFormat format) throws IOException {
    Graph graph =
        Graph.builder()
            .edges(new Relation("a", "to", "b"), new int[] {2, 0, 1}, new int[] {0, 1, 0})
            .nodeColumn("a", "x", Column.of(new float[6], 2))
            .build();
    DglWriter.write(
        GraphList.of(List.of(graph, graph)).withLabel("l", Column.of(new int[3])),
        file,
        List.of(format),
        false,
        files.notices::add);
    assertThat(files.shareRefused(file, file, 4096, 400)).isGreaterThan(0.6);
  }
}
