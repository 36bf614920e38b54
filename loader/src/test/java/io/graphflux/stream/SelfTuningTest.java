package io.graphflux.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.sample.Plan;
import io.graphflux.stream.internal.Pull;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/**
 * The tuned window in a real loader. Its delays are long beside any work, so a busy machine changes
 * no outcome.
 */
class SelfTuningTest {
  private static final Graph RING = Fixtures.ring(60);
  private static final Plan PLAN = Plan.nodes("all").fanout(2).batchSize(1);

  @Test
  void aLongDelayWidensTheWindowAndChangesNoBatch() {
    MeddlingSource far =
        new MeddlingSource(RING, (number, answer) -> answer.delayElement(Duration.ofMillis(100)));
    try (Loader tuned = Loader.of(far, PLAN, Flow.defaults().threads(1));
        Loader fixed = Loader.of(RING, PLAN, Flow.defaults().window(1))) {
      assertThat(tuned.map(0, Batch::digest).collectList().block())
          .isEqualTo(fixed.map(0, Batch::digest).collectList().block());
      assertThat(tuned.window()).isGreaterThan(8);
      assertThat(fixed.window()).isEqualTo(1);
    }
  }

  @Test
  void aWindowFillsWhileTheTrainerIsAway() {
    MeterRegistry registry = new SimpleMeterRegistry();
    try (Loader loader =
            Loader.of(RING, PLAN, Flow.defaults().threads(1).window(16).metrics(registry));
        Pull<Batch> batches = loader.open(0, 1)) {
      batches.take().close();

      await().until(() -> registry.get("graphflux.loader.queue.depth").gauge().value() == 16);
    }
  }
}
