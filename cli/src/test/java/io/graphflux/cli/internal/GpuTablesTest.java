package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.feature.FeatureSource;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.gpu.internal.FeatureCache;
import io.graphflux.gpu.internal.GpuBatch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Setting;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Sample;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Preload;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleOn;
import io.graphflux.stream.SampleSource;
import io.graphflux.stream.internal.Pull;
import io.graphflux.transport.Worker;
import io.graphflux.transport.Workers;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Sinks;

/** A GPU gives the CPU's batches, whatever it holds. */
@Tag("gpu")
@Tag("slow")
class GpuTablesTest {
  private static final long WHOLE = 1L << 30;
  private static final Graph GRAPH = RandomGraphs.communities(4000, 8, 64, 4, 1);
  private static final long FEATURE_BYTES = 4000 * (64 * 4 + 8);
  private static final Plan PLAN = Plan.nodes("all").fanout(4, 4).batchSize(200).shuffle(3);

  @RegisterExtension final TestGpu gpu = new TestGpu();
  @TempDir Path folder;

  private void assertEqualForNoneSomeAndAll(SampleSource source, Plan plan, long some) {
    List<String> expected = TestGpu.onTheCpu(source, plan);
    List<TestGpu.Seen> seen =
        Stream.of(0L, some, WHOLE).map(bytes -> gpu.stream(source, plan, bytes)).toList();

    assertThat(expected).isNotEmpty();
    assertThat(seen).allSatisfy(each -> assertThat(each.digests()).isEqualTo(expected));
    assertThat(seen.get(0).hitShare()).isZero();
    assertThat(seen.get(1).hitShare()).isStrictlyBetween(0.0, 1.0);
    assertThat(seen.get(2).hitShare()).isEqualTo(1);
  }

  private void assertEqualHereAndFromWorkers(Graph graph, Plan plan, long some) {
    assertEqualForNoneSomeAndAll(SampleSource.of(graph), plan, some);
    try (Worker a = Worker.start(graph, 0);
        Worker b = Worker.start(graph, 0)) {
      Workers workers = Workers.at(a.address(), b.address());
      assertEqualForNoneSomeAndAll(workers, plan, some);
      assertEqualForNoneSomeAndAll(workers.sharedMemory(false), plan, some);
    }
  }

  @Test
  void nodePlans() {
    assertEqualHereAndFromWorkers(GRAPH, PLAN.batchSize(1000), FEATURE_BYTES / 4);
  }

  @Test
  void linkPlans() {
    assertEqualHereAndFromWorkers(
        Learnable.papers(),
        Plan.links(Relation.DEFAULT).fanout(3).negatives(2).batchSize(500).columns("x", "y", "key"),
        20_000);
  }

  @Test
  void typedAndTemporalPlans() {
    assertEqualHereAndFromWorkers(
        Learnable.movies(), Plan.nodes("train").nodeType("user").fanout(3, 3).batchSize(16), 1200);
    assertEqualHereAndFromWorkers(
        Learnable.movies(),
        Plan.links(Learnable.RATES).time("time").fanout(2).negatives(1).batchSize(200),
        1200);
  }

  @Test
  void wholeGraphs() {
    try (GraphList list = Learnable.shapes(true)) {
      assertEqualHereAndFromWorkers(list.union(), Plan.graphs("all").batchSize(8), 60);
    }
  }

  @Test
  void shards() {
    ShardedStore.save(GRAPH, folder.resolve("shards"), 3);
    try (ShardedStore shards = ShardedStore.open(folder.resolve("shards"))) {
      assertEqualForNoneSomeAndAll(
          SampleSource.of(shards), PLAN.batchSize(1000), FEATURE_BYTES / 4);
    }
  }

  @Test
  void shardsOfSeveralWorkers() {
    Path store = folder.resolve("shards");
    ShardedStore.save(GRAPH, store, 2);
    Sinks.Many<List<String>> addresses = Sinks.many().replay().latest();
    Workers all = Workers.at(addresses.asFlux());
    try (ShardedStore even = ShardedStore.open(store, Set.of(0), Preload.NO);
        ShardedStore odd = ShardedStore.open(store, Set.of(1), Preload.NO);
        Worker a = Worker.start(even, all, 0);
        Worker b = Worker.start(odd, all, 0)) {
      addresses.tryEmitNext(List.of(a.address(), b.address()));
      assertEqualForNoneSomeAndAll(all.rowCache(50_000), PLAN.batchSize(500), FEATURE_BYTES / 4);
    }
  }

  @Test
  void rowsOfEveryTypeAndWidth() {
    Random random = new Random(1);
    GraphBuilder builder = RandomGraphs.communities(333, 4, 1, 2, 1).toBuilder();
    for (ElementType element : EnumSet.complementOf(EnumSet.of(ElementType.TEXT))) {
      for (int width : new int[] {1, 3, 8, 16}) {
        ColumnType type = ColumnType.of(element, width);
        byte[] bytes = new byte[333 * type.rowBytes()];
        random.nextBytes(bytes);
        builder.nodeColumn(element + "_" + width, Column.of(type, ByteBuffer.wrap(bytes)));
      }
    }
    try (Graph graph = builder.build()) {
      for (long some : new long[] {5000, 200_000}) {
        assertEqualForNoneSomeAndAll(SampleSource.of(graph), PLAN, some);
      }
    }
  }

  @Test
  void ofAColumnThatDoesNotFitItHoldsTheHubs() {
    int[] sources =
        IntStream.range(0, 8000)
            .map(edge -> edge % 2 == 0 ? 3900 + edge / 2 % 100 : edge / 2)
            .toArray();
    int[] destinations = IntStream.range(0, 8000).map(edge -> edge / 2).toArray();
    try (Graph graph =
        Graph.builder()
            .edges(sources, destinations)
            .nodeColumn("x", Column.of(new float[4000 * 64], 64))
            .build()) {
      // A batch has 200 seeds and nearly all of the 100 hubs, which are 2.5% of the rows.
      assertThat(gpu.stream(SampleSource.of(graph), PLAN.fanout(-1), 110 * 256).hitShare())
          .isBetween(0.28, 0.4);
    }
  }

  @Test
  void aFeatureSourceOfYourOwnFillsTheTable() {
    FeatureSource doubled =
        request ->
            IntStream.range(0, request.size())
                .forEach(row -> request.rows().putLong(row * 800, 2 * request.id(row)));
    try (Worker worker = Worker.start(GRAPH, 0)) {
      for (SampleSource source : List.of(SampleSource.of(GRAPH), Workers.at(worker.address()))) {
        assertEqualForNoneSomeAndAll(
            source.withFeatures("node", "z", ColumnType.of(ElementType.INT64, 100), "1", doubled),
            PLAN.batchSize(1000),
            2 * FEATURE_BYTES);
      }
    }
  }

  @Test
  void loadersShareATableOnlyWhereTheirRowsAreTheSame() {
    Flow flow = Flow.defaults().deviceMemory(WHOLE);
    ColumnType type = ColumnType.of(ElementType.FLOAT32, 64);
    SampleSource zeros = SampleSource.of(GRAPH).withFeatures("node", "x", type, "1", request -> {});
    SampleSource ones =
        SampleSource.of(GRAPH)
            .withFeatures(
                "node",
                "x",
                type,
                "1",
                request ->
                    IntStream.range(0, request.size())
                        .forEach(row -> request.rows().putFloat(row * 256, 1)));
    try (Loader train = Loader.of(GRAPH, PLAN, flow);
        Loader val = Loader.of(GRAPH, PLAN.fanout(2), flow.deviceMemory(FEATURE_BYTES));
        Loader first = Loader.of(zeros, PLAN, flow);
        Loader second = Loader.of(ones, PLAN, flow)) {
      assertThat(gpu.stream(train).hitShare()).isEqualTo(1);
      assertThat(gpu.stream(val).hitShare()).as("with no room of its own").isEqualTo(1);
      assertThat(gpu.stream(first).digests()).isEqualTo(TestGpu.onTheCpu(zeros, PLAN));
      assertThat(gpu.stream(second).digests()).isEqualTo(TestGpu.onTheCpu(ones, PLAN));
      train.close();
      assertThat(gpu.stream(val))
          .isEqualTo(
              new TestGpu.Seen(
                  TestGpu.onTheCpu(SampleSource.of(GRAPH), PLAN.fanout(2)),
                  1,
                  Set.of(SampleOn.GPU)));
    }
  }

  @Test
  void theFirstBatchesDoNotWaitForTheTables() throws Exception {
    CountDownLatch mayFill = new CountDownLatch(1);
    FeatureSource slowToFill =
        request -> {
          if (Thread.currentThread().getName().contains("table-filler")) {
            org.awaitility.Awaitility.await().until(() -> mayFill.getCount() == 0);
          }
        };
    SampleSource source =
        SampleSource.of(GRAPH)
            .withFeatures("node", "z", ColumnType.of(ElementType.INT8), "1", slowToFill);
    List<String> expected = TestGpu.onTheCpu(source, PLAN);
    try (Loader loader = Loader.of(source, PLAN)) {
      FeatureCache cache = FeatureCache.of(gpu.gpu(), loader.origin());
      try (Pull<GpuBatch> batches = cache.open(loader, loader.position(0, 0), 2)) {
        List<Long> hits = new ArrayList<>();
        for (String digest : expected) {
          GpuBatch arrived = batches.next();
          hits.add(arrived.onDevice().hitBytes());
          assertThat(arrived.readBack().digest()).isEqualTo(digest);
          if (hits.size() == 10) {
            mayFill.countDown();
            cache.awaitTables();
          }
        }
        assertThat(hits.subList(0, 10)).containsOnly(0L);
        assertThat(hits).last().isNotEqualTo(0L);
      }
    }
  }

  @Test
  void byDefaultTablesTakeAThirdOfWhatIsFree() {
    gpu.set("capacity", 3 * FEATURE_BYTES / 2);
    try (Loader loader =
        Loader.of(GRAPH, PLAN.batchSize(8), Flow.defaults().sampleOn(SampleOn.CPU))) {
      FeatureCache.of(gpu.gpu(), loader.origin()).awaitTables();
      assertThat(gpu.count("device_bytes"))
          .isBetween(FEATURE_BYTES / 2 - 1000, FEATURE_BYTES / 2 + 100_000);
    }
  }

  @Test
  void aSamplerThatIsNotRepeatableIsNoFaultOfTheGpu() {
    SampleSource random =
        SampleSource.of(
            GRAPH,
            20,
            (epoch, number) ->
                Sample.builder()
                    .nodes("node", new Random().ints(50, 0, 4000).toArray(), 50)
                    .build());
    assertThat(gpu.stream(random, Plan.nodes(), WHOLE).hitShare()).isEqualTo(1);
  }

  @Test
  void aFillThatFailsIsTriedAgain() {
    AtomicBoolean down = new AtomicBoolean(true);
    FeatureSource failingOnce =
        request -> {
          if (down.getAndSet(false)) {
            throw new NoClassDefFoundError("a driver");
          }
        };
    SampleSource source =
        SampleSource.of(GRAPH)
            .withFeatures("node", "z", ColumnType.of(ElementType.INT8), "1", failingOnce);
    try (Loader loader = Loader.of(source, PLAN.batchSize(2000))) {
      FeatureCache.of(gpu.gpu(), loader.origin()).awaitTables();
      assertThat(down).isFalse();
      org.awaitility.Awaitility.await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> gpu.stream(loader).hitShare() == 1);
    }
  }

  @Test
  void aTableThatFindsNoRoomIsMadeSmaller() {
    gpu.set("capacity", FEATURE_BYTES * 3 / 4);
    Plan plan = PLAN.batchSize(8).fanout(2).columns("x");

    TestGpu.Seen seen = gpu.stream(SampleSource.of(GRAPH), plan, WHOLE);

    assertThat(seen.digests()).isEqualTo(TestGpu.onTheCpu(SampleSource.of(GRAPH), plan));
    assertThat(seen.hitShare()).isStrictlyBetween(0.2, 0.7);
  }

  @Test
  void tablesGiveWayToABatchAndThoseAlreadyMadeForThemStayRight() throws Exception {
    List<String> expected = TestGpu.onTheCpu(SampleSource.of(GRAPH), PLAN.batchSize(20));
    try (Worker worker = Worker.start(GRAPH, 0);
        Loader loader =
            Loader.of(
                Workers.at(worker.address()),
                PLAN.batchSize(20),
                Flow.defaults().deviceMemory(WHOLE).window(8))) {
      FeatureCache cache = FeatureCache.of(gpu.gpu(), loader.origin());
      cache.awaitTables();
      gpu.set("capacity", FEATURE_BYTES + 50_000);

      TestGpu.Seen seen = gpu.stream(loader);

      assertThat(seen.digests()).isEqualTo(expected);
      assertThat(seen.hitShare()).isLessThan(0.9);
      assertThat(gpu.stream(loader).hitShare())
          .as("with half as much held")
          .isStrictlyBetween(0.3, 0.9);
    }
  }

  @Test
  void aBatchThatFitsNowhereIsAnError() {
    gpu.set("capacity", 10_000);
    assertThatThrownBy(() -> gpu.stream(SampleSource.of(GRAPH), PLAN, 0))
        .hasMessageContainingAll(
            "A batch needs", "gpu:0", Setting.spell(Setting.BATCH_SIZE.toString()));
  }

  @Test
  void aGpuThatGathersWronglyIsCaughtBeforeAnyBatchUsesItsTables() {
    gpu.set("corrupt_gathers", 1);
    assertThatThrownBy(() -> gpu.stream(SampleSource.of(GRAPH), PLAN, WHOLE))
        .hasMessageContainingAll(
            "differs from the CPU's", Setting.spell(Setting.DEVICE_MEMORY.to(0)));
  }
}
