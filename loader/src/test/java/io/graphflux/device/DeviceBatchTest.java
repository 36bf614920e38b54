package io.graphflux.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import io.graphflux.TestDevice;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("device")
class DeviceBatchTest {
  private static final Plan WHOLE = Plan.nodes("all").fanout(-1).noShuffle();

  private final NDManager manager = TestDevice.newManager();

  @AfterEach
  void closeManager() {
    manager.close();
  }

  private static void withBatch(Graph graph, Plan plan, Consumer<Batch> check) {
    try (graph;
        Loader loader = Loader.of(graph, plan);
        Batch batch = loader.epoch(0).blockFirst()) {
      check.accept(batch);
    }
  }

  private static Graph path() {
    return Graph.builder()
        .edges(new int[] {0, 1}, new int[] {1, 2})
        .nodeColumn("x", Column.of(new float[] {1, 2, 3, 4, 5, 6}, 2))
        .nodeColumn("key", Column.of(List.of("a", "b", "c")))
        .edgeColumn("w", Column.of(new double[] {0.5, 1.5}))
        .build();
  }

  @ParameterizedTest
  @EnumSource(value = ElementType.class, mode = EnumSource.Mode.EXCLUDE, names = "TEXT")
  void everyNumericTypeArrivesWithItsShapeAndValues(ElementType element) {
    ColumnType type = ColumnType.of(element, 2, 3);
    byte[] bytes = new byte[4 * type.rowBytes()];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (element == ElementType.BOOL ? i % 2 : 0x31 + i % 13);
    }
    Column column = Column.of(type, ByteBuffer.wrap(bytes));
    withBatch(
        Graph.builder().nodeColumn("c", column).build(),
        WHOLE,
        batch -> {
          NDArray tensor = DeviceBatch.of(batch, manager).nodes("c");
          assertThat(tensor.getShape()).isEqualTo(new Shape(4, 2, 3));
          assertThat(tensor.toType(DataType.FLOAT32, false).toFloatArray())
              .containsExactly(column.toFloatArray());
        });
  }

  @Test
  void idsEdgesAndSeedsArrive() {
    withBatch(
        path(),
        WHOLE,
        batch -> {
          DeviceBatch tensors = DeviceBatch.of(batch, manager);
          assertThat(tensors.nodes("n_id").toIntArray()).containsExactly(0, 1, 2);
          assertThat(tensors.edgeIndex().getShape()).isEqualTo(new Shape(2, 2));
          assertThat(tensors.edgeIndex().toIntArray()).containsExactly(0, 1, 1, 2);
          assertThat(tensors.edges("w").toDoubleArray()).containsExactly(0.5, 1.5);
          assertThat(tensors.seeds("input_id").toLongArray()).containsExactly(0, 1, 2);
        });
  }

  @Test
  void aBatchWithNoEdgesHasEmptyTensors() {
    withBatch(
        path(),
        WHOLE.fanout(0),
        batch -> {
          DeviceBatch tensors = DeviceBatch.of(batch, manager);
          assertThat(tensors.edgeIndex().getShape()).isEqualTo(new Shape(2, 0));
          assertThat(tensors.edges("w").getShape()).isEqualTo(new Shape(0));
        });
  }

  @Test
  void aTensorOnTheCpuSharesTheBatchsMemory() {
    assumeTrue(!manager.getDevice().isGpu(), "A GPU gets a copy");
    withBatch(
        path(),
        WHOLE,
        batch -> {
          DeviceBatch.of(batch, manager).nodes("x").addi(10);
          assertThat(batch.nodes().column("x").toFloatArray())
              .containsExactly(11, 12, 13, 14, 15, 16);
        });
  }

  @Test
  void tensorsAndTheirViewsThrowOnceTheBatchIsClosed() {
    withBatch(
        path(),
        WHOLE,
        batch -> {
          DeviceBatch tensors = DeviceBatch.of(batch, manager);
          NDArray x = tensors.nodes("x");
          NDArray view = x.get("1:");
          NDArray kept = x.duplicate();
          x.attach(manager);
          kept.attach(manager);
          batch.close();
          assertThatThrownBy(x::toFloatArray).isInstanceOf(IllegalStateException.class);
          assertThatThrownBy(view::sum).isInstanceOf(IllegalStateException.class);
          assertThatThrownBy(() -> tensors.nodes("x")).isInstanceOf(IllegalStateException.class);
          assertThatThrownBy(() -> DeviceBatch.of(batch, manager))
              .isInstanceOf(IllegalStateException.class);
          assertThat(kept.toFloatArray()).containsExactly(1, 2, 3, 4, 5, 6);
          assertThat(manager.getManagedArrays()).hasSize(1);
        });
  }

  @Test
  void textIsRefusedAsATensor() {
    withBatch(
        path(),
        WHOLE.columns("key"),
        batch ->
            assertThatThrownBy(() -> DeviceBatch.of(batch, manager).nodes("key"))
                .hasMessageContaining("text column"));
  }
}
