package io.graphflux.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.internal.GraphInfoJson;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Json;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.util.MemoryUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class GraphListTest {
  @TempDir Path folder;

  private static Graph molecule(int nodes, Random random) {
    int edges = nodes == 0 ? 0 : random.nextInt(12);
    return Graph.builder()
        .nodes(nodes)
        .nodeColumn("x", Column.of(random.doubles(2L * nodes).toArray(), 2))
        .nodeColumn(
            "key", Column.of(IntStream.range(0, nodes).mapToObj(id -> "atom" + id).toList()))
        .split("train", IntStream.range(0, nodes / 2).toArray())
        .edges(
            random.ints(edges, 0, Math.max(1, nodes)).toArray(),
            random.ints(edges, 0, Math.max(1, nodes)).toArray())
        .edgeColumn("bond", Column.of(random.longs(edges).toArray()))
        .build();
  }

  static Stream<List<AdjacencyFormat>> formats() {
    return Stream.of(
        List.of(),
        List.of(AdjacencyFormat.COO),
        List.of(AdjacencyFormat.CSR),
        List.of(AdjacencyFormat.CSC),
        List.of(AdjacencyFormat.values()));
  }

  @ParameterizedTest
  @MethodSource("formats")
  void eachGraphOfAStoredListIsTheOneThatWasPutIn(List<AdjacencyFormat> formats) {
    Random random = new Random(3);
    List<Graph> graphs =
        new ArrayList<>(
            IntStream.of(3, 0, 1, 6, 0).mapToObj(nodes -> molecule(nodes, random)).toList());
    graphs.add(2, RandomGraphs.typed(4));
    GraphList list =
        GraphList.of(graphs)
            .withColumn("y", Column.of(new long[] {0, 1, 0, 1, 1, 0}))
            .withLabel("weights", Column.of(new float[] {1, 2, 3, 4}, 2))
            .withSplit("test", 4, 1);
    Store.save(list, folder.resolve("list"), formats.toArray(AdjacencyFormat[]::new));
    assertThat(Store.verify(folder.resolve("list")).version())
        .isEqualTo(list.union().info().version());
    try (GraphList stored = Store.openList(folder.resolve("list"))) {
      assertThat(stored.select(5, 4, 3, 2, 1, 0))
          .extracting(graph -> graph.info().version())
          .isEqualTo(
              IntStream.of(5, 4, 3, 2, 1, 0)
                  .mapToObj(i -> graphs.get(i).info().version())
                  .toList());
      assertThat(stored.get(4).nodeId("node", "atom5")).hasValue(5);
      assertThat(stored.columns().column("y").toLongArray()).containsExactly(0, 1, 0, 1, 1, 0);
      assertThat(stored.labels().get("weights").toFloatArray()).containsExactly(1, 2, 3, 4);
      assertThat(stored.split("test").toIntArray()).containsExactly(4, 1);
      assertThat(
              GraphInfoJson.read(Json.parse(stored.union().info().toJson().getBytes(UTF_8)))
                  .toJson())
          .isEqualTo(list.union().info().toJson());
    }
  }

  @ParameterizedTest
  @MethodSource("formats")
  void theFormatsKeptChangeNoVersionAndNoBatchAndOutlastAnUpdate(List<AdjacencyFormat> formats)
      throws IOException {
    Graph graph = RandomGraphs.typed(7);
    Path store = folder.resolve("store");
    Store.save(graph, store, formats.toArray(AdjacencyFormat[]::new));
    Store.update(store, same -> same.toBuilder().build());
    String manifest = Files.readString(store.resolve("graph.json"));
    assertThat(
            Arrays.stream(AdjacencyFormat.values())
                .filter(
                    format ->
                        manifest.contains("\"" + format.name().toLowerCase(Locale.ROOT) + "\"")))
        .isEqualTo(formats.isEmpty() ? List.of(AdjacencyFormat.CSC) : formats);
    try (Graph stored = Store.open(store)) {
      assertThat(stored.info().version()).isEqualTo(graph.info().version());
      assertThat(digests(stored)).isEqualTo(digests(graph));
      graph
          .info()
          .relations()
          .keySet()
          .forEach(
              relation ->
                  assertThat(stored.sources(relation).toIntArray())
                      .isEqualTo(graph.sources(relation).toIntArray()));
    }
  }

  private static List<String> digests(Graph graph) {
    try (Loader loader = Loader.of(graph, Plan.nodes("train").fanout(3, 2).batchSize(8))) {
      return loader.map(0, Batch::digest).collectList().block();
    }
  }

  @Test
  void aGraphOfAListViewsItsColumnsAndLivesAsLongAsTheList() {
    Random random = new Random(1);
    Store.save(
        GraphList.of(List.of(molecule(2, random), molecule(3, random))), folder.resolve("list"));
    GraphList list = Store.openList(folder.resolve("list"));
    Graph second = list.get(1);
    second.close();
    Column x = second.nodes().column("x");
    assertThat(
            MemoryUtil.getByteBufferAddress(x.buffer())
                - MemoryUtil.getByteBufferAddress(list.union().nodes().column("x").buffer()))
        .isEqualTo(2 * 2 * Double.BYTES);
    assertThatThrownBy(() -> list.get(2)).hasMessageContaining("the list has 0 to 1");
    assertThatThrownBy(() -> Loader.of(list.union(), Plan.nodes()))
        .hasMessageContaining("nodeType");
    list.close();
    assertThatThrownBy(x::toFloatArray).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void graphsThatDisagreeOnAColumnAreNamed() {
    Graph other = Graph.builder().nodeColumn("x", Column.of(new int[] {1})).build();
    assertThatThrownBy(() -> GraphList.of(List.of(molecule(2, new Random(1)), other)))
        .hasMessageContaining("Graph 1 lacks the column \"x\"");
  }
}
