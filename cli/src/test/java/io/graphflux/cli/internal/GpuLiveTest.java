package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.ndarray.NDManager;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceFollower;
import io.graphflux.device.DeviceLoader;
import io.graphflux.feed.Feeder;
import io.graphflux.feed.Follower;
import io.graphflux.feed.Lag;
import io.graphflux.frame.Column;
import io.graphflux.gpu.internal.FeatureCache;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleOn;
import io.graphflux.stream.SampleSource;
import io.graphflux.stream.internal.Pull;
import io.graphflux.transport.Worker;
import io.graphflux.transport.Workers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;

/** A row that a GPU holds is never served stale. */
@Tag("gpu")
@Tag("slow")
class GpuLiveTest {
  private static final int NODES = 200;
  private static final Plan LINKS =
      Plan.links(Relation.DEFAULT).fanout(3, 3).negatives(1).batchSize(10).columns("x", "y");
  private static final Duration LONG = Duration.ofSeconds(60);

  @RegisterExtension final TestGpu gpu = new TestGpu();
  @TempDir Path folder;

  private final Random random = new Random(1);
  private long clock;

  private LiveGraph open(Retention retention) {
    try (Graph graph =
        RandomGraphs.communities(NODES, 4, 8, 2, 1).toBuilder()
            .nodeColumn("key", Learnable.keys("n", NODES))
            .edgeColumn("time", Column.of(new long[NODES * 4]))
            .build()) {
      Store.save(graph, folder.resolve("store"));
    }
    return LiveGraph.open(folder.resolve("store"), retention);
  }

  /** Edges, some to new nodes, each with an update of a node's x. */
  private void feed(LiveGraph graph, Plan plan, int batches) {
    List<Event> events = new ArrayList<>();
    for (int i = 0; i < 10 * batches; i++) {
      float[] x = new float[8];
      Arrays.fill(x, ++clock);
      events.add(
          Event.edge("n" + random.nextInt(NODES), "n" + random.nextInt(NODES + 20))
              .with("time", clock));
      events.add(Event.node("n" + random.nextInt(NODES)).with("x", x));
    }
    Feeder.of(graph)
        .plan(plan)
        .commitSize(20)
        .linger(Duration.ofHours(1))
        .record(Flux.fromIterable(events))
        .block(LONG);
  }

  private TestGpu.Seen onTheGpu(Follower follower, long from) {
    FeatureCache cache = FeatureCache.of(gpu.gpu(), follower.origin());
    List<String> digests = new ArrayList<>();
    long[] bytes = new long[2];
    Pull.forEach(
        () ->
            follower
                .open(from, follower.recorded(), Lag.every(), cache::offered)
                .map(cache::upload, arrived -> arrived.batch().close()),
        arrived -> {
          bytes[0] += arrived.onDevice().hitBytes();
          bytes[1] += arrived.onDevice().featureBytes();
          digests.add(arrived.readBack().digest());
        });
    return new TestGpu.Seen(digests, (double) bytes[0] / bytes[1], Set.of(SampleOn.CPU));
  }

  @ParameterizedTest
  @CsvSource({
    "0,false,false",
    "4000,false,false",
    "4000,true,true",
    "1000000,false,true",
    "1000000,true,false"
  })
  void aFollowerGetsEachRowAsItWasBeforeAndAfterItsTablesVersion(
      long bytes, boolean remote, boolean temporal) {
    Plan plan = temporal ? LINKS.time("time") : LINKS;
    Flow flow = Flow.defaults().deviceMemory(bytes);
    try (LiveGraph graph = open(Retention.defaults());
        Worker worker = Worker.start(graph, 0);
        Follower follower =
            remote ? Follower.of(Workers.at(worker.address()), flow) : Follower.of(graph, flow)) {
      feed(graph, plan, 4);
      FeatureCache.of(gpu.gpu(), follower.origin()).awaitTables();
      feed(graph, plan, 4);
      graph.compact();
      feed(graph, plan, 2);

      TestGpu.Seen seen = onTheGpu(follower, 0);

      assertThat(seen.digests()).hasSize(10).isEqualTo(Replays.digests(follower, LONG));
      assertThat(seen.hitShare())
          .matches(share -> bytes == 0 ? share == 0 : share > 0.2 && share < 1);
    }
  }

  @Test
  void aTableOfTheLatestVersionServesNoUpdateThatIsLaterThanASeed() {
    try (LiveGraph graph = open(Retention.defaults())) {
      feed(graph, LINKS, 4);
      Plan plan = LINKS.time("time").columns("x").batchSize(400);

      TestGpu.Seen seen = gpu.stream(SampleSource.of(graph), plan, 1 << 20);

      assertThat(seen.digests()).isEqualTo(gpu.stream(SampleSource.of(graph), plan, 0).digests());
      assertThat(seen.hitShare()).isStrictlyBetween(0.2, 1.0);
    }
  }

  @Test
  void tablesWhoseVersionIsNoLongerRetainedServeNothingAndAreFilledAgain() {
    try (LiveGraph graph = open(Retention.defaults().commits(10));
        Follower follower = Follower.of(graph, Flow.defaults().deviceMemory(1 << 20))) {
      feed(graph, LINKS, 4);
      FeatureCache.of(gpu.gpu(), follower.origin()).awaitTables();
      feed(graph, LINKS, 40);
      graph.compact();
      List<String> expected = Replays.digests(follower, LONG);

      assertThat(onTheGpu(follower, follower.oldest()))
          .isEqualTo(new TestGpu.Seen(expected, 0, Set.of(SampleOn.CPU)));
      org.awaitility.Awaitility.await()
          .atMost(LONG)
          .until(
              () -> {
                TestGpu.Seen seen = onTheGpu(follower, follower.oldest());
                assertThat(seen.digests()).isEqualTo(expected);
                return seen.hitShare() > 0.5;
              });
    }
  }

  @Test
  void aLoaderKeepsItsVersionWhileTheGraphMovesOn() {
    Plan plan = Plan.nodes("all").fanout(3).batchSize(50);
    try (LiveGraph graph = open(Retention.defaults());
        Worker worker = Worker.start(graph, 0)) {
      feed(graph, LINKS, 3);
      long commit = graph.latest();
      List<String> expected = TestGpu.onTheCpu(SampleSource.of(graph), plan);
      for (long bytes : new long[] {0, 4000, 1 << 20}) {
        try (Loader old =
            Loader.of(
                Workers.at(worker.address()).commit(commit),
                plan,
                Flow.defaults().deviceMemory(bytes))) {
          feed(graph, LINKS, 2);
          assertThat(gpu.stream(old).digests())
              .as("commit %d, %d bytes", commit, bytes)
              .isEqualTo(expected);
          assertThat(gpu.stream(SampleSource.of(graph), plan, 2 * bytes).digests())
              .isEqualTo(TestGpu.onTheCpu(SampleSource.of(graph), plan));
        }
      }
    }
  }

  @Test
  void aDeviceLoaderTakesAFollower() {
    try (LiveGraph graph = open(Retention.defaults());
        NDManager manager = gpu.newManager();
        Follower follower = Follower.of(graph, Flow.defaults().deviceMemory(1 << 20))) {
      feed(graph, LINKS, 6);
      FeatureCache.of(gpu.gpu(), follower.origin()).awaitTables();
      DeviceFollower onDevice = DeviceLoader.of(follower, manager);
      Function<DeviceBatch, Integer> hash =
          batch -> {
            try (batch) {
              return Arrays.hashCode(batch.nodes("x").toFloatArray());
            }
          };
      List<Integer> expected =
          follower
              .replay(0, 6)
              .map(
                  batch -> {
                    try (batch) {
                      return Arrays.hashCode(batch.nodes().column("x").toFloatArray());
                    }
                  })
              .collectList()
              .block(LONG);

      assertThat(onDevice.replay(0, 6).map(hash).collectList().block(LONG)).isEqualTo(expected);
      assertThat(onDevice.follow(0, Lag.latest()).map(hash).blockFirst(LONG))
          .isEqualTo(expected.get(5));
    }
  }
}
