package io.graphflux.stream;

import static io.graphflux.stream.Endings.SOON;
import static io.graphflux.stream.Endings.failIf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.djl.ndarray.NDManager;
import io.graphflux.Fixtures;
import io.graphflux.GraphFluxException;
import io.graphflux.TestDevice;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.Transform;
import io.graphflux.graph.Graph;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Endings.Failure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

/** The second thread of a {@link DeviceLoader}: what it overlaps, and what it leaves behind. */
@Tag("device")
@Timeout(60)
class HandOffTest {
  private static final int BATCHES = 10;
  private static final Plan PLAN = Plan.nodes().fanout(1).batchSize(2);
  private static final Flow FLOW = Flow.defaults().threads(2).window(4);

  private final Graph graph = Fixtures.ring(2 * BATCHES);
  private final NDManager manager = TestDevice.newManager();
  private final Set<Thread> movers = ConcurrentHashMap.newKeySet();

  /** Where the batch after the trainer's is when the stream ends. */
  enum Stage {
    /** Whatever the race gives. */
    RUNNING,
    /** The source has not answered. */
    AWAITED,
    /** In a transform, which goes on a little longer. */
    MOVING,
    MOVED
  }

  enum Ending {
    TAKE,
    DISPOSE_FROM_OUTSIDE,
    FAILING_OPERATOR,
    FAILING_STEP,
    INTERRUPT,
    LOADER_CLOSED,
    GRAPH_CLOSED,
    DATASET_LEFT
  }

  @AfterEach
  void nothingIsLeftBehind() {
    try (manager;
        graph) {
      SOON.untilAsserted(() -> assertThat(TestDevice.resources(manager)).isZero());
      SOON.until(() -> movers.stream().noneMatch(Thread::isAlive));
    }
  }

  private DeviceLoader batches(Loader loader, LongConsumer whileMoving) {
    return DeviceLoader.of(
        loader,
        manager,
        Transform.selfLoops(),
        Transform.of(
            batch -> {
              movers.add(Thread.currentThread());
              whileMoving.accept(batch.batch().number());
              return batch;
            }),
        Transform.symmetricNorm());
  }

  private static void pass(CountDownLatch latch, long millis, boolean mustOpen) {
    try {
      assertThat(latch.await(millis, TimeUnit.MILLISECONDS) || !mustOpen)
          .as("The latch opened")
          .isTrue();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static void pass(CountDownLatch latch) {
    pass(latch, 20_000, true);
  }

  @Test
  void theNextBatchIsMovedDuringTheStepAndNoneBeyondIt() {
    List<CountDownLatch> stepping =
        Stream.generate(() -> new CountDownLatch(1)).limit(BATCHES).toList();
    List<CountDownLatch> moved =
        Stream.generate(() -> new CountDownLatch(1)).limit(BATCHES).toList();
    AtomicLong lastBegun = new AtomicLong();
    Thread trainer = Thread.currentThread();
    try (Loader loader = Loader.of(graph, PLAN, FLOW)) {
      batches(
              loader,
              number -> {
                lastBegun.set(number);
                if (number > 0) {
                  pass(stepping.get((int) number - 1));
                }
                moved.get((int) number).countDown();
              })
          .forEach(
              0,
              batch -> {
                int number = (int) batch.batch().number();
                int next = Math.min(number + 1, BATCHES - 1);
                stepping.get(number).countDown();
                pass(moved.get(next));
                assertThat(lastBegun).hasValue(next);
                assertThat(Thread.currentThread()).isSameAs(trainer);
              });
    }
    assertThat(stepping).allMatch(latch -> latch.getCount() == 0);
    assertThat(movers).hasSize(1).doesNotContain(trainer);
  }

  @Test
  void orderAndDigestsAreTheLoadersAndTensorsAreTheirOwnBatchs() {
    Function<DeviceBatch, String> digest =
        batch -> {
          try (batch) {
            assertThat(batch.nodes("y").toLongArray())
                .isEqualTo(batch.batch().nodes().column("y").toLongArray());
            return batch.batch().digest();
          }
        };
    try (Loader loader = Loader.of(graph, PLAN, FLOW)) {
      DeviceLoader batches = batches(loader, number -> {});
      List<String> digests = new ArrayList<>();
      batches.forEach(0, batch -> digests.add(digest.apply(batch)));
      digests.addAll(batches.epoch(1).map(digest).collectList().block());
      assertThat(digests).hasSize(2 * BATCHES).isEqualTo(Fixtures.digests(graph, PLAN));
    }
  }

  @Test
  void anEpochWithNoBatchesEndsAtOnce() {
    try (Loader loader = Loader.of(graph, PLAN.batchSize(100).dropLast(true), FLOW)) {
      assertThat(batches(loader, number -> {}).epoch(0).count().block()).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "source, 0",
    "source, 4",
    "source, 9",
    "transform, 0",
    "transform, 4",
    "transform, 9",
    "fatal, 4"
  })
  void aFailureComesInItsBatchsTurn(String where, long failing) {
    MeddlingSource source =
        new MeddlingSource(
            graph,
            (number, answer) ->
                where.equals("source") && number == failing
                    ? answer.then(Mono.error(new Failure()))
                    : answer);
    Class<? extends Throwable> expected =
        where.equals("fatal") ? GraphFluxException.class : Failure.class;
    try (Loader loader = Loader.of(source, PLAN, FLOW)) {
      DeviceLoader batches =
          batches(
              loader,
              number -> {
                if (number == failing && where.equals("fatal")) {
                  throw new StackOverflowError();
                }
                failIf(number == failing);
              });
      List<Long> seen = new ArrayList<>();
      assertThatThrownBy(() -> batches.forEach(0, batch -> seen.add(batch.batch().number())))
          .isInstanceOf(expected);
      assertThat(seen).isEqualTo(LongStream.range(0, failing).boxed().toList());
      StepVerifier.create(batches.epoch(0).doOnNext(DeviceBatch::close))
          .expectNextCount(failing)
          .verifyError(expected);
      SOON.untilAsserted(() -> assertThat(loader.blocksInUse()).isZero());
    }
  }

  static Stream<Arguments> endings() {
    return Endings.all(Ending.values(), Stage.values());
  }

  @ParameterizedTest
  @MethodSource("endings")
  void everyBlockTensorAndThreadComesBack(Ending ending, Stage stage, int last) throws Exception {
    CountDownLatch moving = new CountDownLatch(1);
    MeddlingSource source =
        new MeddlingSource(
            graph,
            (number, answer) ->
                stage == Stage.AWAITED && number > last ? answer.then(Mono.never()) : answer);
    Loader loader = Loader.of(source, PLAN, FLOW);
    try (loader) {
      DeviceLoader batches =
          batches(
              loader,
              number -> {
                if (number == last + 1) {
                  moving.countDown();
                  pass(new CountDownLatch(1), stage == Stage.MOVING ? 30 : 0, false);
                }
              });
      end(
          ending,
          loader,
          batches,
          last,
          batch -> {
            if (batch.batch().number() == last && (stage == Stage.MOVING || stage == Stage.MOVED)) {
              pass(moving);
              if (stage == Stage.MOVED) {
                SOON.until(
                    () ->
                        movers.stream()
                            .allMatch(mover -> mover.getState() == Thread.State.WAITING));
              }
            }
            return batch.batch().number() == last;
          });
      SOON.untilAsserted(() -> assertThat(loader.blocksInUse()).isZero());
    }
    assertThat(loader.heldBytes()).isZero();
  }

  private void end(
      Ending ending, Loader loader, DeviceLoader batches, int last, Predicate<DeviceBatch> isLast)
      throws Exception {
    Flux<Boolean> raw =
        batches
            .epoch(0)
            .map(
                batch -> {
                  try (batch) {
                    return isLast.test(batch);
                  }
                });
    Consumer<Runnable> forEachUntil =
        action ->
            batches.forEach(
                0,
                batch -> {
                  if (isLast.test(batch)) {
                    action.run();
                  }
                });
    switch (ending) {
      case TAKE -> assertThat(raw.take(last + 1L).blockLast()).isTrue();
      case DISPOSE_FROM_OUTSIDE ->
          StepVerifier.create(raw).expectNextCount(last + 1L).thenCancel().verify();
      case FAILING_OPERATOR ->
          StepVerifier.create(raw.doOnNext(Endings::failIf).then()).verifyError(Failure.class);
      case FAILING_STEP ->
          assertThatThrownBy(() -> forEachUntil.accept(() -> failIf(true)))
              .isInstanceOf(Failure.class);
      case INTERRUPT -> {
        AtomicLong steps = new AtomicLong();
        assertThatThrownBy(
                () ->
                    batches.forEach(
                        0,
                        batch -> {
                          steps.incrementAndGet();
                          if (isLast.test(batch)) {
                            Thread.currentThread().interrupt();
                          }
                        }))
            .hasMessageContaining("interrupted");
        assertThat(Thread.interrupted()).isTrue();
        assertThat(steps).hasValue(last + 1L);
      }
      case LOADER_CLOSED ->
          assertThatThrownBy(() -> forEachUntil.accept(loader::close))
              .isInstanceOf(IllegalStateException.class);
      case GRAPH_CLOSED ->
          assertThatThrownBy(() -> forEachUntil.accept(graph::close))
              .isInstanceOf(IllegalStateException.class);
      case DATASET_LEFT -> {
        try (batches) {
          for (var batch :
              batches.dataset(DeviceBatch::toInputs, DeviceBatch::toInputs).getData(manager)) {
            if (isLast.test(DeviceBatch.from(batch.getData()))) {
              break;
            }
            batch.close();
          }
        }
      }
    }
    if (ending.compareTo(Ending.FAILING_STEP) >= 0) {
      // These return only when the manager may be closed.
      assertThat(TestDevice.resources(manager)).isZero();
    }
  }

  @Test
  void aCancelThatRacesWithTheHandOffLosesNothing() {
    try (Loader loader = Loader.of(graph, PLAN, FLOW)) {
      for (int round = 0; round < 100; round++) {
        CountDownLatch seen = new CountDownLatch(round % 4);
        Disposable stream =
            batches(loader, number -> {})
                .epoch(round)
                .subscribe(
                    batch -> {
                      batch.close();
                      seen.countDown();
                    });
        pass(seen);
        stream.dispose();
      }
      SOON.untilAsserted(() -> assertThat(loader.blocksInUse()).isZero());
    }
  }

  @Test
  void aBudgetOfOneBatchServesAStepThatOutlastsTheStallTimeoutButNotAHoarder() {
    long oneBatch;
    try (Loader loader = Loader.of(graph, PLAN.batchSize(7).dropLast(true), FLOW);
        Batch batch = loader.epoch(0).blockFirst()) {
      oneBatch = batch.byteSize();
    }
    try (Loader loader =
        Loader.of(
            graph,
            PLAN.batchSize(7).dropLast(true),
            FLOW.memory(oneBatch * 3 / 2).stallTimeout(Duration.ofMillis(20)))) {
      DeviceLoader batches = batches(loader, number -> {});
      List<Long> seen = new ArrayList<>();
      batches.forEach(
          0,
          batch -> {
            pass(new CountDownLatch(1), 200, false);
            seen.add(batch.batch().number());
          });
      assertThat(seen).containsExactly(0L, 1L);

      List<DeviceBatch> hoard = new ArrayList<>();
      assertThatThrownBy(() -> batches.epoch(0).doOnNext(hoard::add).blockLast())
          .hasMessageContaining("unclosed batches");
      hoard.forEach(DeviceBatch::close);
    }
  }
}
