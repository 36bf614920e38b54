package io.graphflux.nn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Parameter;
import io.graphflux.TestDevice;
import io.graphflux.device.DeviceEdges;
import io.graphflux.nn.Plain.Edges;
import io.graphflux.nn.Plain.Matrix;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("device")
class AttentionTest {
  private final NDManager manager = TestDevice.newManager();
  private final Random random = new Random(7);

  @AfterEach
  void closeManager() {
    manager.close();
  }

  @Test
  void theSoftmaxOverEdgesAndItsGradientAgreeWithPlainJava() {
    Edges edges = Edges.random(random, 5, 9, 30, false);
    for (DataType ids : List.of(DataType.INT32, DataType.INT64)) {
      Matrix plain = Matrix.random(random, 30, 3);
      NDArray scores = plain.on(manager, DataType.FLOAT32);
      Supplier<NDArray> actual = () -> Aggregation.softmax(scores, edges.on(manager, ids));

      Plain.assertEqual(actual.get(), Plain.softmax(plain, edges));
      Plain.assertGradients(
          () -> actual.get().square().sum(),
          List.of(scores),
          () -> Plain.softmax(plain, edges).squares(),
          List.of(plain.values()));
    }
  }

  @Test
  void hugeAndMaskedScoresGiveFiniteSharesAndGradients() {
    float masked = Float.NEGATIVE_INFINITY;
    DeviceEdges edges =
        new Edges(new int[7], new int[] {0, 1, 0, 1, 2, 2, 3}, 1, 4, false)
            .on(manager, DataType.INT32);
    NDArray scores = manager.create(new float[] {3e38f, -1e30f, 3e38f, -2e30f, masked, 5, masked});
    scores.setRequiresGradient(true);
    try (var gradients = manager.getEngine().newGradientCollector()) {
      NDArray shares = Aggregation.softmax(scores, edges);
      assertThat(shares.toFloatArray()).containsExactly(0.5f, 1, 0.5f, 0, 0, 1, 0);
      gradients.backward(shares.mul(manager.arange(7f)).sum());
    }
    Plain.assertNear(
        Plain.read(scores.getGradient()), new double[] {-0.5, 0, 0.5, 0, 0, 0, 0}, 1e-6);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLayerOfSeveralHeadsAndItsGradientsAgreeWithPlainJava(boolean oneType) {
    manager.getEngine().setRandomSeed(7);
    Edges edges = Edges.random(random, 8, oneType ? 8 : 5, 30, oneType);
    Matrix x = Matrix.random(random, 8, 4);
    Matrix own = oneType ? x : Matrix.random(random, 5, 2);
    GatLayer layer = oneType ? new GatLayer(manager, 4, 6, 3) : new GatLayer(manager, 4, 2, 6, 3);
    List<double[]> weights = Plain.weights(layer);
    Supplier<NDArray> actual =
        () ->
            layer.forward(
                x.on(manager, DataType.FLOAT32),
                own.on(manager, DataType.FLOAT32),
                edges.on(manager, DataType.INT32));
    Supplier<Matrix> expected = () -> Plain.gat(3, weights.iterator(), x, own, edges);

    Plain.assertEqual(actual.get(), expected.get());
    Plain.assertGradients(
        () -> actual.get().square().sum(),
        layer.getParameters().values().stream().map(Parameter::getArray).toList(),
        () -> expected.get().squares(),
        weights);
  }

  @Test
  void whatDoesNotFitIsRefused() {
    DeviceEdges edges = Edges.random(random, 4, 4, 9, false).on(manager, DataType.INT32);
    for (NDArray bad :
        List.of(
            manager.create(1f),
            manager.ones(new Shape(8, 2)),
            manager.ones(new Shape(9), DataType.INT32))) {
      assertThatThrownBy(() -> Aggregation.softmax(bad, edges)).hasMessageContaining("9 edges");
    }
    assertThatThrownBy(() -> new GatLayer(manager, 4, 7, 2)).hasMessageContaining("2 heads");
    assertThatThrownBy(
            () -> new GatLayer(manager, 2, 2, 1).forward(manager.ones(new Shape(4, 2)), edges))
        .hasMessageContaining("within one type");
  }
}
