package io.graphflux.nn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDArrays;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Parameter;
import ai.djl.training.ParameterStore;
import io.graphflux.TestDevice;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.Transform;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.nn.Plain.Edges;
import io.graphflux.nn.Plain.Matrix;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Subgraph;
import io.graphflux.stream.Loader;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("device")
class GnnTest {
  /** No relation ends at {@code tag}, and {@code ghost} has no nodes. */
  private static final Map<String, Integer> COUNTS =
      new TreeMap<>(Map.of("user", 14, "item", 9, "tag", 5, "ghost", 0));

  private static final Map<String, Integer> WIDTHS =
      Map.of("user", 3, "item", 2, "tag", 1, "ghost", 2);
  private static final Map<String, Integer> EDGES =
      new TreeMap<>(
          Map.of(
              "user:follows:user",
              30,
              "item:sold:user",
              25,
              "user:buys:item",
              25,
              "tag:marks:item",
              9,
              "item:like:item",
              0,
              "ghost:haunts:user",
              0,
              "user:sees:ghost",
              0));
  private static final List<Relation> RELATIONS =
      EDGES.keySet().stream().map(Relation::parse).toList();
  private static final Plan USERS =
      Plan.nodeIds(3, 0, 7, 3, 5).nodeType("user").batchSize(5).noShuffle();

  private final NDManager manager = TestDevice.newManager();
  private final Random random = new Random(11);
  private final Graph graph = typed();

  @BeforeEach
  void seedTheWeights() {
    manager.getEngine().setRandomSeed(11);
  }

  @AfterEach
  void close() {
    manager.close();
    graph.close();
  }

  private Graph typed() {
    GraphBuilder builder = Graph.builder();
    COUNTS.forEach(
        (type, count) ->
            builder
                .nodes(type, count)
                .nodeColumn(
                    type,
                    "x",
                    Column.of(
                        Matrix.random(random, count, WIDTHS.get(type)).values(),
                        WIDTHS.get(type))));
    for (Relation relation : RELATIONS) {
      int count = EDGES.get(relation.toString());
      if (count == 0) {
        builder.edges(relation, new int[0], new int[0]);
      } else {
        Edges edges =
            Edges.random(
                random,
                COUNTS.get(relation.source()),
                COUNTS.get(relation.destination()),
                count,
                false);
        builder.edges(relation, edges.sources(), edges.destinations());
      }
    }
    return builder.build();
  }

  private static Map<String, Matrix> plainFeatures(DeviceBatch batch) {
    return COUNTS.keySet().stream()
        .collect(
            Collectors.toMap(
                type -> type,
                type -> new Matrix(Plain.read(batch.nodes(type, "x")), WIDTHS.get(type))));
  }

  private static Map<String, NDArray> features(DeviceBatch batch) {
    return COUNTS.keySet().stream()
        .collect(
            Collectors.toMap(
                type -> type, type -> batch.nodes(type, "x").toType(DataType.FLOAT32, false)));
  }

  private static Map<Relation, Edges> edges(DeviceBatch batch) {
    return RELATIONS.stream()
        .collect(
            Collectors.toMap(relation -> relation, relation -> Edges.of(batch.batch(), relation)));
  }

  private void forEach(Plan plan, Transform transform, Consumer<DeviceBatch> check) {
    try (Loader loader = Loader.of(graph, plan)) {
      assertThat(loader.batchCount()).isPositive();
      DeviceLoader.of(loader, manager, transform).forEach(0, check);
    }
  }

  @ParameterizedTest
  @EnumSource
  void layersByRelationAreSummedByDestinationType(LayerKind kind) {
    PerRelation layer =
        new PerRelation(
            RELATIONS.stream()
                .collect(
                    Collectors.toMap(
                        relation -> relation,
                        relation ->
                            kind.create(
                                manager,
                                WIDTHS.get(relation.source()),
                                WIDTHS.get(relation.destination()),
                                4,
                                relation.source().equals(relation.destination())))));
    forEach(
        USERS.fanout(3, 3),
        Transform.of(batch -> batch),
        batch -> {
          Map<String, Matrix> expected =
              Plain.perRelation(
                  kind, Plain.weights(layer).iterator(), plainFeatures(batch), edges(batch));
          Map<String, NDArray> actual = layer.forward(features(batch), batch);
          NDList asBlock =
              layer.forward(new ParameterStore(manager, false), batch.toInputs(), false);
          assertThat(actual.keySet()).containsExactly("ghost", "item", "user");
          actual.forEach((type, state) -> Plain.assertEqual(state, expected.get(type)));
          Plain.assertEqual(asBlock.get(2), expected.get("user"));
          assertThat(layer.getOutputShapes(new Shape[0])).hasSize(3).containsOnly(new Shape(-1, 4));
        });
  }

  @ParameterizedTest
  @EnumSource
  void trimmedLayersGiveTheSeedsWhatWholeLayersWould(LayerKind kind) {
    for (int layers = 1; layers <= 3; layers++) {
      Gnn model =
          Gnn.of(
              manager, kind, 0.5f, WIDTHS, RELATIONS, Arrays.copyOf(new int[] {4, 3, 2}, layers));
      List<double[]> weights = Plain.weights(model);
      for (Plan plan :
          List.of(
              USERS.fanout(),
              USERS.fanout(2),
              USERS.fanout(-1, -1),
              USERS.fanout(3, 0, 2),
              USERS.fanout(2, 2, 2).disjoint(true))) {
        for (Transform transform : List.of(Transform.of(batch -> batch), Transform.widenIds())) {
          forEach(
              plan,
              transform,
              batch -> {
                Map<String, Matrix> whole =
                    Plain.gnn(
                        kind,
                        model.layerCount(),
                        weights.iterator(),
                        plainFeatures(batch),
                        edges(batch));
                Map<String, NDArray> trimmed = model.forward(features(batch), batch, false);
                assertThat(trimmed.keySet()).isEqualTo(whole.keySet());
                trimmed.forEach(
                    (type, state) ->
                        Plain.assertEqual(
                            state, whole.get(type).head(batch.batch().numSampledNodes(type)[0])));
              });
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aBatchThatDoesNotLieInLayersGetsAnOutputForEveryNode(LayerKind kind) {
    Gnn model = Gnn.of(manager, kind, 0, WIDTHS, RELATIONS, 4, 2);
    Consumer<DeviceBatch> check =
        batch -> {
          NDList actual =
              model.forward(new ParameterStore(manager, false), batch.toInputs(), false);
          List<Matrix> expected =
              List.copyOf(
                  Plain.gnn(
                          kind,
                          2,
                          Plain.weights(model).iterator(),
                          plainFeatures(batch),
                          edges(batch))
                      .values());
          assertThat(actual).hasSameSizeAs(expected);
          IntStream.range(0, actual.size())
              .forEach(type -> Plain.assertEqual(actual.get(type), expected.get(type)));
        };
    forEach(USERS.fanout(2, 2).subgraph(Subgraph.INDUCED), Transform.of(batch -> batch), check);
    forEach(USERS.fanout(2, 2), Transform.sortBySource(), check);
  }

  @ParameterizedTest
  @EnumSource
  void gradientsThroughTrimmedLayersMatchFiniteDifferencesOfWholeOnes(LayerKind kind) {
    Gnn model = Gnn.of(manager, kind, 0, WIDTHS, RELATIONS, 3, 2);
    List<double[]> weights = Plain.weights(model);
    forEach(
        USERS.fanout(-1, -1),
        Transform.of(batch -> batch),
        batch -> {
          Map<String, Matrix> x = plainFeatures(batch);
          Map<Relation, Edges> edges = edges(batch);
          Plain.assertGradients(
              () -> model.forward(features(batch), batch, true).get("user").square().sum(),
              model.getParameters().values().stream().map(Parameter::getArray).toList(),
              () -> Plain.gnn(kind, 2, weights.iterator(), x, edges).get("user").head(5).squares(),
              weights);
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"SAGE", "GIN"})
  void inferenceLayerByLayerEqualsTheWholeModelOnTheWholeGraph(LayerKind kind) {
    int nodes = 30;
    Edges edges = Edges.random(random, nodes, nodes, 90, true);
    Matrix x = Matrix.random(random, nodes, 3);
    Gnn model = Gnn.of(manager, kind, 0.5f, 3, 4, 4, 2);
    NDArray state = x.on(manager, DataType.FLOAT32);
    try (Graph whole =
            Graph.builder().nodes(nodes).edges(edges.sources(), edges.destinations()).build();
        Loader loader = Loader.of(whole, Plan.nodes("all").fanout(-1).batchSize(7).noShuffle())) {
      for (int layer : new int[] {0, 1, 2}) {
        NDList parts = new NDList();
        DeviceLoader.of(loader, manager, Transform.gather("node", "h", state))
            .forEach(
                0,
                batch -> {
                  NDArray part =
                      model
                          .forwardLayer(layer, Map.of("node", batch.nodes("h")), batch)
                          .get("node")
                          .duplicate();
                  part.attach(manager);
                  parts.add(part);
                });
        state = NDArrays.concat(parts);
      }
    }
    Plain.assertEqual(
        state,
        Plain.gnn(
                kind,
                3,
                Plain.weights(model).iterator(),
                Map.of("node", x),
                Map.of(Relation.DEFAULT, edges))
            .get("node"));
  }

  @Test
  void dropoutChangesOutputsOnlyInTraining() {
    Gnn model = Gnn.of(manager, LayerKind.SAGE, 0.5f, WIDTHS, RELATIONS, 32, 2);
    forEach(
        USERS.fanout(2, 2),
        Transform.of(batch -> batch),
        batch -> {
          Function<Boolean, float[]> run =
              training ->
                  model.forward(features(batch), batch, training).get("user").toFloatArray();
          assertThat(run.apply(true)).isNotEqualTo(run.apply(true));
          assertThat(run.apply(false)).isEqualTo(run.apply(false));
        });
  }

  @Test
  void aModelThatDoesNotFitItsBatchSaysWhatIsMissing() {
    assertThatThrownBy(() -> Gnn.of(manager, LayerKind.GIN, 0, 3))
        .hasMessageContaining("needs a layer");
    assertThatThrownBy(() -> Gnn.of(manager, LayerKind.GIN, 1, 3, 2))
        .hasMessageContaining("dropout");
    assertThatThrownBy(() -> Gnn.of(manager, LayerKind.GIN, 0, Map.of("user", 3), RELATIONS, 2))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("ghost");
    Gnn model = Gnn.of(manager, LayerKind.SAGE, 0, WIDTHS, RELATIONS, 2);
    Gnn homogeneous = Gnn.of(manager, LayerKind.SAGE, 0, 3, 2);
    forEach(
        USERS.fanout(2),
        Transform.of(batch -> batch),
        batch -> {
          Map<String, NDArray> x = features(batch);
          assertThatThrownBy(() -> homogeneous.forward(x.get("user"), batch, false))
              .isInstanceOf(IllegalArgumentException.class)
              .hasMessageContaining("node:edge:node");
          assertThatThrownBy(
                  () ->
                      model.forward(
                          new ParameterStore(manager, false), new NDList(x.get("user")), false))
              .isInstanceOf(IllegalArgumentException.class)
              .hasMessageContaining("toInputs");
          x.remove("item");
          assertThatThrownBy(() -> model.forward(x, batch, false))
              .isInstanceOf(IllegalArgumentException.class)
              .hasMessageContaining("item");
        });
  }
}
