package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Mix;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.shard.ShardedStore;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import io.graphflux.stream.SampleSource;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Workers that each hold some shards, and ask each other for the rest. */
@Tag("slow")
class ShardWorkersTest extends ShardCluster {
  @Test
  void randomPlansGiveTheWholeGraphsBatches() throws Exception {
    for (int seed = 0; seed < 6; seed++) {
      Random random = new Random(Mix.scramble(seed));
      Graph graph = EveryKindTest.timedGraph(seed, random);
      int count = seed % 2 == 0 ? 2 : 5;
      Path store = saved(graph, count);
      IntStream.range(0, count).forEach(shard -> start(store, shard));
      Stream.generate(() -> EveryKindTest.anyPlan(graph, random))
          .filter(plan -> !plan.spec().has(PlanKey.NEGATIVES_BY_DEGREE))
          .limit(10)
          .forEach(
              plan ->
                  assertThat(Growing.digests(all(), plan))
                      .as(plan.toJson())
                      .isNotEmpty()
                      .isEqualTo(whole(graph, plan)));
      closeAll();
    }
  }

  @Test
  void aTypedBatchTakesOneRequestToEachOtherShardForEachHopAndOneToGather() {
    Relation again = new Relation("node", "again", "node");
    Graph graph =
        GRAPH.toBuilder()
            .edges(again, GRAPH.destinations(Relation.DEFAULT), GRAPH.sources(Relation.DEFAULT))
            .build();
    Path store = saved(graph, 4);
    Worker asked = start(store, 0);
    IntStream.range(1, 4).forEach(shard -> start(store, shard));

    List<String> digests = Growing.digests(Workers.at(asked.address()), PLAN);

    assertThat(digests).hasSize(30).isEqualTo(whole(graph, PLAN));
    assertThat(total("shard.requests")).isEqualTo(30 * (3 + 1) * 3);
  }

  @Test
  void workersWithOneThreadAndLittleMemoryServeEachOtherWhileAllAreBusy() {
    flow = flow.memory(600 << 10);
    Path store = saved(GRAPH, 3);
    IntStream.range(0, 3).forEach(shard -> start(store, shard));

    try (Loader loader = Loader.of(all(), PLAN, Flow.defaults().window(16))) {
      assertThat(Growing.digests(loader)).isEqualTo(whole(GRAPH, PLAN));
    }
    await().until(() -> workers.stream().allMatch(worker -> worker.blocksInUse() == 0));
  }

  @Test
  void aShardsSecondWorkerTakesOver() {
    Path store = saved(GRAPH, 2);
    Worker asked = start(store, 0);
    List<Worker> twins = List.of(start(store, 1), start(store, 1));
    List<String> digests = new ArrayList<>();

    try (Loader loader = Loader.of(Workers.at(asked.address()), PLAN)) {
      loader.forEach(
          0,
          batch -> {
            digests.add(batch.digest());
            if (batch.number() == 10) {
              twins.get(0).close();
            }
          });
    }
    assertThat(digests).isEqualTo(whole(GRAPH, PLAN));
  }

  @Test
  void aShardWithNoWorkerIsNamedAndTheStreamGoesOnOnceItHasOne() {
    Path store = saved(GRAPH, 3);
    start(store, 0, 1);
    start(store, 2).close();

    assertThatThrownBy(() -> Growing.digests(all().patience(Duration.ofMillis(100)), PLAN))
        .hasMessageContaining("Shard 2 has no live worker");
    CompletableFuture<List<String>> waiting =
        CompletableFuture.supplyAsync(() -> Growing.digests(all(), PLAN));
    start(store, 2);
    assertThat(waiting.join()).isEqualTo(whole(GRAPH, PLAN));
  }

  @Test
  void aPeerThatRestartsUnnoticedWithAFurtherShardIsAskedForIt() {
    Path store = saved(GRAPH, 3);
    Workers asked = Workers.at(start(store, 0).address()).patience(Duration.ofSeconds(5));
    Worker heir = start(store, 1);
    Worker lost = start(store, 2);
    assertThat(Growing.digests(asked, PLAN)).hasSize(30);

    lost.close();
    heir.close();
    startOn(URI.create("http://" + heir.address()).getPort(), store, 1, 2);

    assertThat(Growing.digests(asked, PLAN)).isEqualTo(whole(GRAPH, PLAN));
  }

  @Test
  void aPeersOwnFaultIsToldWithItsShardAndAddress() {
    Path store = saved(GRAPH, 2);
    Worker asked = start(store, 0);
    flow = flow.memory(1 << 10);
    Worker cramped = start(store, 1);

    assertThatThrownBy(() -> Growing.digests(Workers.at(asked.address()), PLAN))
        .hasMessageContainingAll("Shard 1 failed. Worker " + cramped.address(), "Raise --memory");
  }

  @Test
  void aPeerOfAnotherGraphOrDivisionIsNeverAsked() {
    Path store = saved(GRAPH, 2);
    Worker asked = start(store, 0);
    start(saved(RandomGraphs.communities(3000, 10, 16, 3, 2), 2), 1);
    ShardedStore.save(GRAPH, folder.resolve("three"), 3);
    start(folder.resolve("three"), 1);
    start(store, 1);

    assertThat(Growing.digests(Workers.at(asked.address()), PLAN)).isEqualTo(whole(GRAPH, PLAN));
  }

  @Test
  void seedsOnDemandAreFoundOnAnyShard() {
    Path store = saved(Growing.base(), 2);
    start(store, 0);
    start(store, 1);
    Plan plan = Plan.nodes().fanout(2, 2);

    try (OnDemand sharded = OnDemand.of(all(), plan);
        OnDemand whole = OnDemand.of(SampleSource.of(Growing.base()), plan);
        Batch found = sharded.get(Query.nodes("b", "a"));
        Batch expected = whole.get(Query.nodes("b", "a"))) {
      assertThat(found.digest()).isEqualTo(expected.digest());
      assertThatIllegalArgumentException()
          .isThrownBy(() -> sharded.get(Query.nodes("z")))
          .withMessageContaining("\"z\" is not a key");
    }
  }

  @Test
  void aMalformedRequestToAShardIsRefused() throws Exception {
    Worker worker = start(saved(GRAPH, 2), 0);
    HttpClient http = HttpClient.newHttpClient();
    Random random = new Random(1);
    for (int nth = 0; nth < 200; nth++) {
      ByteBuffer body =
          ByteBuffer.allocate(8 + 4 * random.nextInt(8))
              .order(ByteOrder.LITTLE_ENDIAN)
              .putInt(1 + nth % 5)
              .putInt(1 + random.nextInt(2));
      while (body.hasRemaining()) {
        body.putInt(random.nextBoolean() ? random.nextInt() : 1 + random.nextInt(3));
      }
      HttpRequest request =
          HttpRequest.newBuilder(
                  URI.create("http://" + worker.address() + "/v1/shards/" + nth % 2 + "?of=2"))
              .POST(HttpRequest.BodyPublishers.ofByteArray(body.array()))
              .build();
      assertThat(http.send(request, HttpResponse.BodyHandlers.ofString()).statusCode())
          .isEqualTo(nth % 2 == 0 ? 400 : 409);
    }
  }
}
