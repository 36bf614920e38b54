package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphflux.batch.Batch;
import io.graphflux.feature.FeatureSource;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.Plan;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Preload;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import io.graphflux.transport.internal.client.Peers;
import io.graphflux.transport.internal.server.ServedGraph;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** How rows travel from shards to a trainer, and the caches on their way. */
@Tag("slow")
class ShardRowsTest extends ShardCluster {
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
}
