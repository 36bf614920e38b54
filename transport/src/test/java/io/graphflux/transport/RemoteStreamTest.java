package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RemoteStreamTest {
  private static final Plan PLAN = Plan.nodes("all").fanout(5, 5).batchSize(100);

  private final Graph graph = RandomGraphs.communities(3000, 8, 64, 4, 1);

  static List<String> digests(SampleSource source, Plan plan, Flow flow) {
    try (Loader loader = Loader.of(source, plan, flow)) {
      List<String> digests = new ArrayList<>();
      loader.forEach(
          0, 2, batch -> digests.add(batch.epoch() + ":" + batch.number() + " " + batch.digest()));
      return digests;
    }
  }

  private List<String> localDigests(Plan plan) {
    return digests(SampleSource.of(graph), plan, Flow.defaults());
  }

  @Property(tries = 25, seed = "11")
  void workersGiveTheBatchesOfLocalThreads(@ForAll long seed) {
    Random random = new Random(seed);
    try (Graph typed = RandomGraphs.typed(seed);
        Worker a = Worker.start(typed, 0);
        Worker b = Worker.start(typed, 0);
        Worker c = Worker.start(typed, 0)) {
      Plan plan =
          Plan.nodes("train")
              .fanout(random.ints(random.nextInt(4), -1, 5).toArray())
              .replace(random.nextBoolean())
              .batchSize(1 + random.nextInt(20))
              .seed(seed);
      plan = random.nextBoolean() ? plan.columns("key", "e_id") : plan;
      List<String> local = digests(SampleSource.of(typed), plan, Flow.defaults());
      assertThat(digests(Workers.at(a.address()), plan, Flow.defaults()))
          .isNotEmpty()
          .isEqualTo(local);
      assertThat(digests(Workers.at(a.address(), b.address(), c.address()), plan, Flow.defaults()))
          .isEqualTo(local);
      assertThat(Workers.at(a.address()).info().toJson()).isEqualTo(typed.info().toJson());
    }
  }

  @Test
  void seedsKeepTheirOrderWhenOneOfThreeWorkersIsSlow() throws IOException {
    try (Worker a = Worker.start(graph, 0);
        Worker b = Worker.start(graph, 0);
        Worker c = Worker.start(graph, 0);
        Relay slow = new Relay(a.address());
        Loader loader =
            Loader.of(Workers.at(slow.address(), b.address(), c.address()), PLAN.noShuffle())) {
      slow.delay = Duration.ofMillis(10);
      long bytesBefore = slow.relayed.get();
      List<Integer> seeds = new ArrayList<>();
      loader.forEach(
          0,
          batch ->
              Arrays.stream(batch.nodes().column("n_id").toIntArray(), 0, batch.batchSize())
                  .forEach(seeds::add));
      assertThat(seeds).isEqualTo(IntStream.range(0, 3000).boxed().toList());
      assertThat(slow.relayed.get()).isGreaterThan(bytesBefore);
    }
  }

  @Test
  void budgetsOfBarelyOneBatchOnBothSidesChangeNoBatch() {
    Flow tight = Flow.defaults().memory(600_000).window(256);
    try (Worker worker = Worker.start(graph, 0, tight)) {
      assertThat(digests(Workers.at(worker.address()), PLAN, tight)).isEqualTo(localDigests(PLAN));
      await().until(() -> worker.blocksInUse() == 0);
    }
  }

  @Test
  void aBatchOverEitherBudgetIsAnErrorThatGivesItsSize() {
    try (Worker roomy = Worker.start(graph, 0);
        Worker tiny = Worker.start(graph, 0, Flow.defaults().memory(1000))) {
      assertThatThrownBy(
              () -> digests(Workers.at(roomy.address()), PLAN, Flow.defaults().memory(1000)))
          .hasMessageStartingWith("A batch needs");
      assertThatThrownBy(() -> digests(Workers.at(tiny.address()), PLAN, Flow.defaults()))
          .hasMessageStartingWith("Worker " + tiny.address() + ": A batch needs");
    }
  }

  @Test
  void aPlanThatTheWorkerForgotIsSentAgain() {
    try (Worker worker = Worker.start(graph, 0);
        Loader loader = Loader.of(Workers.at(worker.address()), PLAN)) {
      IntStream.rangeClosed(1, 70)
          .forEach(seed -> Loader.of(Workers.at(worker.address()), PLAN.seed(seed)).close());
      assertThat(
              loader
                  .map(0, batch -> "0:" + batch.number() + " " + batch.digest())
                  .collectList()
                  .block())
          .isEqualTo(localDigests(PLAN).subList(0, 30));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 7, 29})
  void cancellingLeavesNoBlockOnEitherSide(int taken) {
    try (Worker worker = Worker.start(graph, 0)) {
      Loader loader = Loader.of(Workers.at(worker.address()), PLAN, Flow.defaults().window(8));
      assertThat(loader.map(0, Batch::number).take(taken).count().block()).isEqualTo(taken);
      await().until(() -> worker.blocksInUse() == 0);
      loader.close();
      await().until(() -> loader.heldBytes() == 0);
    }
  }

  @Test
  void batchesAreNeverSignalledOnAnEventLoop() {
    try (Worker worker = Worker.start(graph, 0);
        Loader loader = Loader.of(Workers.at(worker.address()), PLAN)) {
      assertThat(
              loader
                  .map(0, batch -> Thread.currentThread().getName())
                  .distinct()
                  .collectList()
                  .block())
          .singleElement()
          .asString()
          .startsWith("graphflux-trainer");
    }
  }
}
