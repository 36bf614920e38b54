package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Json;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class OnDemandTest {
  private static final Plan NODES = Plan.nodes().fanout(-1, -1).columns("y");

  @TempDir Path folder;

  private LiveGraph graph;
  private Worker worker;

  @BeforeEach
  void start() {
    graph = Growing.create(folder.resolve("g"), Retention.defaults());
    worker = Worker.start(graph, 0);
  }

  @AfterEach
  void stop() {
    worker.close();
    graph.close();
  }

  private OnDemand open(boolean remote, Plan plan) {
    return OnDemand.of(remote ? Workers.at(worker.address()) : SampleSource.of(graph), plan);
  }

  private static long[] ids(OnDemand sampler, Query query) {
    try (Batch batch = sampler.get(query)) {
      return batch.nodes().column("n_id").toLongArray();
    }
  }

  private static String digest(OnDemand sampler, Query query) {
    try (Batch batch = sampler.get(query)) {
      return batch.digest();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aQuerySeesTheLatestCommitOrTheOneThatItNames(boolean remote) {
    try (OnDemand sampler = open(remote, NODES)) {
      assertThat(ids(sampler, Query.nodes("a"))).containsExactly(0, 1, 2, 3);
      Growing.grow(graph, 2);
      assertThat(ids(sampler, Query.nodes("a"))).containsExactly(0, 1, 2, 4, 5, 3);
      assertThat(ids(sampler, Query.nodes("a").commit(1))).containsExactly(0, 1, 2, 4, 3);
      assertThat(ids(sampler, Query.nodes("n2", "b"))).containsExactly(5, 1, 3);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTimeHidesWhatCameAtOrAfterIt(boolean remote) {
    try (OnDemand sampler = open(remote, NODES.time("time"))) {
      assertThat(ids(sampler, Query.nodes("a").time(2))).containsExactly(0, 1, 3);
      assertThat(ids(sampler, Query.nodes("a", "b").time(1, 2))).containsExactly(0, 1, 3);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void broughtEventsAreSampledAndNotStored(boolean remote) {
    Query payment =
        Query.nodes("new")
            .events(Event.node("new").with("y", 77), Event.edge("b", "new").with("time", 5));
    try (OnDemand sampler = open(remote, NODES);
        Batch batch = sampler.get(payment)) {
      assertThat(batch.nodes().column("y").toLongArray()).containsExactly(77, 11, 13);
      assertThat(graph.latest()).isZero();
      assertThatThrownBy(() -> sampler.get(Query.nodes("new")))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("\"new\" is not a key");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUnknownKeyCanBeAnIsolatedMarkedSeed(boolean remote) {
    try (OnDemand nodes = open(remote, NODES);
        OnDemand links =
            open(
                remote,
                Plan.links(graph.info().relations().keySet().iterator().next()).fanout(-1));
        Batch batch = nodes.get(Query.nodes("x", "b", "x").isolateUnknown());
        Batch pairs =
            links.get(Query.links(List.of("a", "a"), List.of("x", "d")).isolateUnknown())) {
      assertThat(batch.seeds().column("known").toLongArray()).containsExactly(0, 1, 0);
      assertThat(batch.nodes().column("n_id").toLongArray()).containsExactly(4, 1, 4, 3);
      assertThat(pairs.seeds().column("known").toLongArray()).containsExactly(0, 1);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aQueryThatDoesNotFitIsAWrongCall(boolean remote) {
    try (OnDemand sampler = open(remote, NODES)) {
      Map.of(
              Query.link("a", "b"), "plan is of nodes",
              Query.nodes("a").time(3), "would hide nothing",
              Query.nodes("a").events(Event.node("a").with("nothing", 1)), "nothing")
          .forEach(
              (query, words) ->
                  assertThatThrownBy(() -> sampler.get(query))
                      .isInstanceOf(IllegalArgumentException.class)
                      .hasMessageContaining(words));
    }
    assertThatThrownBy(() -> open(remote, NODES.columns("z")))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("\"z\"");
  }

  @Test
  void onAFixedGraphAQueryIsTheFirstBatchOfALoaderOnItsKeys() {
    Graph fixed = RandomGraphs.communities(3000, 20, 64, 2, 1);
    Plan plan = Plan.nodes().fanout(10, 10).seed(3);
    List<String> keys = IntStream.range(0, 40).mapToObj(Integer::toString).toList();
    String expected =
        Growing.digests(
                SampleSource.of(fixed),
                plan.noShuffle().seedTable(Frame.of(40, Map.of("key", Column.of(keys)))))
            .get(0);
    try (Worker served = Worker.start(fixed, 0);
        OnDemand local = OnDemand.of(SampleSource.of(fixed), plan);
        OnDemand remote = OnDemand.of(Workers.at(served.address()), plan)) {
      Query query = Query.nodes(keys);
      assertThat(digest(local, query)).isEqualTo(expected).isEqualTo(digest(remote, query));
      assertThat(digest(remote, query.draw(7)))
          .isEqualTo(digest(local, query.draw(7)))
          .isNotEqualTo(expected);
      Query stranger = Query.nodes("3000").isolateUnknown();
      assertThat(ids(remote, stranger)).containsExactly(3000);
    }
  }

  @Test
  void manyQueriesAtOnceSurviveAWorkersEndAndNeverReachAForeignOne() {
    Growing.grow(graph, 3);
    Worker second = Worker.start(graph, 0);
    try (Worker foreign = Worker.start(Growing.base(), 0);
        OnDemand local = open(false, NODES.fanout(2));
        OnDemand remote =
            OnDemand.of(
                Workers.at(second.address(), worker.address(), foreign.address()),
                NODES.fanout(2))) {
      List<String> digests =
          Flux.range(0, 300)
              .flatMapSequential(
                  draw ->
                      (draw == 100
                              ? Mono.fromRunnable(second::close)
                                  .subscribeOn(Schedulers.boundedElastic())
                              : Mono.empty())
                          .then(remote.sample(Query.nodes("a").draw(draw))),
                  8)
              .map(
                  batch -> {
                    try (batch) {
                      return batch.digest();
                    }
                  })
              .collectList()
              .block();
      assertThat(digests)
          .isEqualTo(
              IntStream.range(0, 300)
                  .mapToObj(draw -> digest(local, Query.nodes("a").draw(draw)))
                  .toList());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void openBatchesCountAgainstTheBudgetAndCancelledOnesDoNot(boolean remote) {
    SampleSource source = remote ? Workers.at(worker.address()) : SampleSource.of(graph);
    long one;
    try (OnDemand sampler = OnDemand.of(source, NODES)) {
      sampler.get(Query.nodes("a")).close();
      one = sampler.heldBytes();
    }
    Flow flow = Flow.defaults().memory(one).stallTimeout(Duration.ofMillis(700));
    try (OnDemand sampler = OnDemand.of(source, NODES, flow)) {
      for (int i = 0; i < 100; i++) {
        sampler.sample(Query.nodes("a")).subscribe(Batch::close).dispose();
      }
      Batch held = sampler.get(Query.nodes("a"));
      assertThatThrownBy(() -> sampler.get(Query.nodes("a")))
          .hasMessageContaining("1 unclosed batches");
      CompletableFuture<Batch> waiting = sampler.sample(Query.nodes("a")).toFuture();
      held.close();
      waiting.join().close();
    }
  }

  @Test
  void aMalformedBodyIsRefusedWithItsCause() throws IOException {
    String route;
    try (Request post = new Request(worker, "POST /v1/plans?seeds=none", NODES.toJson())) {
      route = "POST /v1/plans/" + Json.parse(post.body()).get("id").text() + "/samples";
    }
    Map<String, String> causes =
        Map.of(
            "{", "not valid JSON",
            "{\"keys\":[]}", "at least one seed",
            "{\"key\":[\"a\"]}", "unknown key",
            "{\"keys\":[\"a\"],\"unknown\":\"skip\"}", "error or isolated",
            "{\"keys\":[\"a\"],\"time\":\"noon\"}", "noon",
            "{\"src\":[\"a\"],\"dst\":[]}", "equally many",
            "{\"keys\":[\"a\"],\"events\":[3]}", "JSON object");
    for (Map.Entry<String, String> cause : causes.entrySet()) {
      assertThat(Request.answer(worker, route, cause.getKey()))
          .startsWith("http/1.1 400")
          .contains(cause.getValue());
    }
    assertThat(Request.answer(worker, route, "{\"keys\":[\"a\"]}"))
        .startsWith("http/1.1 200")
        .contains("graphflux-graph: " + graph.info().version());
  }
}
