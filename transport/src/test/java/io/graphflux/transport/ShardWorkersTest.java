package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.batch.Batch;
import io.graphflux.feature.FeatureSource;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Preload;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import io.graphflux.stream.SampleSource;
import io.graphflux.transport.internal.client.Peers;
import io.graphflux.transport.internal.server.ServedGraph;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.ref.WeakReference;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Sinks;

/** Workers that each hold some shards, and ask each other for the rest. */
@Tag("slow")
class ShardWorkersTest {
  private static final Graph GRAPH = RandomGraphs.communities(3000, 10, 16, 3, 1);
  private static final Graph WIDE = RandomGraphs.communities(3000, 10, 256, 3, 1);
  private static final Plan PLAN =
      Plan.nodes("all").fanout(5, 5, 5).batchSize(100).columns("x", "y", "e_id");

  @TempDir Path folder;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final Sinks.Many<List<String>> addresses = Sinks.many().replay().latest();
  private final List<Worker> workers = new ArrayList<>();
  private long workersCache;
  private Flow flow = Flow.defaults().threads(1).metrics(registry);

  @AfterEach
  void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
    workers.clear();
  }

  private Path saved(Graph graph, int shards) {
    Path store = folder.resolve(graph.info().version());
    ShardedStore.save(graph, store, shards, AdjacencyFormat.CSR);
    return store;
  }

  private Worker start(Path store, Integer... shards) {
    return startOn(0, store, shards);
  }

  private Worker startOn(int port, Path store, Integer... shards) {
    ShardedStore held = ShardedStore.open(store, Set.of(shards), Preload.NO);
    opened.push(held);
    Worker worker =
        Worker.start(
            held,
            all().rowCache(workersCache),
            new InetSocketAddress("127.0.0.1", port),
            flow,
            Access.defaults());
    opened.push(worker);
    workers.add(worker);
    addresses.tryEmitNext(workers.stream().map(Worker::address).toList());
    return worker;
  }

  private Workers all() {
    return Workers.at(addresses.asFlux());
  }

  private static List<String> whole(Graph graph, Plan plan) {
    return Growing.digests(SampleSource.of(graph), plan);
  }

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

  private double total(String counter) {
    return registry.find("graphflux.worker." + counter).counters().stream()
        .mapToDouble(Counter::count)
        .sum();
  }

  /** The bytes that an epoch takes from shards, after checking its batches. */
  private double bytesOfAnEpoch(Loader loader, List<String> expected) {
    double before = total("shard.bytes");
    assertThat(Growing.digests(loader)).isEqualTo(expected);
    return total("shard.bytes") - before;
  }

  @Test
  void rowsGoStraightFromTheirShardsToATrainerThatKnowsAllWorkers() {
    Path store = saved(WIDE, 3);
    IntStream.range(0, 3).forEach(shard -> start(store, shard));
    List<String> expected = whole(WIDE, PLAN);

    try (Loader loader = Loader.of(all().rowCache(0), PLAN)) {
      bytesOfAnEpoch(loader, expected);
      double before = total("bytes");
      double fromShards = bytesOfAnEpoch(loader, expected);

      assertThat(total("bytes") - before).isPositive().isLessThan(fromShards / 10);
    }
  }

  @Test
  void aTrainersCacheSparesTheBytesOfItsHotRowsAndChangesNoBatch() {
    Path store = saved(WIDE, 3);
    IntStream.range(0, 3).forEach(shard -> start(store, shard));
    List<String> expected = whole(WIDE, PLAN);
    double uncached;
    try (Loader loader = Loader.of(all().rowCache(0), PLAN)) {
      bytesOfAnEpoch(loader, expected);
      uncached = bytesOfAnEpoch(loader, expected);
    }

    try (Loader half = Loader.of(all().rowCache(3000 * 512), PLAN);
        Loader full = Loader.of(all(), PLAN)) {
      await().until(() -> bytesOfAnEpoch(half, expected) < 0.6 * uncached);
      await().until(() -> bytesOfAnEpoch(full, expected) < 0.1 * uncached);
      assertThat(bytesOfAnEpoch(half, expected)).isGreaterThan(0.2 * uncached);
    }
  }

  @Test
  void aWorkersCacheServesATrainerThatKnowsOnlyItAndTakesInAFurtherColumn() {
    workersCache = 1 << 30;
    Path store = saved(WIDE, 3);
    Workers one = Workers.at(start(store, 0).address());
    start(store, 1, 2);

    for (Plan plan : List.of(PLAN.columns("y"), PLAN)) {
      List<String> expected = whole(WIDE, plan);
      try (Loader ids =
              Loader.of(
                  one, plan.columns(plan.equals(PLAN) ? new String[] {"e_id"} : new String[0]));
          Loader loader = Loader.of(one, plan)) {
        double before = total("shard.bytes");
        Growing.digests(ids);
        double forIds = total("shard.bytes") - before;
        await().until(() -> bytesOfAnEpoch(loader, expected) < 1.05 * forIds);
      }
    }
  }

  @Test
  void batchesComeWholeOnceTheOnlyListedWorkerOfAShardIsGone() {
    Path store = saved(GRAPH, 2);
    Worker asked = start(store, 0);
    Worker listed = start(store, 1);
    start(store, 1);
    List<String> expected = whole(GRAPH, PLAN);

    try (Loader loader =
        Loader.of(Workers.at(asked.address(), listed.address()).rowCache(0), PLAN)) {
      bytesOfAnEpoch(loader, expected);
      listed.close();
      assertThat(Growing.digests(loader)).isEqualTo(expected);
    }
  }

  @Test
  void aLoaderClosesAtOnceWhileAShardKeepsItWaitingForRows() throws Exception {
    Path store = saved(GRAPH, 2);
    Worker asked = start(store, 0);
    try (Relay relay = new Relay(start(store, 1).address())) {
      Workers listed = Workers.at(asked.address(), relay.address()).timeout(Duration.ofMinutes(1));
      Loader loader = Loader.of(listed.rowCache(0), PLAN);
      opened.push(loader);
      bytesOfAnEpoch(loader, whole(GRAPH, PLAN));
      CountDownLatch waits = new CountDownLatch(1);
      relay.editRequest =
          request -> {
            if (request.startsWith("POST /v1/shards/")) {
              relay.deafAfter = 0;
              waits.countDown();
              return "";
            }
            return request;
          };
      loader.map(0, Batch::number).onErrorComplete().subscribe();
      waits.await();

      assertThat(CompletableFuture.runAsync(loader::close)).succeedsWithin(Duration.ofSeconds(5));
    }
  }

  @Test
  void aStoreThatStaysOpenKeepsNoCacheOfAClosedWorker() {
    try (ShardedStore store = ShardedStore.open(saved(GRAPH, 2), Set.of(0), Preload.NO)) {
      // A cache refers to the peers that fill it.
      WeakReference<Peers> peers = serveAndClose(store);

      await()
          .until(
              () -> {
                System.gc();
                return peers.refersTo(null);
              });
    }
  }

  private WeakReference<Peers> serveAndClose(ShardedStore store) {
    Peers peers = all().asPeers(store.shards());
    ServedGraph.of(store.shards(), peers, peers::close).close();
    return new WeakReference<>(peers);
  }

  @Test
  void cachedRowsOfAnyWidthAndTypeChangeNoBatch() {
    Random random = new Random(1);
    GraphBuilder builder = RandomGraphs.communities(333, 4, 1, 2, 1).toBuilder();
    builder.nodes("none", 0).nodes("few", 1);
    Map.of("node", 333, "none", 0, "few", 1)
        .forEach(
            (nodes, count) -> {
              for (int width : new int[] {0, 1, 3, 8, 9, 70}) {
                byte[] bytes = new byte[count * width];
                random.nextBytes(bytes);
                Region rows = Space.COLLECTED.allocate(bytes.length);
                rows.put(0, bytes);
                builder.nodeColumn(
                    nodes,
                    "c" + width,
                    new Column(
                        ColumnType.of(ElementType.UINT8, width),
                        Rows.of(rows, count, width),
                        Lifetime.COLLECTED,
                        null));
              }
            });
    Graph graph = builder.build();
    Plan plan = Plan.nodes("all").nodeType("node").fanout(4, 4).batchSize(50);
    List<String> expected = whole(graph, plan);
    workersCache = 5000;
    Path store = saved(graph, 3);
    IntStream.range(0, 3).forEach(shard -> start(store, shard));

    for (Workers source :
        List.of(
            all().rowCache(1), all().rowCache(5000), all(), Workers.at(workers.get(0).address()))) {
      try (Loader loader = Loader.of(source, plan)) {
        IntStream.range(0, 8).forEach(epoch -> bytesOfAnEpoch(loader, expected));
      }
    }
  }

  @Test
  void aTrainerWithMemoryForOneBatchGetsItsRowsFromShardsAndLeavesNoThread() {
    Path store = saved(WIDE, 3);
    IntStream.range(0, 3).forEach(shard -> start(store, shard));
    List<String> expected = whole(WIDE, PLAN);
    long largest;
    try (Loader loader = Loader.of(WIDE, PLAN)) {
      largest = loader.map(0, Batch::byteSize).reduce(Math::max).block();
    }
    Set<Thread> before = Thread.getAllStackTraces().keySet();

    try (Loader loader = Loader.of(all(), PLAN, Flow.defaults().memory(largest).window(8))) {
      bytesOfAnEpoch(loader, expected);
      loader.map(0, Batch::number).take(3).blockLast();
    }

    await()
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> !before.contains(thread))
                    .noneMatch(
                        thread -> thread.getName().matches("graphflux-(fleet|row-cache).*")));
  }

  @Test
  void aColumnOfYourOwnJoinsThoseThatComeFromShards() {
    Path store = saved(GRAPH, 2);
    IntStream.range(0, 2).forEach(shard -> start(store, shard));
    FeatureSource ids =
        request ->
            IntStream.range(0, request.size())
                .forEach(row -> request.rows().putLong(row * Long.BYTES, request.id(row)));
    UnaryOperator<SampleSource> with =
        source -> source.withFeatures("node", "y", ColumnType.of(ElementType.INT64), "1", ids);

    assertThat(Growing.digests(with.apply(all()), PLAN))
        .isEqualTo(Growing.digests(with.apply(SampleSource.of(GRAPH)), PLAN));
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
