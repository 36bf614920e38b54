package io.graphflux.nn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import io.graphflux.Fixtures;
import io.graphflux.TestDevice;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceEdges;
import io.graphflux.device.DeviceIndex;
import io.graphflux.device.DeviceLoader;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.nn.Plain.Edges;
import io.graphflux.nn.Plain.Matrix;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("device")
class AggregationTest {
  private static final List<DataType> IDS = List.of(DataType.INT32, DataType.INT64);

  private final NDManager manager = TestDevice.newManager();
  private final Random random = new Random(5);

  @AfterEach
  void closeManager() {
    manager.close();
  }

  private List<Edges> awkwardEdges() {
    int[] none = {};
    return List.of(
        Edges.random(random, 9, 9, 40, true),
        Edges.random(random, 30, 30, 12, true),
        Edges.random(random, 4, 11, 25, false),
        Edges.random(random, 13, 3, 25, false),
        new Edges(new int[] {0, 1, 1}, new int[] {0, 0, 1}, 2, 2, true),
        new Edges(none, none, 5, 5, true),
        new Edges(none, none, 0, 4, false),
        new Edges(none, none, 4, 0, false));
  }

  @ParameterizedTest
  @EnumSource
  void rowsAndTheirGradientsAgreeWithPlainJavaOnAwkwardEdges(Aggregation how) {
    for (Edges edges : awkwardEdges()) {
      for (DataType ids : IDS) {
        for (DataType type : List.of(DataType.FLOAT32, DataType.FLOAT64)) {
          Matrix plain = Matrix.random(random, edges.sourceCount(), 3);
          NDArray x = plain.on(manager, type);
          DeviceEdges onDevice = edges.on(manager, ids);
          Plain.assertEqual(how.apply(x, onDevice), Plain.aggregate(how, plain, edges));
          Plain.assertGradients(
              () -> how.apply(x, onDevice).square().sum(), List.of(x),
              () -> Plain.aggregate(how, plain, edges).squares(), List.of(plain.values()));
        }
      }
    }
  }

  @Test
  void aWeightedSumGivesEachEdgeItsOwnWeightAndGradient() {
    for (Edges edges : awkwardEdges()) {
      for (DataType ids : IDS) {
        Matrix plain = Matrix.random(random, edges.sourceCount(), 3);
        Matrix plainWeights = Matrix.random(random, edges.sources().length, 1);
        NDArray x = plain.on(manager, DataType.FLOAT32);
        NDArray weights = plainWeights.on(manager, DataType.FLOAT64).reshape(plainWeights.rows());
        Supplier<NDArray> sum = () -> Aggregation.weightedSum(x, edges.on(manager, ids), weights);
        Supplier<Matrix> expected = () -> Plain.weightedSum(plain, edges, plainWeights.values());
        Plain.assertEqual(sum.get(), expected.get());
        Plain.assertGradients(
            () -> sum.get().square().sum(), List.of(x, weights),
            () -> expected.get().squares(), List.of(plain.values(), plainWeights.values()));
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void poolingGroupsRowsByAnyIndexAndGivesAnEmptyGroupZeros(Aggregation how) {
    for (boolean sorted : List.of(false, true)) {
      for (DataType ids : IDS) {
        int[] groups = sorted ? new int[] {1, 1, 1, 3, 4, 4} : new int[] {4, 1, 3, 1, 4, 1};
        Edges edges = new Edges(IntStream.range(0, 6).toArray(), groups, 6, 7, false);
        Matrix plain = Matrix.random(random, 6, 2);
        NDArray x = plain.on(manager, DataType.FLOAT32);
        DeviceIndex bare = DeviceIndex.of(manager.create(groups).toType(ids, false));
        DeviceIndex index = (sorted ? bare.markSorted() : bare).withDimSize(7);
        Plain.assertEqual(how.pool(x, index), Plain.aggregate(how, plain, edges));
        Plain.assertEqual(how.pool(x, bare), Plain.aggregate(how, plain, edges).head(5));
        Plain.assertGradients(
            () -> how.pool(x, index).square().sum(), List.of(x),
            () -> Plain.aggregate(how, plain, edges).squares(), List.of(plain.values()));
      }
    }
  }

  @Test
  void wholeGraphsArePooledByTheirBatchIndex() {
    List<Graph> graphs =
        Stream.of(new float[] {1, 2}, new float[] {-5}, new float[] {3, 9, 6})
            .map(
                x ->
                    Graph.builder()
                        .edges(new int[] {0}, new int[] {0})
                        .nodeColumn("x", Column.of(x))
                        .build())
            .toList();
    try (Loader loader = Loader.of(GraphList.of(graphs), Plan.graphs("all").noShuffle());
        DeviceBatch batch = DeviceLoader.of(loader, manager).epoch(0).blockLast()) {
      assertThat(
              Stream.of(Aggregation.values())
                  .map(how -> how.pool(batch.nodes("x"), batch.batchIndex()).toFloatArray()))
          .containsExactly(
              new float[] {3, -5, 18}, new float[] {1.5f, -5, 6}, new float[] {2, -5, 9});
    }
  }

  @ParameterizedTest
  @EnumSource
  void rowsMayBeTensorsOrStridedOrHalfFloats(Aggregation how) {
    Edges edges = Edges.random(random, 6, 5, 20, false);
    DeviceEdges onDevice = edges.on(manager, DataType.INT32);
    Matrix plain = Matrix.random(random, 6, 4);
    Matrix expected = Plain.aggregate(how, plain, edges);
    NDArray x = plain.on(manager, DataType.FLOAT32);

    NDArray cubes = how.apply(x.reshape(6, 2, 2), onDevice);
    assertThat(cubes.getShape()).isEqualTo(new Shape(5, 2, 2));
    Plain.assertEqual(cubes.reshape(5, 4), expected);
    Plain.assertEqual(
        how.apply(x.transpose().flatten().reshape(4, 6).transpose(), onDevice), expected);
    Plain.assertNear(
        Plain.read(how.apply(x.toType(DataType.FLOAT16, false), onDevice)),
        expected.values(),
        1e-2);
    assertThat(how.apply(manager.zeros(new Shape(6, 0)), onDevice).getShape())
        .isEqualTo(new Shape(5, 0));
  }

  @ParameterizedTest
  @EnumSource
  void gradientsReachEveryNeighborOfAHubThatIsTakenWhole(Aggregation how) {
    int degree = 5000;
    try (Graph star = Fixtures.star(degree);
        Loader loader = Loader.of(star, Plan.nodeIds(0).fanout(-1));
        DeviceBatch batch = DeviceLoader.of(loader, manager).epoch(0).blockLast()) {
      Edges all = Edges.of(batch.batch(), Relation.DEFAULT);
      Edges edges = new Edges(all.sources(), all.destinations(), degree + 1, 1, false);
      assertThat(edges.sources()).hasSize(degree);
      Matrix plain = Matrix.random(random, degree + 1, 2);
      // One of the numbers that are tried, so that the maximum has a gradient to show.
      plain.values()[plain.values().length / 2] = 2;
      NDArray x = plain.on(manager, DataType.FLOAT64);
      double scale = how == Aggregation.MEAN ? 1e6 : 1;
      Plain.assertGradients(
          () -> how.apply(x, batch.adjacency()).square().sum().mul(scale), List.of(x),
          () -> Plain.aggregate(how, plain, edges).squares() * scale, List.of(plain.values()));
    }
  }

  @Test
  void badShapesAndTypesAreRefusedInOneLine() {
    DeviceEdges edges = Edges.random(random, 4, 4, 6, true).on(manager, DataType.INT32);
    NDArray weights = manager.ones(new Shape(6));
    for (NDArray bad :
        List.of(
            manager.create(1f),
            manager.ones(new Shape(3, 2)),
            manager.ones(new Shape(6, 2), DataType.INT64),
            manager.zeros(new Shape(6, 2), DataType.BOOLEAN))) {
      for (Runnable call :
          List.<Runnable>of(
              () -> Aggregation.MAX.apply(bad, edges),
              () -> Aggregation.MEAN.pool(bad, edges.destinations()),
              () -> Aggregation.weightedSum(bad, edges, weights))) {
        assertThatThrownBy(call::run)
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageContaining("needs floats with a row for each")
            .hasMessageNotContaining("\n");
      }
    }
    assertThatThrownBy(
            () ->
                Aggregation.weightedSum(
                    manager.ones(new Shape(4, 2)), edges, weights.reshape(6, 1)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("6 edges");
  }

  @ParameterizedTest
  @EnumSource
  void aSourceOutOfRangeIsAnErrorAndNoCrash(Aggregation how) {
    assumeTrue(!manager.getDevice().isGpu(), "On a GPU it would fail every later call too");
    for (int source : new int[] {3, -2, Integer.MAX_VALUE}) {
      for (DataType type : List.of(DataType.FLOAT16, DataType.FLOAT32, DataType.FLOAT64)) {
        DeviceEdges edges =
            new Edges(new int[] {0, source}, new int[] {1, 1}, 3, 3, true)
                .on(manager, DataType.INT32);
        NDArray x = manager.ones(new Shape(3, 8), type);
        assertThatThrownBy(() -> how.apply(x, edges)).isInstanceOf(RuntimeException.class);
        assertThatThrownBy(() -> Aggregation.weightedSum(x, edges, manager.ones(new Shape(2))))
            .isInstanceOf(RuntimeException.class);
      }
    }
  }

  @Test
  void aTensorsNameMakesNoDifference() {
    DeviceEdges edges =
        new Edges(new int[] {0, 1}, new int[] {1, 1}, 2, 2, true).on(manager, DataType.INT32);
    for (String name : List.of("encoder.weight", "x[]", "module_method:flip")) {
      NDArray x = manager.create(new float[] {1, 2});
      x.setName(name);
      assertThat(Aggregation.SUM.apply(x, edges).toFloatArray()).containsExactly(0, 3);
    }
  }
}
