package io.graphflux.nn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.djl.MalformedModelException;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import io.graphflux.TestDevice;
import io.graphflux.device.DeviceEdges;
import io.graphflux.nn.Plain.Matrix;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("device")
class AdamTest {
  private final NDManager manager = TestDevice.newManager();
  private final Matrix plainX = Matrix.random(new Random(3), 5, 3);
  private final NDArray x = plainX.on(manager, DataType.FLOAT32);

  @BeforeEach
  void seedTheWeights() {
    manager.getEngine().setRandomSeed(3);
  }

  @AfterEach
  void closeManager() {
    manager.close();
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.3})
  void thirtyStepsFollowAPlainAdam(double decay) {
    Dense map = new Dense(manager, 3, 2);
    // A block that is named twice still takes one step.
    Adam adam = new Adam(0.02, decay, map, map);
    List<double[]> weights = Plain.weights(map);
    double[][] mean = {new double[6], new double[2]};
    double[][] square = {new double[6], new double[2]};
    for (int step = 1; step <= 30; step++) {
      Matrix out = Plain.dense(weights.iterator(), plainX, true);
      assertThat((double) adam.step(() -> map.forward(x).square().sum()))
          .isCloseTo(out.squares(), org.assertj.core.data.Offset.offset(1e-4));
      double[][] gradient = {new double[6], new double[2]};
      for (int at = 0; at < out.values().length; at++) {
        gradient[1][at % 2] += 2 * out.values()[at];
        for (int i = 0; i < 3; i++) {
          gradient[0][at % 2 * 3 + i] += 2 * out.values()[at] * plainX.values()[at / 2 * 3 + i];
        }
      }
      for (int p = 0; p < 2; p++) {
        double[] weight = weights.get(p);
        for (int i = 0; i < weight.length; i++) {
          double slope = gradient[p][i] + decay * weight[i];
          mean[p][i] = 0.9 * mean[p][i] + 0.1 * slope;
          square[p][i] = 0.999 * square[p][i] + 0.001 * slope * slope;
          weight[i] -=
              0.02
                  * mean[p][i]
                  / (1 - Math.pow(0.9, step))
                  / (Math.sqrt(square[p][i] / (1 - Math.pow(0.999, step))) + 1e-8);
        }
        Plain.assertNear(Plain.weights(map).get(p), weight, 1e-5);
      }
    }
  }

  @Test
  void aLossThatFailsOrIsNotFiniteChangesNoWeightAndCountsAsNoStep() {
    Dense map = new Dense(manager, 3, 1);
    double before = Plain.weights(map).get(1)[0];
    Adam adam = new Adam(0.1, 0, map);

    assertThat(adam.step(() -> map.forward(x).sum().mul(Float.NaN))).isNaN();
    assertThatThrownBy(() -> adam.step(() -> map.forward(x)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("(5, 1)");
    assertThatThrownBy(() -> adam.step(() -> map.forward(x.transpose())))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("rows of 3");
    adam.step(() -> map.forward(x).sum());
    // Adam's first step moves each weight by the learning rate.
    Plain.assertNear(Plain.weights(map).get(1), new double[] {before - 0.1}, 1e-6);
  }

  @Test
  void frozenAndUnusedBlocksKeepTheirWeights() {
    Dense frozen = new Dense(manager, 3, 3);
    Dense unused = new Dense(manager, 3, 3);
    Dense learnt = new Dense(manager, 3, 1);
    frozen.freezeParameters(true);
    Supplier<List<double[]>> others =
        () -> List.of(Plain.weights(frozen).get(0), Plain.weights(unused).get(0));
    List<double[]> before = others.get();
    Adam adam = new Adam(0.01, 0, frozen, unused, learnt);
    Supplier<NDArray> loss = () -> learnt.forward(frozen.forward(x)).sum();

    assertThat(adam.step(loss)).isGreaterThan(adam.step(loss));
    assertThat(others.get()).containsExactlyElementsOf(before);
  }

  @Test
  void weightsThatDjlSavedAndLoadedGoOnLearning() throws IOException, MalformedModelException {
    GinLayer saved = new GinLayer(manager, 3, 2);
    GinLayer loaded = new GinLayer(manager, 3, 2);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    saved.saveParameters(new DataOutputStream(bytes));
    loaded.loadParameters(
        manager, new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
    DeviceEdges edges = DeviceEdges.of(manager.create(new int[][] {{0, 1}, {2, 2}}), 5);

    for (GinLayer layer : List.of(saved, loaded)) {
      new Adam(0.1, 0, layer).step(() -> layer.forward(x, edges).square().sum());
    }
    assertThat(Plain.weights(loaded)).containsExactlyElementsOf(Plain.weights(saved));
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "-1, 0", "NaN, 0", "Infinity, 0", "0.1, -1", "0.1, NaN"})
  void badSettingsAreRefused(double learningRate, double decay) {
    assertThatThrownBy(() -> new Adam(learningRate, decay))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("learning rate");
  }
}
