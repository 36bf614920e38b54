package io.graphflux.nn.internal;

import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.training.GradientCollector;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.internal.Torch;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GraphSageTest {
  private final Torch torch = Torch.load();
  private final NDManager manager = torch.newManager();

  @AfterEach
  void closeEngine() {
    torch.close();
  }

  @Test
  void theMeanOfNoEdgesIsZeroAndGradientsFlowToTheSources() {
    NDArray x = manager.create(new float[] {1, 10, 3, 30, 5, 50}, new Shape(3, 2));
    x.setRequiresGradient(true);
    try (GradientCollector gradients = torch.engine().newGradientCollector()) {
      NDArray means =
          torch.meanByDestination(
              x, manager.create(new int[] {1, 2, 2}), manager.create(new int[] {0, 0, 2}), x);
      assertThat(means.toFloatArray()).containsExactly(4, 40, 0, 0, 5, 50);
      gradients.backward(means.sum());
    }
    assertThat(x.getGradient().toFloatArray()).containsExactly(0, 0, 0.5f, 0.5f, 1.5f, 1.5f);
  }

  @ParameterizedTest
  @CsvSource({"3, 2, 2", "-1, 0, 4", "0, 0, 0", "2, -1, 1"})
  void trimmedLayersGiveTheSeedsWhatWholeLayersWould(int first, int second, int third) {
    GraphSage model = new GraphSage(torch, manager, List.of(5, 4, 4, 3), 0.5f);
    try (Graph graph = RandomGraphs.communities(200, 4, 5, 2, 1);
        Loader loader = Loader.of(graph, Plan.nodeIds(7, 7, 3, 150).fanout(first, second, third));
        Batch batch = loader.epoch(0).blockFirst()) {
      DeviceBatch tensors = DeviceBatch.of(batch, manager);
      float[] expected = batch.nodes().column("x").toFloatArray();
      for (int layer = 0; layer < 3; layer++) {
        expected =
            wholeLayer(
                batch, expected, model.parameters().subList(3 * layer, 3 * layer + 3), layer < 2);
      }
      assertThat(model.forward(tensors.nodes("x"), tensors, false).toFloatArray())
          .containsExactly(Arrays.copyOf(expected, 4 * 3), Offset.offset(1e-5f));
    }
  }

  private static float[] wholeLayer(
      Batch batch, float[] x, List<NDArray> parameters, boolean relu) {
    float[] neighborWeight = parameters.get(0).toFloatArray();
    float[] bias = parameters.get(1).toFloatArray();
    float[] rootWeight = parameters.get(2).toFloatArray();
    int nodes = (int) batch.nodes().length();
    int inputs = x.length / nodes;
    Column edges = batch.edgeIndex();
    float[] result = new float[nodes * bias.length];
    for (int node = 0; node < nodes; node++) {
      int destination = node;
      int[] sources =
          IntStream.range(0, (int) batch.edges().length())
              .filter(e -> edges.getLong(1, e) == destination)
              .map(e -> (int) edges.getLong(0, e))
              .toArray();
      for (int out = 0; out < bias.length; out++) {
        float sum = bias[out];
        for (int in = 0; in < inputs; in++) {
          sum += rootWeight[out * inputs + in] * x[node * inputs + in];
          for (int source : sources) {
            sum += neighborWeight[out * inputs + in] * x[source * inputs + in] / sources.length;
          }
        }
        result[node * bias.length + out] = relu ? Math.max(sum, 0) : sum;
      }
    }
    return result;
  }
}
