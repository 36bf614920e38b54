package io.graphflux.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphflux.Fixtures;
import io.graphflux.graph.Graph;
import io.graphflux.sample.Plan;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class MetricsTest {
  private static final Plan PLAN = Plan.nodes().fanout(2).batchSize(10);

  private final Graph graph = Fixtures.skewed(100, 500, 8, 1);

  @Test
  void aLoaderHasTheDocumentedMetersForAsLongAsItIsOpen() {
    MeterRegistry registry = new SimpleMeterRegistry();
    Flow flow = Flow.defaults().threads(2).window(3).metrics(registry);
    try (Loader loader = Loader.of(graph, PLAN, flow)) {
      Loader.of(graph, PLAN, flow).close();
      AtomicLong bytes = new AtomicLong();
      loader.forEach(
          0,
          batch -> {
            if (bytes.getAndAdd(batch.byteSize()) == 0) {
              await()
                  .until(() -> registry.get("graphflux.loader.queue.depth").gauge().value() == 3);
            }
          });

      assertThat(registry.get("graphflux.loader.batches").counter().count()).isEqualTo(10);
      assertThat(registry.get("graphflux.loader.bytes").counter().count()).isEqualTo(bytes.get());
      assertThat(registry.get("graphflux.loader.trainer.wait").timer().count()).isEqualTo(10);
      assertThat(registry.get("graphflux.loader.in.flight").gauge().value()).isZero();
      assertThat(registry.get("graphflux.loader.memory.bytes").gauge().value())
          .isPositive()
          .isEqualTo(loader.heldBytes());
      for (String stage : List.of("queue", "sample", "gather")) {
        assertThat(registry.get("graphflux.loader.stage").tag("stage", stage).timer().count())
            .isEqualTo(10);
      }
    }
    assertThat(registry.getMeters()).isEmpty();
  }

  @Test
  void aSlowTrainerIsTheBottleneck() {
    try (Loader loader = Loader.of(graph, PLAN, Flow.defaults().threads(5).window(10))) {
      loader.forEach(
          0,
          batch -> {
            if (batch.number() == 1) {
              await().until(() -> loader.blocksInUse() == 9);
              loader.times().reset();
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
          });

      assertThat(loader.times().bottleneck()).isEqualTo("trainer");
    }
  }

  @Test
  void aBudgetOfOneBatchIsTheBottleneckAndCountsItsRetries() {
    Graph ring = Fixtures.ring(40);
    Plan plan = PLAN.noShuffle();
    MeterRegistry registry = new SimpleMeterRegistry();
    Flow flow =
        Flow.defaults()
            .threads(4)
            .memory(Fixtures.batches(ring, plan).get(0).byteSize())
            .metrics(registry);
    MeddlingSource slow =
        new MeddlingSource(ring, (number, answer) -> answer.delayElement(Duration.ofMillis(20)));
    try (Loader loader = Loader.of(slow, plan, flow)) {
      loader.forEach(0, 5, batch -> {});

      assertThat(loader.times().bottleneck()).isEqualTo("memory");
      assertThat(registry.get("graphflux.loader.retries").tag("cause", "memory").counter().count())
          .isPositive();
    }
  }
}
