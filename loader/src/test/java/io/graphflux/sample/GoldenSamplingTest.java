package io.graphflux.sample;

import static io.graphflux.sample.BatchView.sorted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.djl.ndarray.NDManager;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.graphflux.Fixtures;
import io.graphflux.TestDevice;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceIndex;
import io.graphflux.device.Transform;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.sample.BatchView.Arc;
import io.graphflux.sample.BatchView.Node;
import io.graphflux.stream.Loader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Compares with what PyG's loaders gave; the order within a hop is each loader's own. Every case
 * also goes before the oracle, which alone judges the edges that PyG gets wrong.
 */
class GoldenSamplingTest {
  private static final int INDUCED_AND_DISJOINT = 45;
  private static final int NO_SEED_TIME = 94;
  private static final Path FILE =
      Path.of(System.getProperty("graphflux.checkout", ".."), "../shared/golden/sampling.json");
  private static JsonNode golden;

  @BeforeEach
  void readTheRecording() throws IOException {
    assumeTrue(Files.exists(FILE), "PyG's reference outputs are not at " + FILE);
    if (golden == null) {
      golden = new ObjectMapper().readTree(FILE.toFile());
      assertThat(golden.get("cases")).hasSize(95);
      assertThat(golden.get("collation")).hasSize(7);
    }
  }

  static IntStream recordedCases() {
    return IntStream.range(0, NO_SEED_TIME).filter(id -> id != INDUCED_AND_DISJOINT);
  }

  @ParameterizedTest
  @MethodSource("recordedCases")
  void batchesAgreeWithPygAndTheOracle(int id) {
    JsonNode recorded = golden.get("cases").get(id);
    List<Batch> batches = Referee.check(graphOf(id), plan(id));

    assertThat(batches).hasSize(recorded.get("batches").size());
    for (int i = 0; i < batches.size(); i++) {
      compare(batches.get(i), recorded.get("batches").get(i), recorded.get("pyg_false").toString());
    }
  }

  @Tag("device")
  @ParameterizedTest
  @ValueSource(ints = {52, 53, 54, 55, 56, 57})
  void trimmingAgreesWithPyg(int id) {
    JsonNode layers = golden.get("cases").get(id).at("/batches/0/trim_to_layer");
    assertThat(layers).hasSize(3);
    try (NDManager manager = TestDevice.newManager()) {
      DeviceBatch whole = DeviceBatch.of(Fixtures.batches(graphOf(id), plan(id)).get(0), manager);
      for (JsonNode pyg : layers) {
        DeviceBatch ours = Transform.trimToLayer(pyg.get("layer").asInt()).apply(whole);
        Function<String, long[]> nodeIds =
            type -> DeviceIndex.of(ours.nodes(type, "n_id")).toArray();
        Function<String, long[]> dueIds = type -> longs(pyg.get("n_id"), type);
        ours.nodeTypes()
            .forEach(
                type ->
                    assertThat(nodeIds.apply(type)).containsExactlyInAnyOrder(dueIds.apply(type)));
        for (Relation relation : ours.relations()) {
          long[] ends = DeviceIndex.of(ours.edgeIndex(relation).flatten()).toArray();
          long[] ids = DeviceIndex.of(ours.edges(relation, "e_id")).toArray();
          assertThat(byNodeId(relation, nodeIds, ends, ids))
              .isEqualTo(
                  byNodeId(
                      relation,
                      dueIds,
                      longs(pyg.get("edge_index"), relation),
                      longs(pyg.get("e_id"), relation)));
        }
      }
    }
  }

  private static List<String> byNodeId(
      Relation relation, Function<String, long[]> nodeIds, long[] ends, long[] ids) {
    long[] sources = nodeIds.apply(relation.source());
    long[] destinations = nodeIds.apply(relation.destination());
    return sorted(
        IntStream.range(0, ends.length / 2)
            .mapToObj(
                e ->
                    List.of(
                        ids[e], sources[(int) ends[e]], destinations[(int) ends[ids.length + e]])));
  }

  /** A field of a trimmed batch, which in a typed one has an entry for each type or relation. */
  private static long[] longs(JsonNode field, Object owner) {
    JsonNode json = field.isObject() ? field.get(owner.toString().replace(":", "__")) : field;
    return Arrays.stream(ints(json)).asLongStream().toArray();
  }

  @Test
  void aDisjointBatchCanBeInducedThoughPygRefuses() {
    Batch batch = Referee.check(graphOf(INDUCED_AND_DISJOINT), plan(INDUCED_AND_DISJOINT)).get(0);
    assertThat(batch.edges().column("e_id").toIntArray()).containsExactlyInAnyOrder(0, 1, 2, 5, 12);
  }

  @Test
  void seedsWithNoTimeAreRefused() {
    assertThatThrownBy(() -> Loader.of(graphOf(NO_SEED_TIME), plan(NO_SEED_TIME)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("time", "asOf");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6})
  void collationAgreesWithPyg(int id) {
    JsonNode recorded = golden.get("collation").get(id);
    JsonNode pyg = recorded.get("output");
    List<Graph> graphs = new ArrayList<>();
    recorded.get("graphs").forEach(json -> graphs.add(graph(json)));
    GraphList list = GraphList.of(graphs);
    if (pyg.has("y")) {
      list =
          list.withColumn(
              "y",
              Column.of(
                  recorded.get("graphs").findValues("y").stream()
                      .mapToInt(y -> y.get(0).asInt())
                      .toArray()));
    }
    Batch batch = Fixtures.batches(list.union(), Plan.graphs("all")).get(0);

    nodeStores(pyg)
        .forEach(
            (type, store) -> {
              assertThat(batch.nodes(type).column("x").toIntArray())
                  .isEqualTo(ints(store.get("x")));
              assertThat(batch.nodes(type).column("batch").toIntArray())
                  .isEqualTo(ints(store.get("batch")));
              assertThat(batch.ptr(type).toIntArray()).isEqualTo(ints(store.get("ptr")));
            });
    edgeStores(pyg)
        .forEach(
            (relation, store) ->
                assertThat(
                        labelled(
                            batch.edgeIndex(relation).toIntArray(),
                            batch.edges(relation).column("edge_attr").toIntArray()))
                    .isEqualTo(
                        labelled(ints(store.get("edge_index")), ints(store.get("edge_attr")))));
    if (pyg.has("y")) {
      assertThat(batch.seeds().column("y").toIntArray()).isEqualTo(ints(pyg.get("y")));
    }
  }

  private static List<String> labelled(int[] ends, int[] labels) {
    assertThat(ends).hasSize(2 * labels.length);
    return sorted(
        IntStream.range(0, labels.length)
            .mapToObj(e -> List.of(ends[e], ends[labels.length + e], labels[e])));
  }

  private static Graph graphOf(int id) {
    return graph(golden.get("graphs").get(golden.get("cases").get(id).get("graph").asText()));
  }

  private static Graph graph(JsonNode json) {
    GraphBuilder builder = Graph.builder();
    nodeStores(json)
        .forEach(
            (type, store) -> {
              builder.nodes(type, store.get("num_nodes").asInt());
              Stream.of("time", "node_time")
                  .filter(store::has)
                  .forEach(
                      name -> builder.nodeColumn(type, name, Column.of(ints(store.get(name)))));
              if (store.has("x")) {
                builder.nodeColumn(type, "x", Column.of(ints(store.get("x")), 2));
              }
            });
    edgeStores(json)
        .forEach(
            (relation, store) -> {
              builder.edges(
                  relation, ints(store.at("/edge_index/0")), ints(store.at("/edge_index/1")));
              Stream.of("time", "edge_time", "edge_attr")
                  .filter(store::has)
                  .forEach(
                      name -> builder.edgeColumn(relation, name, Column.of(ints(store.get(name)))));
            });
    return builder.build();
  }

  private static Plan plan(int id) {
    JsonNode settings = golden.get("cases").get(id).get("settings");
    Plan plan =
        seeds(settings)
            .subgraph(
                Subgraph.valueOf(
                    settings.path("subgraph_type").asText("directional").toUpperCase(Locale.ROOT)))
            .disjoint(settings.path("disjoint").asBoolean())
            .batchSize(settings.get("batch_size").asInt())
            .dropLast(settings.path("drop_last").asBoolean())
            .noShuffle();
    if (settings.has("time_attr")) {
      plan =
          plan.time(settings.get("time_attr").asText())
              .inclusive(true)
              .mostRecent(settings.path("temporal_strategy").asText().equals("last"));
    }
    JsonNode fanout = settings.get("num_neighbors");
    for (Map.Entry<String, JsonNode> each : fanout.properties()) {
      plan = plan.fanout(relation(each.getKey()), ints(each.getValue()));
    }
    return fanout.isArray() ? plan.fanout(ints(fanout)) : plan;
  }

  private static Plan seeds(JsonNode settings) {
    Map<String, Column> table = new HashMap<>();
    Map.of(
            "/input_nodes",
            "key",
            "/input_time",
            "time",
            "/edge_label_index/0",
            "src",
            "/edge_label_index/1",
            "dst",
            "/edge_label_time",
            "time",
            "/edge_label",
            "edge_label")
        .forEach(
            (path, name) -> {
              if (settings.at(path).isArray()) {
                table.put(name, Column.of(ints(settings.at(path))));
              }
            });
    if (table.containsKey("src")) {
      return Plan.links(relation(settings.path("input_type").asText("node__edge__node")))
          .seedTable(Frame.of(table.get("src").length(), table))
          .keepSupervision(true);
    }
    Plan plan = table.isEmpty() ? Plan.nodes("all") : Plan.nodeIds(table.get("key").toIntArray());
    return (table.containsKey("time")
            ? plan.seedTable(Frame.of(table.get("key").length(), table))
            : plan)
        .nodeType(settings.path("input_type").asText(Graph.DEFAULT_TYPE));
  }

  private static void compare(Batch batch, JsonNode pyg, String faults) {
    BatchView ours = BatchView.of(batch);
    BatchView theirs = new BatchView(new HashMap<>(), new HashMap<>());
    boolean hops = !pyg.findValues("num_sampled_nodes").isEmpty();
    Function<Node, Node> node =
        each -> hops ? each : new Node(each.tree(), each.id(), each.copy(), -1);
    Function<Arc, Arc> arc =
        each ->
            new Arc(
                faults.contains("e_id") ? 0 : each.id(),
                node.apply(each.from()),
                node.apply(each.to()),
                hops ? each.hop() : -1);

    nodeStores(pyg)
        .forEach(
            (type, store) -> {
              int[] ids = ints(store.get("n_id"));
              List<Node> due =
                  BatchView.nodes(
                      ids,
                      store.has("batch") ? ints(store.get("batch")) : new int[ids.length],
                      ints(store.path("num_sampled_nodes")));
              theirs.nodes().put(type, due);
              List<Node> nodes = ours.nodes().get(type).stream().map(node).toList();
              assertThat(nodes.subList(0, batch.batchSize(type)))
                  .isEqualTo(due.subList(0, batch.batchSize(type)));
              assertThat(sorted(nodes.stream())).as(type).isEqualTo(sorted(due.stream()));
              compareField(store, "batch_size", () -> new int[] {batch.batchSize(type)});
              compareField(store, "num_sampled_nodes", () -> batch.numSampledNodes(type));
              compareSeeds(batch, store);
            });
    edgeStores(pyg)
        .forEach(
            (relation, store) -> {
              compareField(store, "num_sampled_edges", () -> batch.numSampledEdges(relation));
              compareSeeds(batch, store);
              if (!faults.contains("edge_not_in_graph")) {
                theirs.addEdges(
                    relation,
                    ints(store.get("e_id")),
                    ints(store.get("edge_index")),
                    ints(store.path("num_sampled_edges")));
                assertThat(sorted(ours.edges().get(relation).stream().map(arc)))
                    .as("%s", relation)
                    .isEqualTo(sorted(theirs.edges().get(relation).stream().map(arc)));
              }
            });
  }

  private static void compareSeeds(Batch batch, JsonNode store) {
    compareField(store, "input_id", () -> batch.seeds().column("input_id").toIntArray());
    compareField(store, "seed_time", () -> batch.seeds().column("seed_time").toIntArray());
    compareField(store, "edge_label_time", () -> batch.seeds().column("seed_time").toIntArray());
    compareField(store, "edge_label_index", () -> batch.edgeLabelIndex().toIntArray());
    compareField(store, "edge_label", () -> batch.edgeLabel().toIntArray());
  }

  private static void compareField(JsonNode store, String field, Supplier<int[]> ours) {
    if (store.has(field)) {
      assertThat(ours.get()).as(field).isEqualTo(ints(store.get(field)));
    }
  }

  private static Map<String, JsonNode> nodeStores(JsonNode json) {
    Map<String, JsonNode> stores = new LinkedHashMap<>();
    json.path("nodes").properties().forEach(each -> stores.put(each.getKey(), each.getValue()));
    return stores.isEmpty() ? Map.of(Graph.DEFAULT_TYPE, json) : stores;
  }

  private static Map<Relation, JsonNode> edgeStores(JsonNode json) {
    Map<Relation, JsonNode> stores = new LinkedHashMap<>();
    json.path("edges")
        .properties()
        .forEach(each -> stores.put(relation(each.getKey()), each.getValue()));
    return stores.isEmpty() ? Map.of(Relation.DEFAULT, json) : stores;
  }

  private static Relation relation(String pygName) {
    return Relation.parse(pygName.replace("__", ":"));
  }

  /** The numbers of a value or of nested arrays, in row-major order. */
  private static int[] ints(JsonNode json) {
    return json.isNumber()
        ? new int[] {json.asInt()}
        : IntStream.range(0, json.size()).flatMap(i -> Arrays.stream(ints(json.get(i)))).toArray();
  }
}
