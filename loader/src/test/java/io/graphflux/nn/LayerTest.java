package io.graphflux.nn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Parameter;
import ai.djl.training.ParameterStore;
import io.graphflux.TestDevice;
import io.graphflux.device.DeviceEdges;
import io.graphflux.nn.Plain.Edges;
import io.graphflux.nn.Plain.Matrix;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("device")
class LayerTest {
  private final NDManager manager = TestDevice.newManager();
  private final Random random = new Random(7);

  @BeforeEach
  void seedTheWeights() {
    manager.getEngine().setRandomSeed(7);
  }

  @AfterEach
  void closeManager() {
    manager.close();
  }

  @ParameterizedTest
  @EnumSource
  void aLayerAndAllItsGradientsAgreeWithPlainJava(LayerKind kind) {
    int[] none = {};
    for (Edges edges :
        List.of(
            Edges.random(random, 8, 8, 30, true),
            Edges.random(random, 4, 9, 20, false),
            Edges.random(random, 9, 4, 6, false),
            new Edges(none, none, 3, 3, true),
            new Edges(none, none, 0, 3, false),
            new Edges(none, none, 3, 0, false))) {
      for (DataType ids : List.of(DataType.INT32, DataType.INT64)) {
        Matrix plainSources = Matrix.random(random, edges.sourceCount(), 3);
        Matrix plainDestinations =
            edges.oneType() ? plainSources : Matrix.random(random, edges.destinationCount(), 2);
        NDArray sources = plainSources.on(manager, DataType.FLOAT32);
        NDArray destinations =
            edges.oneType() ? sources : plainDestinations.on(manager, DataType.FLOAT32);
        GraphLayer layer = kind.create(manager, 3, plainDestinations.width(), 4, edges.oneType());
        List<double[]> weights = Plain.weights(layer);
        Supplier<NDArray> actual =
            () -> layer.forward(sources, destinations, edges.on(manager, ids));
        Supplier<Matrix> expected =
            () -> Plain.layer(kind, weights.iterator(), plainSources, plainDestinations, edges);

        Plain.assertEqual(actual.get(), expected.get());
        Plain.assertGradients(
            () -> actual.get().square().sum(),
            Stream.concat(
                    Stream.of(sources, destinations),
                    layer.getParameters().values().stream().map(Parameter::getArray))
                .toList(),
            () -> expected.get().squares(),
            Stream.concat(
                    Stream.of(plainSources.values(), plainDestinations.values()), weights.stream())
                .toList());
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aSageLayerTakesAnyAggregation(Aggregation how) {
    Edges edges = Edges.random(random, 7, 7, 20, true);
    Matrix x = Matrix.random(random, 7, 3);
    SageLayer layer = new SageLayer(manager, 3, 3, 2, how);
    Plain.assertEqual(
        layer.forward(x.on(manager, DataType.FLOAT32), edges.on(manager, DataType.INT32)),
        Plain.sage(how, Plain.weights(layer).iterator(), x, x, edges));
  }

  /**
   * PyG's GCNConv, with a weight of 1 and no bias, gives these for two loops at node 1 and a
   * parallel edge.
   */
  @Test
  void aGcnLayerCountsEachNodesLoopOnceAsPygDoes() {
    GcnLayer layer = new GcnLayer(manager, 1, 1);
    float weight = layer.getParameters().valueAt(0).getArray().toFloatArray()[0];
    Edges edges = new Edges(new int[] {0, 0, 1, 1, 1, 2}, new int[] {1, 1, 1, 1, 2, 1}, 3, 3, true);
    NDArray result =
        layer.forward(
            manager.create(new float[] {1, 2, 4}, new Shape(3, 1)),
            edges.on(manager, DataType.INT32));
    Plain.assertNear(Plain.read(result.div(weight)), new double[] {1, 2.914214, 2.707107}, 1e-5);
  }

  @ParameterizedTest
  @EnumSource
  void asADjlBlockALayerTakesAnEdgeIndexAndChecksItsRange(LayerKind kind) {
    Edges edges = Edges.random(random, 6, 6, 15, true);
    Matrix plain = Matrix.random(random, 6, 3);
    NDArray x = plain.on(manager, DataType.FLOAT32);
    GraphLayer layer = kind.create(manager, 3, 3, 2, true);
    ParameterStore store = new ParameterStore(manager, false);
    NDList inputs = new NDList(x, edges.edgeIndex(manager, DataType.INT64));

    Plain.assertEqual(
        layer.forward(store, inputs, false).singletonOrThrow(),
        Plain.layer(kind, Plain.weights(layer).iterator(), plain, plain, edges));
    assertThat(layer.getOutputShapes(inputs.getShapes())).containsExactly(new Shape(6, 2));
    for (NDList bad :
        List.of(
            new NDList(x),
            new NDList(manager.create(1f), inputs.get(1)),
            new NDList(x, x),
            new NDList(x, inputs.get(1).toType(DataType.FLOAT32, true)),
            new NDList(x, manager.create(new int[][] {{0}, {6}})),
            new NDList(x, manager.create(new int[][] {{-1}, {0}})))) {
      assertThatThrownBy(() -> layer.forward(store, bad, false))
          .as("%s", bad)
          .isInstanceOf(IllegalArgumentException.class);
    }
  }

  @ParameterizedTest
  @EnumSource
  void statesOfAnotherShapeOrTypeAreRefusedAndNeverBroadcast(LayerKind kind) {
    DeviceEdges edges = Edges.random(random, 4, 4, 9, true).on(manager, DataType.INT32);
    GraphLayer layer = kind.create(manager, 4, 4, 2, true);
    NDArray good = manager.ones(new Shape(4, 4));
    for (NDArray bad :
        List.of(
            manager.create(1f),
            manager.ones(new Shape(4)),
            manager.ones(new Shape(4, 1)),
            manager.ones(new Shape(4, 5)),
            manager.ones(new Shape(3, 4)),
            manager.ones(new Shape(4, 4, 4)),
            manager.ones(new Shape(4, 4), DataType.FLOAT64),
            manager.ones(new Shape(4, 4), DataType.INT32))) {
      for (List<NDArray> ends :
          List.of(List.of(bad, bad), List.of(bad, good), List.of(good, bad))) {
        assertThatThrownBy(() -> layer.forward(ends.get(0), ends.get(1), edges))
            .as("%s %s", bad.getDataType(), bad.getShape())
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageContaining(bad.getShape().toString())
            .hasMessageNotContaining("\n");
      }
    }
    assertThatThrownBy(() -> kind.create(manager, 0, 0, 2, true))
        .hasMessageContaining("width is at least 1");
    assertThatThrownBy(() -> kind.create(manager, 2, 2, -1, true))
        .hasMessageContaining("width is at least 1");
  }

  @Test
  void anEmbeddingGivesRowsForIdsOfAnyShapeAndSumsTheGradientsOfRepeats() {
    NodeEmbedding embedding = new NodeEmbedding(manager, 4, 2);
    double[] table = Plain.weights(embedding).get(0);
    NDArray ids = manager.create(new int[][] {{3, 0}, {3, 1}});
    Supplier<Matrix> expected =
        () ->
            new Matrix(
                IntStream.of(6, 7, 0, 1, 6, 7, 2, 3).mapToDouble(at -> table[at]).toArray(), 2);

    assertThat(embedding.forward(ids).getShape())
        .isEqualTo(embedding.getOutputShapes(new Shape[] {ids.getShape()})[0]);
    Plain.assertEqual(
        embedding.forward(ids.flatten().toType(DataType.INT64, false)), expected.get());
    Plain.assertGradients(
        () -> embedding.forward(ids).square().sum(),
            List.of(embedding.getParameters().valueAt(0).getArray()),
        () -> expected.get().squares(), List.of(table));
    Plain.assertEqual(
        embedding.forward(manager.zeros(new Shape(0), DataType.INT32)), Matrix.zeros(0, 2));
    assertThatThrownBy(() -> embedding.forward(manager.ones(new Shape(2))))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("float32");
    assertThatThrownBy(() -> new NodeEmbedding(manager, 1 << 30, 2)).hasMessageContaining("2^31");
  }
}
