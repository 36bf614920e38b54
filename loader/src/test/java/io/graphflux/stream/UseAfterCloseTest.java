package io.graphflux.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.sample.Plan;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(30)
class UseAfterCloseTest {
  @TempDir Path store;

  @Test
  void aClosedBatchAndItsColumnsThrowAndItsCopyLivesOn() {
    Graph graph = Fixtures.everyType();
    try (Loader loader = Loader.of(graph, Plan.nodes().columns("x", "key").batchSize(5));
        BufferAllocator allocator = new RootAllocator()) {
      Batch batch = loader.epoch(0).take(1).blockLast();
      Column x = batch.nodes().column("x");
      Column key = batch.nodes().column("key");
      Column ends = batch.edgeIndex();
      String digest = batch.digest();
      Batch copy = batch.copy();
      batch.close();
      batch.close();

      assertThat(Fixtures.digests(loader)).startsWith(digest);
      assertThat(copy.digest()).isEqualTo(digest);
      assertClosed(
          "batch",
          batch::nodes,
          batch::edges,
          batch::seeds,
          batch::edgeIndex,
          batch::batchSize,
          batch::numSampledNodes,
          batch::numSampledEdges,
          batch::digest,
          batch::copy,
          () -> x.getLong(0),
          () -> x.getDouble(0),
          x::toFloatArray,
          x::buffer,
          x::copy,
          () -> x.toArrow("x", allocator),
          () -> key.getText(0),
          ends::toIntArray);
    }
  }

  @Test
  void aClosedGraphAndItsColumnsThrow() {
    Store.save(Fixtures.everyType(), store);
    Graph graph = Store.open(store);
    Column x = graph.nodes().column("x");
    Column copy = x.copy();
    GraphBuilder builder = graph.toBuilder();
    graph.close();
    graph.close();

    assertThat(copy.getLong(39)).isEqualTo(39);
    assertClosed(
        "graph",
        graph::nodes,
        graph::edges,
        graph::toBuilder,
        builder::build,
        () -> graph.split("train"),
        () -> graph.nodeId("node", "k1"),
        () -> x.getLong(0),
        x::toIntArray,
        () -> Loader.of(graph, Plan.nodes()),
        () -> Store.save(graph, store.resolve("again")));
  }

  @ParameterizedTest
  @EnumSource(Preload.class)
  void closingAGraphFailsItsRunningLoaderAndLeavesBatchesValid(Preload preload) {
    Store.save(Fixtures.skewed(2000, 40_000, 32, 1), store);
    for (int round = 0; round < 5; round++) {
      Graph graph = Store.open(store, preload);
      try (Loader loader =
          Loader.of(graph, Plan.nodes().batchSize(100), Flow.defaults().threads(3))) {
        AtomicInteger steps = new AtomicInteger();
        assertClosed(
            "graph",
            () ->
                loader.forEach(
                    0,
                    batch -> {
                      String digest = batch.digest();
                      graph.close();
                      assertThat(batch.digest()).isEqualTo(digest);
                      steps.incrementAndGet();
                    }));
        assertThat(steps).hasValue(1);
      }
    }
  }

  @Test
  void aGraphKeepsItsOwnCopyOfAColumnThatAnotherCouldFree() {
    Store.save(Fixtures.ring(3), store);
    Graph built;
    try (Graph mapped = Store.open(store)) {
      built = Graph.builder().nodeColumn("y", mapped.nodes().column("y")).build();
    }
    assertThat(built.nodes().column("y").toIntArray()).containsExactly(100, 101, 102);
  }

  private static void assertClosed(String what, ThrowingCallable... uses) {
    for (ThrowingCallable use : uses) {
      assertThatThrownBy(use)
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("The " + what + " is closed");
    }
  }
}
