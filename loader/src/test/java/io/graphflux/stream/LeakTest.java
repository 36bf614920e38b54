package io.graphflux.stream;

import static io.graphflux.stream.Endings.SOON;
import static io.graphflux.stream.Endings.failIf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.stream.Endings.Failure;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

/** Ends a stream in every way, at every stage, and looks for blocks that did not come back. */
@Timeout(60)
class LeakTest {
  private static final int WINDOW = 4;
  private static final int BATCHES = 10;
  private static final Plan PLAN = Plan.nodes().fanout(1).batchSize(2);
  private static final Flow FLOW = Flow.defaults().threads(2).window(WINDOW);

  private final Graph graph = Fixtures.ring(2 * BATCHES);

  /** What the window holds when the stream ends. */
  enum Stage {
    /** Whatever the race gives. */
    RUNNING,
    /** Batches that are ready. */
    QUEUED,
    /** Requests that have no block. */
    ASKED,
    /** Requests that have a block and no answer. */
    RESERVED
  }

  enum Ending {
    TAKE,
    CANCEL,
    DISPOSE_FROM_OUTSIDE,
    FAILING_OPERATOR,
    FAILING_MAP,
    FATAL_MAP,
    FAILING_FOR_EACH,
    SOURCE_FAILS_BEFORE_BLOCK,
    SOURCE_FAILS_AFTER_BLOCK,
    SOURCE_THROWS,
    LOADER_CLOSED,
    GRAPH_CLOSED
  }

  static Stream<Arguments> endings() {
    return Endings.all(Ending.values(), Stage.values());
  }

  @ParameterizedTest
  @MethodSource("endings")
  void everyBlockComesBack(Ending ending, Stage stage, int last) {
    MeddlingSource source =
        new MeddlingSource(
            graph,
            (number, answer) ->
                number <= last ? answer : later(ending, stage, number - last, answer));
    Loader loader = Loader.of(source, PLAN, FLOW);
    try (loader) {
      end(
          ending,
          loader,
          last,
          batch -> {
            if (batch.number() == last && (stage == Stage.QUEUED || stage == Stage.RESERVED)) {
              SOON.until(() -> loader.blocksInUse() >= WINDOW);
            }
            return batch.number() == last;
          });
      SOON.untilAsserted(() -> assertThat(loader.blocksInUse()).isZero());
      assertThat(loader.peakBytes()).isPositive();
    }
    assertThat(loader.heldBytes()).isZero();
  }

  /** The answer for a batch that comes so far after the last one delivered. */
  private static Mono<SampleBlock> later(
      Ending ending, Stage stage, long distance, Mono<SampleBlock> answer) {
    if (distance == 1 && ending == Ending.SOURCE_THROWS) {
      throw new Failure();
    }
    if (distance == 1 && ending == Ending.SOURCE_FAILS_BEFORE_BLOCK) {
      return Mono.error(new Failure());
    }
    if (distance == 1 && ending == Ending.SOURCE_FAILS_AFTER_BLOCK) {
      return answer.then(Mono.error(new Failure()));
    }
    return switch (stage) {
      case RUNNING, QUEUED -> answer;
      case ASKED -> Mono.never();
      case RESERVED -> answer.then(Mono.never());
    };
  }

  private void end(Ending ending, Loader loader, int last, Predicate<Batch> isLast) {
    Flux<Boolean> raw =
        loader
            .epoch(0)
            .map(
                batch -> {
                  try (batch) {
                    return isLast.test(batch);
                  }
                });
    switch (ending) {
      case TAKE -> assertThat(raw.take(last + 1L).blockLast()).isTrue();
      case CANCEL -> assertThat(raw.takeUntil(seen -> seen).blockLast()).isTrue();
      case DISPOSE_FROM_OUTSIDE ->
          StepVerifier.create(raw).expectNextCount(last + 1L).thenCancel().verify();
      case FAILING_OPERATOR ->
          StepVerifier.create(raw.doOnNext(Endings::failIf).then()).verifyError(Failure.class);
      case FAILING_MAP ->
          StepVerifier.create(loader.map(0, batch -> failIf(isLast.test(batch))).then())
              .verifyError(Failure.class);
      case FATAL_MAP ->
          StepVerifier.create(
                  loader
                      .map(
                          0,
                          batch -> {
                            if (isLast.test(batch)) {
                              throw new StackOverflowError();
                            }
                            return false;
                          })
                      .then())
              .verifyError(GraphFluxException.class);
      case FAILING_FOR_EACH ->
          assertThatThrownBy(() -> loader.forEach(0, batch -> failIf(isLast.test(batch))))
              .isInstanceOf(Failure.class);
      case LOADER_CLOSED ->
          StepVerifier.create(raw.filter(seen -> seen).doOnNext(seen -> loader.close()).then())
              .verifyError(IllegalStateException.class);
      case GRAPH_CLOSED ->
          StepVerifier.create(raw.filter(seen -> seen).doOnNext(seen -> graph.close()).then())
              .verifyError(IllegalStateException.class);
      default -> StepVerifier.create(raw).expectNextCount(last + 1L).verifyError(Failure.class);
    }
  }

  @Test
  void aCancelThatRacesWithDeliveryLosesNoBlock() {
    try (Loader loader = Loader.of(graph, PLAN, FLOW)) {
      for (int round = 0; round < 200; round++) {
        AtomicInteger seen = new AtomicInteger();
        Disposable stream =
            loader
                .epochs(0, Long.MAX_VALUE)
                .subscribe(
                    batch -> {
                      batch.close();
                      seen.incrementAndGet();
                    });
        while (seen.get() < round % 4) {
          Thread.yield();
        }
        stream.dispose();
      }
      SOON.untilAsserted(() -> assertThat(loader.blocksInUse()).isZero());
    }
  }
}
