package io.graphflux.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.Fixtures;
import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.sample.Plan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

@Timeout(30)
class LoaderTest {
  private static final Plan PLAN = Plan.nodes().fanout(1).batchSize(2).noShuffle();
  private static final Flow FLOW = Flow.defaults().threads(2).window(4);

  private final Graph graph = Fixtures.ring(40);

  @Test
  void requestsRunAtMostOneWindowAheadOfDemand() {
    MeddlingSource source = new MeddlingSource(graph, (number, answer) -> answer);
    try (Loader loader = Loader.of(source, PLAN, FLOW)) {
      StepVerifier.create(loader.map(0, Batch::number), 0)
          .expectSubscription()
          .expectNoEvent(Duration.ofMillis(50))
          .then(() -> assertThat(source.requests).hasValue(0))
          .thenRequest(1)
          .expectNext(0L)
          .expectNoEvent(Duration.ofMillis(50))
          .then(() -> assertThat(source.requests).hasValue(1 + 4))
          .thenRequest(2)
          .expectNext(1L, 2L)
          .expectNoEvent(Duration.ofMillis(50))
          .then(() -> assertThat(source.requests).hasValue(3 + 4))
          .thenRequest(17)
          .expectNextCount(17)
          .verifyComplete();
      assertThat(source.requests).hasValue(20);
    }
  }

  @Test
  void seedsArriveInOrderThoughAnswersDoNot() {
    List<Long> answered = new CopyOnWriteArrayList<>();
    Sinks.Empty<Void> fourthAnswered = Sinks.empty();
    MeddlingSource source =
        new MeddlingSource(
            graph,
            (number, answer) ->
                (number == 0 ? fourthAnswered.asMono().then(answer) : answer)
                    .doOnNext(
                        sample -> {
                          answered.add(number);
                          if (number == 3) {
                            fourthAnswered.tryEmitEmpty();
                          }
                        }));
    try (Loader loader = Loader.of(source, PLAN, FLOW)) {
      List<Long> firstSeeds =
          loader.map(0, batch -> batch.nodes().column("n_id").getLong(0)).collectList().block();

      assertThat(firstSeeds)
          .isEqualTo(LongStream.range(0, 20).mapToObj(number -> 2 * number).toList());
      assertThat(answered).containsSubsequence(3L, 0L);
    }
  }

  @Test
  void aFailureComesInItsBatchsTurn() {
    MeddlingSource source =
        new MeddlingSource(
            graph,
            (number, answer) -> number == 2 ? Mono.error(new GraphFluxException("lost")) : answer);
    try (Loader loader = Loader.of(source, PLAN, FLOW)) {
      StepVerifier.create(loader.map(0, Batch::number))
          .expectNext(0L, 1L)
          .verifyErrorMessage("lost");
    }
  }

  @Test
  void signalsComeOnOneThreadThatMayBlock() {
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    try (Loader loader = Loader.of(graph, PLAN, FLOW)) {
      loader
          .epoch(0)
          .doOnEach(signal -> threads.add(Thread.currentThread()))
          .doOnNext(Batch::close)
          .concatMap(batch -> Mono.delay(Duration.ofMillis(1)), 0)
          .subscribeOn(Schedulers.parallel())
          .blockLast();
    }
    assertThat(threads).singleElement().matches(thread -> !Schedulers.isNonBlockingThread(thread));
    await().until(() -> threads.stream().noneMatch(Thread::isAlive));
  }

  @Test
  void epochsFollowEachOtherAndMayBeEmpty() {
    try (Loader loader = Loader.of(graph, PLAN.batchSize(25), FLOW);
        Loader empty = Loader.of(graph, PLAN.batchSize(41).dropLast(true), FLOW)) {
      List<String> places = new ArrayList<>();
      loader.forEach(3, 5, batch -> places.add(batch.epoch() + ":" + batch.number()));

      assertThat(places).containsExactly("3:0", "3:1", "4:0", "4:1");
      StepVerifier.create(loader.epochs(2, 2), 0).verifyComplete();
      StepVerifier.create(empty.epochs(0, Long.MAX_VALUE), 0).verifyComplete();
      assertThatThrownBy(() -> loader.epoch(-1)).isInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void anInterruptEndsTheWaitAndStaysSet() {
    MeddlingSource source =
        new MeddlingSource(graph, (number, answer) -> number == 1 ? Mono.never() : answer);
    try (Loader loader = Loader.of(source, PLAN, FLOW)) {
      assertThatThrownBy(() -> loader.forEach(0, batch -> Thread.currentThread().interrupt()))
          .isInstanceOf(GraphFluxException.class)
          .hasMessageContaining("interrupted");
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void anInterruptStopsALoaderThatNeverHasToWait() {
    try (Loader loader =
        Loader.of(
            new MeddlingSource(
                graph, (number, answer) -> Mono.justOrEmpty(answer.toFuture().join())),
            PLAN,
            FLOW)) {
      AtomicInteger steps = new AtomicInteger();
      assertThatThrownBy(
              () ->
                  loader.forEach(
                      0,
                      batch -> {
                        steps.incrementAndGet();
                        Thread.currentThread().interrupt();
                      }))
          .isInstanceOf(GraphFluxException.class)
          .hasMessageContaining("interrupted");
      assertThat(Thread.interrupted()).isTrue();
      assertThat(steps).hasValue(1);
    }
  }

  @Test
  void closingTheLoaderWakesAStreamThatWaits() {
    MeddlingSource source = new MeddlingSource(graph, (number, answer) -> Mono.never());
    Loader loader = Loader.of(source, PLAN, FLOW);
    StepVerifier.create(loader.epoch(0))
        .then(() -> await().until(() -> source.requests.get() == 4))
        .then(loader::close)
        .verifyErrorMessage("The loader is closed.");
    StepVerifier.create(loader.epoch(0)).verifyErrorMessage("The loader is closed.");
  }

  @Test
  void aStepMayCloseItsOwnLoader() {
    Loader loader = Loader.of(graph, PLAN, FLOW);
    StepVerifier.create(
            loader.map(
                0,
                batch -> {
                  loader.close();
                  return batch.nodes().column("y").getLong(0);
                }))
        .expectNext(100L)
        .verifyErrorMessage("The loader is closed.");
    assertThat(loader.heldBytes()).isZero();
  }

  @Test
  void aStallTimeoutMayBeEndless() {
    Flow patient = FLOW.stallTimeout(java.time.temporal.ChronoUnit.FOREVER.getDuration());
    MeddlingSource slow =
        new MeddlingSource(
            graph, (number, answer) -> answer.delaySubscription(Duration.ofMillis(5)));
    try (Loader loader = Loader.of(slow, PLAN, patient)) {
      assertThat(loader.map(0, Batch::number).blockLast()).isEqualTo(19);
    }
  }
}
