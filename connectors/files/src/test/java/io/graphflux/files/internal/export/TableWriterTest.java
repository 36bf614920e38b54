package io.graphflux.files.internal.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import io.graphflux.files.GraphImport;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class TableWriterTest {
  private static final List<String> NASTY =
      List.of(
          "=1+1", "'x", "+1", "-", "@a", "\tb", "\rc", " d ", "#e", "a\r\nb", "007", "7", "NA",
          "\"", ", \"");

  @TempDir Path folder;
  private final List<String> notices = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void randomTypedGraphsComeBackTheSame(boolean parquet) throws IOException {
    for (long seed = 0; seed < (parquet ? 12 : 60); seed++) {
      assertComesBack(new GraphList(RandomGraphs.typed(seed)), parquet);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void classesTimesIntegerKeysAndOverlappingSplitsComeBack(boolean parquet) throws IOException {
    ByteBuffer times = ByteBuffer.allocate(24).order(ByteOrder.LITTLE_ENDIAN);
    times.asLongBuffer().put(new long[] {-1, 1_700_000_000_123L, 0});
    Graph graph =
        Graph.builder()
            .edges(new int[] {2, 0}, new int[] {1, 1})
            .nodeColumn("key", Column.of(new long[] {Long.MAX_VALUE, -5, 0}))
            .nodeColumn("y", Column.of(new long[] {1, -1, 0}).withClasses(NASTY))
            .nodeColumn("time", Column.of(ColumnType.time(TimeUnit.MILLISECONDS), times))
            .nodeColumn("x", Column.of(new float[] {Float.NaN, Float.NEGATIVE_INFINITY, -0f}))
            .split("train", 2, 0, 2)
            .split("Valid", 0, 1)
            .split("none")
            .build();
    assertComesBack(new GraphList(graph), parquet);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void awkwardNamesAndKeysComeBack(boolean parquet) throws IOException {
    GraphBuilder builder = Graph.builder().nodes("empty", 0);
    for (String type : List.of("../A", "../a", "it's [*]")) {
      Relation relation = new Relation(type, "a:b/c", type);
      builder
          .nodeColumn(type, "key", Column.of(NASTY))
          .split(type, "1", 8, 0, 3)
          .edges(relation, IntStream.range(0, NASTY.size()).toArray(), new int[NASTY.size()]);
      for (String name : List.of("1", "=a", "a,b", " x", "x", "X", "source", "key", "2..3", "図")) {
        builder.edgeColumn(relation, name, Column.of(NASTY));
      }
    }
    builder.nodeColumn("blank", "key", Column.of(List.of("", "a")));
    builder.nodeColumn("narrow", "key", Column.of(new int[] {5, 3}));
    assertComesBack(new GraphList(builder.build()), parquet);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void listsComeBackWithTheirColumnsLabelsAndSplits(boolean parquet) throws IOException {
    Graph typed = RandomGraphs.typed(3);
    GraphList list =
        GraphList.of(List.of(typed, RandomGraphs.communities(12, 2, 3, 2, 1), typed))
            .withColumn("y", Column.of(new long[] {1, 0, 1}).withClasses(List.of("-1", "1")))
            .withColumn("row", Column.of(List.of("", "b", "")))
            .withLabel("ptr", Column.of(new float[] {1, 2, 3, 4}, 2, 1))
            .withLabel("words", Column.of(List.of("", "=a")))
            .withSplit("train", 2, 0);
    assertComesBack(list, parquet);
    assertComesBack(GraphList.of(List.of(typed)), parquet);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void tablesOfManyBatchesComeBack(boolean parquet) throws IOException {
    assertComesBack(new GraphList(RandomGraphs.communities(5000, 4, 9, 3, 1)), parquet);
  }

  @Test
  void formulasStayTextAndNumbersStayNumbers() throws IOException {
    Graph graph =
        Graph.builder()
            .nodeColumn("key", Column.of(List.of("=1+1", "b")))
            .nodeColumn("@n", Column.of(new int[] {-1, 2}))
            .edges(new int[] {0}, new int[] {1})
            .build();
    TableWriter.writeCsv(new GraphList(graph), folder, notices::add);
    assertThat(folder.resolve("nodes-node.csv")).hasContent("key,\"'@n\"\n\"'=1+1\",-1\n\"b\",2\n");
    assertThat(folder.resolve("edges-node-edge-node.csv"))
        .hasContent("source,destination\n\"'=1+1\",\"b\"\n");
    assertThat(notices).hasSize(2).allMatch(line -> line.contains("leading apostrophe"));
  }

  @Test
  void aFolderThatCannotBeWrittenIsOneLine() {
    GraphList graph = new GraphList(RandomGraphs.typed(1));
    assertThatThrownBy(
            () -> TableWriter.writeParquet(graph, folder.resolve("absent"), notices::add))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContaining("Cannot write")
        .hasMessageNotContaining("\n");
  }

  private void assertComesBack(GraphList graphs, boolean parquet) throws IOException {
    Path tables = Files.createTempDirectory(folder, "it's [a]");
    if (parquet) {
      TableWriter.writeParquet(graphs, tables, notices::add);
    } else {
      TableWriter.writeCsv(graphs, tables, notices::add);
    }
    GraphInfo back =
        GraphImport.of(tables)
            .notices(notices::add)
            .into(folder.resolve(UUID.randomUUID().toString()));
    assertThat(back.version())
        .as("%s came back as %s", graphs.union().info().toJson(), back.toJson())
        .isEqualTo(graphs.union().info().version());
  }
}
