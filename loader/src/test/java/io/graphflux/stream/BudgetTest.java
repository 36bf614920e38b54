package io.graphflux.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.sample.Plan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

@Timeout(60)
class BudgetTest {
  /** Hubs make some batches a hundred times the size of others. */
  private static final Plan UNEVEN = Plan.nodes().fanout(-1).batchSize(2).shuffle(1);

  private final Graph graph = Fixtures.skewed(200, 1500, 512, 5);
  private final List<Long> sizes = new ArrayList<>();
  private final List<String> digests = new ArrayList<>();

  @BeforeEach
  void streamWithRoomToSpare() {
    try (Loader loader = Loader.of(graph, UNEVEN)) {
      loader.forEach(
          0,
          2,
          batch -> {
            sizes.add(batch.byteSize());
            digests.add(batch.digest());
          });
    }
  }

  @ParameterizedTest
  @CsvSource({"1.0,1,1", "1.0,3,8", "1.01,5,32", "1.5,2,4", "2.1,4,16"})
  void aTightBudgetIsKeptAndChangesNoBatch(double largestBatches, int threads, int window) {
    long budget = (long) (largestBatches * Collections.max(sizes));
    try (Loader loader =
        Loader.of(graph, UNEVEN, Flow.defaults().threads(threads).window(window).memory(budget))) {
      assertThat(Collections.max(sizes)).isGreaterThan(20 * Collections.min(sizes));
      assertThat(Fixtures.digests(loader)).isEqualTo(digests);
      assertThat(loader.peakBytes()).isBetween(Collections.max(sizes), budget);
      assertThat(loader.blocksInUse()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5})
  void concurrentStreamsShareABudgetOfOneBatch(int window) {
    Flow flow =
        Flow.defaults()
            .threads(3)
            .window(window)
            .memory(Collections.max(sizes))
            .stallTimeout(Duration.ofSeconds(10));
    try (Loader loader = Loader.of(graph, UNEVEN, flow)) {
      List<String> both =
          Mono.zip(
                  loader.map(0, Batch::digest).collectList(),
                  loader.map(1, Batch::digest).collectList(),
                  (first, second) -> Stream.concat(first.stream(), second.stream()).toList())
              .block();

      assertThat(both).isEqualTo(digests);
      assertThat(loader.peakBytes()).isLessThanOrEqualTo(flow.memory());
    }
  }

  @Test
  void aPausedStreamGivesUpItsQueueToAnother() {
    Flow flow =
        Flow.defaults()
            .threads(2)
            .window(8)
            .memory(Collections.max(sizes))
            .stallTimeout(Duration.ofSeconds(5));
    try (Loader loader = Loader.of(graph, UNEVEN, flow)) {
      StepVerifier.create(loader.map(0, Batch::digest), 1)
          .expectNext(digests.get(0))
          .then(() -> assertThat(Fixtures.digests(loader)).isEqualTo(digests))
          .thenRequest(Long.MAX_VALUE)
          .expectNextSequence(digests.subList(1, 100))
          .verifyComplete();
    }
  }

  @Test
  void aBatchOverTheBudgetFailsInItsTurn() {
    long largest = Collections.max(sizes);
    try (Loader loader = Loader.of(graph, UNEVEN, Flow.defaults().memory(largest - 1))) {
      AtomicInteger steps = new AtomicInteger();
      assertThatThrownBy(() -> loader.forEach(0, 2, batch -> steps.incrementAndGet()))
          .isInstanceOf(GraphFluxException.class)
          .hasMessageContainingAll(largest + " bytes", "Flow.memory");
      assertThat(steps).hasValue(sizes.indexOf(largest));
    }
  }

  @Test
  void batchesThatAreNeverClosedEndInAnError() {
    Flow flow = Flow.defaults().memory(Collections.max(sizes)).stallTimeout(Duration.ofMillis(100));
    List<Batch> kept = new CopyOnWriteArrayList<>();
    try (Loader loader = Loader.of(graph, UNEVEN, flow)) {
      assertThatThrownBy(() -> loader.epoch(0).doOnNext(kept::add).blockLast())
          .isInstanceOf(GraphFluxException.class)
          .hasMessageContainingAll(kept.size() + " unclosed batches", "copy()");
      assertThat(kept.stream().map(Batch::digest).toList())
          .isEqualTo(digests.subList(0, kept.size()));
      kept.forEach(Batch::close);
      assertThat(loader.blocksInUse()).isZero();
    }
  }
}
