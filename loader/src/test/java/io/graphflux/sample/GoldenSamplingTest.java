package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares with what PyG's NeighborLoader gave. The order within a hop is each loader's own. */
class GoldenSamplingTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3, 46, 47, 48, 49})
  void batchesAgreeWithPyg(int id) throws IOException {
    Path file =
        Path.of(System.getProperty("graphflux.checkout", ".."), "../shared/golden/sampling.json");
    assumeTrue(Files.exists(file), "PyG's reference outputs are not at " + file);
    JsonNode golden = new ObjectMapper().readTree(file.toFile());
    JsonNode recorded = golden.get("cases").get(id);
    assertThat(recorded.get("id").asInt()).isEqualTo(id);

    try (Graph graph = graph(golden.get("graphs").get(recorded.get("graph").asText()))) {
      List<Batch> batches = Fixtures.batches(graph, plan(recorded.get("settings")));
      assertThat(batches).hasSize(recorded.get("batches").size());
      for (int i = 0; i < batches.size(); i++) {
        compare(batches.get(i), recorded.get("batches").get(i));
      }
    }
  }

  private static Graph graph(JsonNode json) {
    return Graph.builder()
        .nodes(json.get("num_nodes").asInt())
        .edges(ints(json.at("/edge_index/0")), ints(json.at("/edge_index/1")))
        .build();
  }

  private static Plan plan(JsonNode settings) {
    return (settings.has("input_nodes")
            ? Plan.nodeIds(ints(settings.get("input_nodes")))
            : Plan.nodes("all"))
        .fanout(ints(settings.get("num_neighbors")))
        .batchSize(settings.get("batch_size").asInt())
        .dropLast(settings.path("drop_last").asBoolean())
        .noShuffle();
  }

  private static void compare(Batch batch, JsonNode pyg) {
    int[] nodes = batch.nodes().column("n_id").toIntArray();
    int[] pygNodes = ints(pyg.get("n_id"));
    assertThat(batch.batchSize()).isEqualTo(pyg.get("batch_size").asInt());
    assertThat(nodes).startsWith(Arrays.copyOf(pygNodes, batch.batchSize()));
    assertThat(batch.seeds().column("input_id").toIntArray()).isEqualTo(ints(pyg.get("input_id")));
    assertThat(batch.numSampledNodes()).isEqualTo(ints(pyg.get("num_sampled_nodes")));
    assertThat(batch.numSampledEdges()).isEqualTo(ints(pyg.get("num_sampled_edges")));
    assertThat(byHop(batch.numSampledNodes(), i -> "" + nodes[i]))
        .isEqualTo(byHop(batch.numSampledNodes(), i -> "" + pygNodes[i]));

    Column ends = batch.edgeIndex();
    IntFunction<String> ours =
        e ->
            batch.edges().column("e_id").getLong(e)
                + ": "
                + nodes[(int) ends.getLong(0, e)]
                + " to "
                + nodes[(int) ends.getLong(1, e)];
    IntFunction<String> theirs =
        e ->
            pyg.get("e_id").get(e)
                + ": "
                + pygNodes[pyg.at("/edge_index/0/" + e).asInt()]
                + " to "
                + pygNodes[pyg.at("/edge_index/1/" + e).asInt()];
    assertThat(byHop(batch.numSampledEdges(), ours))
        .isEqualTo(byHop(batch.numSampledEdges(), theirs));
  }

  private static List<List<String>> byHop(int[] counts, IntFunction<String> describe) {
    List<List<String>> hops = new ArrayList<>();
    int first = 0;
    for (int count : counts) {
      hops.add(IntStream.range(first, first + count).mapToObj(describe).sorted().toList());
      first += count;
    }
    return hops;
  }

  private static int[] ints(JsonNode array) {
    return IntStream.range(0, array.size()).map(i -> array.get(i).asInt()).toArray();
  }
}
