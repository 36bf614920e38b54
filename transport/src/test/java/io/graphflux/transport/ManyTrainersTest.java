package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Json;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.netty.http.client.HttpClient;

/** One worker, and clients that are greedy, leave, or stop reading. */
@Timeout(60)
@Tag("slow")
class ManyTrainersTest {
  /** Its samples of 16 MiB are far more than a connection's buffers hold. */
  private static final Plan LARGE = Plan.nodes("all").fanout(0).batchSize(1024).columns("x");

  private static final Graph GRAPH =
      Graph.builder()
          .edges(new int[] {0}, new int[] {2047})
          .nodeColumn("x", Column.of(new float[2048 * 4096], 4096))
          .build();

  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final Flow flow = Flow.defaults().threads(1).memory(17 << 20).metrics(registry);
  private final Worker worker = Worker.start(GRAPH, 0, flow);
  private final List<Request> requests = new ArrayList<>();

  @AfterEach
  void leaveNothingHeld() throws IOException {
    for (Request request : requests) {
      request.close();
    }
    await().until(() -> worker.blocksInUse() == 0);
    worker.close();
    assertThat(registry.getMeters()).isEmpty();
  }

  private String route(Plan plan) throws IOException {
    return "GET " + Request.firstBatch(worker, plan);
  }

  private Request ask(String route, String client) throws IOException {
    requests.add(new Request(worker, route, "", "GraphFlux-Client: " + client));
    return requests.get(requests.size() - 1);
  }

  private void awaitGauge(String name, int value) {
    await()
        .pollInterval(Duration.ofMillis(5))
        .untilAsserted(
            () ->
                assertThat(registry.get("graphflux.worker." + name).gauge().value())
                    .isEqualTo(value));
  }

  @Test
  void aGreedyClientDoesNotCrowdOutAModestOne() throws IOException {
    Graph graph = RandomGraphs.communities(20_000, 20, 1, 2, 1);
    Plan plan = Plan.nodes("all").fanout(15, 10).batchSize(2000).columns();
    AtomicInteger greedy = new AtomicInteger();
    try (Worker shared = Worker.start(graph, 0, Flow.defaults().threads(1));
        Loader modest = Loader.of(Workers.at(shared.address()), plan)) {
      String route = Request.firstBatch(shared, plan);
      modest.forEach(0, batch -> {});
      Disposable flood =
          Flux.range(0, 32)
              .flatMap(
                  nth ->
                      HttpClient.newConnection()
                          .get()
                          .uri("http://" + shared.address() + route)
                          .responseContent()
                          .then()
                          .doOnSuccess(done -> greedy.incrementAndGet())
                          .onErrorComplete()
                          .repeat())
              .subscribe();
      try {
        await().until(() -> greedy.get() > 0);
        greedy.set(0);
        modest.forEach(1, 6, batch -> {});
        // In order of arrival, it would get 16 for each of the modest one's 50.
        assertThat(greedy).hasValueBetween(10, 300);
      } finally {
        flood.dispose();
      }
    }
  }

  @Test
  void theWorkOfAClientThatLeavesIsDropped() throws IOException {
    String route = route(LARGE);
    Request holder = ask(route, "a");
    holder.head();
    for (int nth = 0; nth < 5; nth++) {
      ask(route, "a");
    }
    awaitGauge("queue.depth", 5);

    for (Request waiting : requests.subList(1, 6)) {
      waiting.close();
    }
    awaitGauge("queue.depth", 0);
    holder.close();
    awaitGauge("clients", 0);

    assertThat(registry.find("graphflux.worker.refusals").meters()).isEmpty();
    assertThat(registry.find("graphflux.worker.batches").meters()).isEmpty();
    assertThat(registry.get("graphflux.worker.stage").tag("stage", "sample").timer().count())
        .isOne();
  }

  @Test
  void aRequestThatHasWaitedTooLongIsRefusedWithAHint() throws IOException {
    String route = route(LARGE);
    Request holder = ask(route, "a");
    holder.head();
    Request waiting = ask(route, "a");

    assertThat(waiting.head()).contains(" 503 ", "retry-after: 1");
    assertThat(Json.parse(waiting.body()).get("retry_after_ms").int64()).isBetween(1L, 1000L);
    assertThat(
            registry.get("graphflux.worker.refusals").tag("cause", "overloaded").counter().count())
        .isOne();
    assertThat(holder.body().length)
        .as("a slow client that is in nobody's way")
        .isEqualTo(holder.length());
  }

  @Test
  void aClientThatStopsReadingCannotStarveAnotherOfABudgetOfOneSample() throws IOException {
    String route = route(LARGE);
    Request deaf = ask(route, "deaf");
    deaf.head();
    for (int nth = 0; nth < 20; nth++) {
      ask(route, "deaf");
    }
    awaitGauge("queue.depth", 20);

    try (Loader loader = Loader.of(Workers.at(worker.address()), LARGE)) {
      assertThat(loader.epochs(0, 3).doOnNext(Batch::close).count().block()).isEqualTo(6);
    }

    assertThat(deaf.body().length).isLessThan(deaf.length());
    assertThat(registry.get("graphflux.worker.refusals").tag("cause", "stalled").counter().count())
        .as("the times that it held the others up")
        .isOne();
    assertThat(registry.get("graphflux.worker.memory.bytes").gauge().value())
        .isLessThanOrEqualTo(flow.memory());
  }

  @Test
  void aSampleOverTheWorkersBudgetIsAnErrorThatGivesItsSize() {
    try (Loader loader = Loader.of(Workers.at(worker.address()), LARGE.batchSize(2048))) {
      assertThatThrownBy(() -> loader.forEach(0, batch -> {}))
          .hasMessageContainingAll(worker.address(), "A batch needs 32", "--memory");
    }
  }

  @Test
  void cancellingOrFailingAtAnyStepLeavesNothingHeldOnEitherSide() {
    Flow client = Flow.defaults().window(6).memory(9 << 20);
    for (int steps = 0; steps < 12; steps++) {
      Loader loader =
          Loader.of(
              Workers.at(worker.address()), LARGE.batchSize(128), client.ordered(steps % 3 > 0));
      Flux<Batch> closed = loader.epochs(0, 9).doOnNext(Batch::close);
      try (loader) {
        int last = steps;
        if (steps % 2 == 0) {
          closed.take(steps).blockLast();
        } else {
          assertThatThrownBy(() -> closed.index((nth, batch) -> 1 / (last - nth)).blockLast())
              .isInstanceOf(ArithmeticException.class);
        }
      }
      await()
          .pollInterval(Duration.ofMillis(2))
          .until(() -> loader.heldBytes() == 0 && worker.blocksInUse() == 0);
    }
  }

  @Test
  void drainingEndsAfterItsTimeThoughAClientNeverReads() throws IOException {
    Request deaf = ask(route(LARGE), "deaf");
    deaf.head();

    worker.drain(Duration.ofMillis(100));

    assertThat(deaf.body().length).isLessThan(deaf.length());
  }

  @Test
  void bothSidesCountUnderTheDocumentedNames() throws IOException {
    MeterRegistry own = new SimpleMeterRegistry();
    try (Loader loader =
        Loader.of(
            Workers.at(worker.address()),
            LARGE.batchSize(256).columns(),
            Flow.defaults().metrics(own))) {
      loader.forEach(0, batch -> {});
      awaitGauge("clients", 0);
      String text = Request.answer(worker, "GET /metrics", "").replaceAll(",?worker=\"\\d+\"", "");

      assertThat(text)
          .contains(
              "text/plain",
              "graphflux_worker_batches_total{} 8.0",
              "graphflux_worker_plans_total{} 1.0",
              "graphflux_worker_queue_depth{} 0.0",
              "graphflux_worker_clients{} 0.0",
              "graphflux_worker_memory_bytes{}",
              "graphflux_worker_bytes_total{} "
                  + own.get("graphflux.loader.bytes").counter().count());
      for (String stage : List.of("queue", "sample", "gather", "transfer")) {
        assertThat(text)
            .contains("graphflux_worker_stage_seconds_count{stage=\"" + stage + "\"} 8");
        assertThat(own.get("graphflux.loader.stage").tag("stage", stage).timer().count())
            .isEqualTo(8);
      }
    }
  }
}
