package io.graphflux.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import io.graphflux.Fixtures;
import io.graphflux.TestDevice;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Sample;
import io.graphflux.stream.BlocksInUse;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;

@Tag("device")
@Timeout(60)
class TransformTest {
  private static final Plan PLAN = Plan.nodes("all").fanout(2, 2).batchSize(4);

  private final NDManager manager = TestDevice.newManager();

  @AfterEach
  void closeManager() {
    manager.close();
  }

  private Flux<DeviceBatch> stream(Loader loader, Transform transform) {
    return loader.epoch(0).map(batch -> DeviceBatch.of(batch, manager)).map(transform);
  }

  private void awaitNothingHeld(Loader loader, int arrays) {
    await().pollDelay(Duration.ZERO).until(() -> BlocksInUse.of(loader) == 0);
    assertThat(manager.getManagedArrays()).hasSize(arrays);
  }

  @Test
  void asAStageOfAFluxItPassesEveryBatchOn() {
    try (Loader loader = Loader.of(Fixtures.ring(20), PLAN.noShuffle())) {
      Transform transform =
          Transform.selfLoops().then(Transform.degrees()).then(Transform.trimToLayer(1));
      List<List<Number>> degrees =
          stream(loader, transform)
              .map(
                  batch -> {
                    try (batch) {
                      return PlainRows.read(batch.nodes("in_degree"));
                    }
                  })
              .collectList()
              .block();
      assertThat(degrees).hasSize(5).containsOnly(Collections.nCopies(5, 2L));
      awaitNothingHeld(loader, 0);
    }
  }

  static Stream<Arguments> failures() {
    return Stream.of(
        Arguments.of("no layer 3", Transform.trimToLayer(3)),
        Arguments.of("cannot be trimmed", Transform.flip().then(Transform.trimToLayer(1))),
        Arguments.of("\"nope\"", Transform.toLocal("nope", "node")),
        Arguments.of("\"item\"", Transform.toLocal("input_id", "item")),
        Arguments.of("should have", Transform.gather("node", "x", ids -> ids.get("1:"))),
        Arguments.of("returned null", Transform.of(batch -> null)),
        Arguments.of("returned null", Transform.of(batch -> null).then(Transform.flip())),
        Arguments.of(
            "my own",
            Transform.of(
                batch -> {
                  throw new IllegalStateException("my own");
                })));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("failures")
  void aStepThatFailsEndsTheStreamWithItsCauseAndLeaksNothing(String cause, Transform failing) {
    try (Loader loader = Loader.of(Fixtures.ring(40), PLAN)) {
      Transform third =
          Transform.selfLoops()
              .then(
                  Transform.of(
                      batch -> batch.batch().number() == 2 ? failing.apply(batch) : batch));
      List<Long> seen = new ArrayList<>();
      for (Transform transform : List.of(third, Transform.selfLoops().then(failing))) {
        assertThatThrownBy(
                () ->
                    stream(loader, transform)
                        .doOnNext(
                            batch -> {
                              seen.add(batch.batch().number());
                              batch.close();
                            })
                        .blockLast())
            .hasMessageContaining(cause)
            .hasMessageNotContaining("\n");
        awaitNothingHeld(loader, 0);
      }
      assertThat(seen).containsExactly(0L, 1L);
    }
  }

  @Test
  void aTableWithTooFewRowsIsRefusedBeforeTheDeviceReadsIt() {
    NDArray table = manager.zeros(new Shape(5, 2));
    try (Loader loader = Loader.of(Fixtures.ring(40), Plan.nodeIds(4).fanout(1))) {
      assertThatThrownBy(() -> stream(loader, Transform.gather("node", "x", table)).blockLast())
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContainingAll("\"x\"", "(5, 2)", "node 5")
          .hasMessageNotContaining("\n");
      awaitNothingHeld(loader, 1);
    }
  }

  @Test
  void everyViewOfAClosedBatchThrows() {
    try (Loader loader = Loader.of(Fixtures.skewed(30, 200, 2, 1), PLAN)) {
      DeviceBatch batch = stream(loader, Transform.trimToLayer(1)).blockFirst();
      DeviceBatch unmade = Transform.widenIds().then(Transform.symmetricNorm()).apply(batch);
      DeviceEdges edges = batch.adjacency();
      DeviceEdges.Compressed csc = edges.csc();
      NDArray x = batch.nodes("x");
      batch.close();
      for (Runnable use :
          List.<Runnable>of(
              x::toIntArray,
              csc.indptr()::toIntArray,
              csc.indices()::toArray,
              edges::edgeIndex,
              edges::csr,
              edges::inDegrees,
              edges::outDegrees,
              edges::symmetricNorm,
              edges::loopedNorm,
              batch::adjacency,
              () -> batch.block(0).nodes("x"),
              () -> unmade.edges("norm"),
              () -> unmade.nodes("n_id"),
              () -> Transform.toHomogeneous().apply(batch))) {
        assertThatThrownBy(use::run).isInstanceOf(IllegalStateException.class);
      }
      awaitNothingHeld(loader, 0);
    }
  }

  @Test
  void edgesFromATensorKnowTheirCountsAndRefuseOtherShapes() {
    NDArray pairs = manager.create(new long[][] {{2, 0, 2}, {1, 1, 0}});
    assertThat(DeviceEdges.of(pairs, 4).inDegrees().toLongArray()).containsExactly(1, 2, 0, 0);
    assertThat(DeviceEdges.of(pairs, 3, 2).csc().indices().toArray()).containsExactly(2, 2, 0);
    PlainRows.checkClose(
        DeviceEdges.of(pairs, 3, 2).symmetricNorm(),
        DoubleStream.of(0.5, Math.sqrt(0.5), Math.sqrt(0.5)));
    DeviceIndex sources = DeviceIndex.of(manager.create(new int[] {2, 2, 0}));
    NDArray indptr = manager.create(new long[] {0, 1, 1, 3});
    assertThat(DeviceEdges.fromCsc(indptr, sources.withDimSize(3), true).edgeIndex().toIntArray())
        .containsExactly(2, 2, 0, 0, 2, 2);
    assertThatThrownBy(() -> DeviceEdges.fromCsc(indptr, sources, true))
        .hasMessageContaining("dimSize");
    assertThatThrownBy(() -> DeviceEdges.of(pairs.transpose(), 3))
        .hasMessageContaining("(2, edges)");
  }

  @Test
  void aGraphWithNoRelationsCanBeJoined() {
    Batch batch =
        Fixtures.batches(
                Graph.builder().nodes("a", 2).nodes("b", 1).build(),
                Plan.nodes("all").nodeType("a"))
            .get(0);
    DeviceBatch joined =
        Transform.degrees()
            .then(Transform.toHomogeneous())
            .then(Transform.selfLoops())
            .apply(DeviceBatch.of(batch, manager));
    assertThat(joined.edgeIndex().toIntArray()).containsExactly(0, 1, 0, 1);
    assertThat(joined.nodes("in_degree").toIntArray()).containsExactly(0, 0);
  }

  @ParameterizedTest
  @EnumSource(
      value = ElementType.class,
      names = {"FLOAT16", "BFLOAT16"})
  void everyBitPatternOfSixteenBitsIsWidenedExactly(ElementType element) {
    ByteBuffer bits = ByteBuffer.allocate(2 << 16).order(ByteOrder.LITTLE_ENDIAN);
    IntStream.range(0, 1 << 16).forEach(pattern -> bits.putShort(2 * pattern, (short) pattern));
    Graph graph =
        Graph.builder().nodeColumn("x", Column.of(ColumnType.of(element, 256), bits)).build();
    Batch batch = Fixtures.batches(graph, Plan.nodes("all").noShuffle()).get(0);
    NDArray x = Transform.widenFeatures().apply(DeviceBatch.of(batch, manager)).nodes("x");

    assertThat(List.of(x.getDataType(), x.getShape()))
        .containsExactly(DataType.FLOAT32, new Shape(256, 256));
    float[] widened = x.toFloatArray();
    // Boxed floats tell -0 from 0, and take all NaNs as one.
    assertThat(
            IntStream.range(0, 1 << 16)
                .filter(
                    pattern ->
                        !Float.valueOf(widened[pattern])
                            .equals(
                                element == ElementType.BFLOAT16
                                    ? Float.intBitsToFloat(pattern << 16)
                                    : half(pattern))))
        .isEmpty();
  }

  /** By the definition in IEEE 754. */
  private static float half(int bits) {
    int exponent = (bits >> 10) & 31;
    int fraction = bits & 1023;
    float size =
        switch (exponent) {
          case 0 -> Math.scalb((float) fraction, -24);
          case 31 -> fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN;
          default -> Math.scalb((float) (1024 + fraction), exponent - 25);
        };
    return bits >> 15 == 0 ? size : -size;
  }

  @Test
  void localIndicesLoopsAndOffsetsAreExactAboveTwoToThe24() {
    int big = (1 << 24) + 1;
    Relation link = new Relation("many", "link", "many");
    Graph graph =
        Graph.builder()
            .nodes("many", big + 3)
            .nodes("few", 1)
            .edges(link, new int[] {0}, new int[] {0})
            .edges(new Relation("few", "has", "few"), new int[] {0}, new int[] {0})
            .build();
    Sample sample =
        Sample.builder()
            .nodes("many", IntStream.range(1, big + 3).toArray(), 1)
            .nodes("few", new int[] {0})
            .edges(link, new int[] {big + 1}, new int[] {big})
            .edges(new Relation("few", "has", "few"), new int[] {0}, new int[] {0})
            .build();
    try (Loader loader =
            Loader.of(
                SampleSource.of(graph, 1, (epoch, number) -> sample),
                Plan.nodes(),
                Flow.defaults().threads(1));
        DeviceBatch batch = DeviceBatch.of(loader.epoch(0).blockFirst(), manager)) {
      assertThat(
              batch
                  .localIndices("many", manager.create(new int[] {big + 2, big + 1, big, big + 3}))
                  .toIntArray())
          .containsExactly(big + 1, big, big - 1, -1);
      DeviceEdges looped = Transform.selfLoops().apply(batch).adjacency(link);
      assertThat(looped.sources().narrow(-4, 4).toArray())
          .containsExactly(big - 1, big + 1, big, big + 1);
      assertThat(looped.destinations().narrow(-4, 4).toArray())
          .containsExactly(big - 1, big, big, big + 1);
      assertThat(Transform.toHomogeneous().apply(batch).edgeIndex().toIntArray())
          .containsExactly(big + 1, big + 2, big, big + 2);
    }
  }
}
