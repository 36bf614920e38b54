package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.djl.ndarray.NDManager;
import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.Devices;
import io.graphflux.feature.FeatureSource;
import io.graphflux.feed.Follower;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.gpu.internal.FeatureCache;
import io.graphflux.gpu.internal.GpuBatch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Setting;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Direction;
import io.graphflux.sample.Draw;
import io.graphflux.sample.HopByHop;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.SamplerSetup;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.SampleOn;
import io.graphflux.stream.SampleSource;
import io.graphflux.stream.internal.Pull;
import io.graphflux.transport.Worker;
import io.graphflux.transport.Workers;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** When a GPU samples, what it needs for that, and how it says that it cannot. */
@Tag("gpu")
@Tag("slow")
class GpuSamplerTest {
  private static final int NODES = 3000;
  private static final Graph GRAPH =
      RandomGraphs.communities(NODES, 8, 16, 4, 1).toBuilder()
          .nodeColumn("key", Learnable.keys("n", NODES))
          .edgeColumn("note", Column.of(Collections.nCopies(NODES * 8, "a")))
          .edgeColumn("time", Column.of(new long[NODES * 8]))
          .build();
  private static final long EDGE_BYTES = NODES * (8 + 8 * 4);
  private static final SampleSource HERE = SampleSource.of(GRAPH);
  private static final Plan PLAN = Plan.nodes("all").fanout(4, 3).batchSize(400).columns("x", "y");
  private static final Flow ON_GPU = Flow.defaults().sampleOn(SampleOn.GPU);
  private static final String PASS_CPU = Setting.spell(Setting.SAMPLE_ON.to(SampleOn.CPU));

  @RegisterExtension final TestGpu gpu = new TestGpu();
  @TempDir Path folder;

  private void assertSampledOn(SampleOn where, SampleSource source, Plan plan, Flow flow) {
    TestGpu.Seen seen = gpu.stream(source, plan, flow);
    assertThat(seen.digests()).isNotEmpty().isEqualTo(TestGpu.onTheCpu(source, plan));
    assertThat(seen.sampledOn()).containsExactly(where);
  }

  @Test
  void autoTakesTheGpuOnlyIfTheEdgesFitAndLeaveTheFeaturesRoom() {
    assertSampledOn(SampleOn.GPU, HERE, PLAN, Flow.defaults());
    assertSampledOn(
        SampleOn.GPU, HERE, PLAN.columns(), Flow.defaults().deviceMemory(EDGE_BYTES + 1000));
    assertSampledOn(
        SampleOn.CPU, HERE, PLAN.columns(), Flow.defaults().deviceMemory(EDGE_BYTES - 1000));
    assertSampledOn(SampleOn.GPU, HERE, PLAN, Flow.defaults().deviceMemory(2 * EDGE_BYTES + 2000));
    assertSampledOn(SampleOn.CPU, HERE, PLAN, Flow.defaults().deviceMemory(2 * EDGE_BYTES - 2000));
    assertSampledOn(SampleOn.CPU, HERE, PLAN, Flow.defaults().deviceMemory(0));
    assertSampledOn(SampleOn.CPU, HERE, PLAN, Flow.defaults().sampleOn(SampleOn.CPU));
  }

  @Test
  void edgesThatDoNotFitAreReadFromPageLockedHostMemory() {
    try (Loader loader = Loader.of(GRAPH, PLAN, ON_GPU.deviceMemory(1000))) {
      assertThat(gpu.stream(loader).digests()).isEqualTo(TestGpu.onTheCpu(HERE, PLAN));
      assertThat(gpu.count("shared_bytes")).isBetween(EDGE_BYTES, EDGE_BYTES + 1000);
    }
  }

  static Stream<Arguments> plansThatStayOnTheCpu() {
    return Stream.of(
        Arguments.of(PLAN.disjoint(true), "disjoint"),
        Arguments.of(Plan.links(Relation.DEFAULT).time("time").fanout(1).batchSize(8000), "time"),
        Arguments.of(PLAN.weight("time"), "weight"),
        Arguments.of(PLAN.labor(true), "labor"),
        Arguments.of(PLAN.subgraph(Subgraph.INDUCED), "subgraph"),
        Arguments.of(PLAN.columns("note"), "text column \"note\""),
        Arguments.of(
            Plan.nodes("all").sampler("shadow").fanout(2).batchSize(1000), "the sampler shadow"),
        Arguments.of(Plan.nodes("all").sampler("hgt").batchSize(1000), "the sampler hgt"),
        Arguments.of(Plan.nodes("all").sampler("parts"), "picks its own"),
        Arguments.of(PLAN.replace(true).fanout(100_000).batchSize(NODES), "cannot count"));
  }

  @ParameterizedTest
  @MethodSource("plansThatStayOnTheCpu")
  void gpuSaysWhyItCannotSampleAPlan(Plan plan, String reason) {
    assertThatThrownBy(() -> gpu.stream(HERE, plan, ON_GPU))
        .hasMessageContainingAll(reason, PASS_CPU);
    if (!reason.equals("cannot count")) {
      assertSampledOn(SampleOn.CPU, HERE, plan, Flow.defaults());
    }
  }

  @Test
  void gpuSaysWhyItCannotSampleElsewhere() {
    try (Worker worker = Worker.start(GRAPH, 0);
        Loader onHost = Loader.of(GRAPH, PLAN, ON_GPU)) {
      Workers workers = Workers.at(worker.address());
      assertThatThrownBy(() -> gpu.stream(workers, PLAN, ON_GPU))
          .hasMessageContainingAll("workers", PASS_CPU);
      assertSampledOn(SampleOn.CPU, workers, PLAN, Flow.defaults());
      assertThatThrownBy(() -> onHost.forEach(0, batch -> {}))
          .hasMessageContainingAll("do not go to a GPU", PASS_CPU);
      assertThatThrownBy(() -> OnDemand.of(HERE, PLAN, ON_GPU))
          .hasMessageContainingAll("on demand", PASS_CPU);
      assertThatThrownBy(() -> Follower.of(workers, ON_GPU))
          .hasMessageContainingAll("recorded", PASS_CPU);
    }
  }

  @Test
  void shardsOwnFeaturesAndOwnSamplersAreSampledToo() {
    ShardedStore.save(GRAPH, folder.resolve("shards"), 3);
    try (ShardedStore shards = ShardedStore.open(folder.resolve("shards"))) {
      assertSampledOn(
          SampleOn.GPU, SampleSource.of(shards), PLAN.columns("x", "key", "e_id", "time"), ON_GPU);
    }
    FeatureSource ids =
        request ->
            IntStream.range(0, request.size())
                .forEach(row -> request.rows().putLong(row * 8, request.id(row)));
    SampleSource own = HERE.withFeatures("node", "x", ColumnType.of(ElementType.INT64), "1", ids);
    assertSampledOn(SampleOn.GPU, own, PLAN, ON_GPU);
    assertSampledOn(SampleOn.GPU, own, PLAN, ON_GPU.deviceMemory(0));
    Sampler mixed =
        new Sampler() {
          @Override
          public String name() {
            return "mixed";
          }

          @Override
          public Prepared prepare(SamplerSetup setup) {
            setup.declareEdges(Subgraph.DIRECTIONAL);
            return new HopByHop(
                List.of(
                    Map.of(Relation.DEFAULT, Draw.withReplacement(3)),
                    Map.of(),
                    Map.of(Relation.DEFAULT, Draw.upTo(2))));
          }
        };
    Plan plan = Plan.nodes("all").sampler("mixed").batchSize(1000);
    assertThat(gpu.stream(HERE, plan, ON_GPU.samplers(List.of(mixed))).digests())
        .isEqualTo(
            gpu.stream(HERE, plan, Flow.defaults().sampleOn(SampleOn.CPU).samplers(List.of(mixed)))
                .digests());
  }

  @Test
  void aLiveGraphIsSampledAtItsLoadersCommit() {
    Store.save(GRAPH, folder.resolve("live"));
    try (LiveGraph live = LiveGraph.open(folder.resolve("live"))) {
      Random random = new Random(1);
      List<Event> events = new ArrayList<>();
      for (int i = 0; i < 500; i++) {
        events.add(Event.edge("n" + random.nextInt(NODES + 50), "n" + i).with("time", i + 1));
      }
      events.add(Event.edge("n1", "n2").with("time", 600));
      events.add(Event.remove("n1", "n2"));
      events.add(Event.node("n7").with("x", new float[16]));
      live.commit(events);
      Plan plan = PLAN.columns("x", "key", "e_id", "time");
      assertSampledOn(SampleOn.GPU, SampleSource.of(live), plan, ON_GPU);
      assertSampledOn(SampleOn.GPU, SampleSource.of(live), plan.columns("e_id").asOf(250), ON_GPU);
      assertSampledOn(SampleOn.CPU, SampleSource.of(live), plan.asOf(250), Flow.defaults());
    }
  }

  @Test
  void aPositionOfOneResumesOnTheOther() {
    List<String> expected = TestGpu.onTheCpu(HERE, PLAN);
    List<String> digests = new ArrayList<>();
    String saved = null;
    for (SampleOn where : List.of(SampleOn.GPU, SampleOn.CPU, SampleOn.GPU, SampleOn.CPU)) {
      try (Loader loader = Loader.of(GRAPH, PLAN, Flow.defaults().sampleOn(where));
          NDManager manager = gpu.newManager();
          Pull<DeviceBatch> batches =
              DeviceLoader.of(loader, manager)
                  .open(saved == null ? loader.position(0, 0) : Position.fromJson(saved), 2)) {
        for (int step = 0; step < 5 && batches.hasNext(); step++) {
          try (Batch batch = batches.take().batch()) {
            assertThat(SampleOn.of(batch)).isEqualTo(where);
            digests.add(batch.digest());
            saved = batch.position().toJson();
          }
        }
      }
    }
    assertThat(digests).isEqualTo(expected);
  }

  @Test
  void tensorsViewWhatTheGpuDrewAndTheHostReadsOnlyTheCounts() {
    Plan plan = PLAN.columns("x", "e_id");
    List<List<Object>> expected = new ArrayList<>();
    List<List<Object>> seen = new ArrayList<>();
    try (Loader onCpu = Loader.of(GRAPH, plan);
        Loader loader = Loader.of(GRAPH, plan, ON_GPU.window(2));
        NDManager host = Devices.newManager("cpu");
        NDManager manager = gpu.newManager()) {
      DeviceLoader.of(onCpu, host).forEach(0, batch -> expected.add(tensorsOf(batch)));
      FeatureCache.of(gpu.gpu(), loader.origin()).awaitTables();
      long read = TestGpu.IS_REAL ? 0 : gpu.count("device_to_host_bytes");
      long launched = TestGpu.IS_REAL ? 0 : gpu.count("graph_launches");

      DeviceLoader.of(loader, manager).forEach(0, batch -> seen.add(tensorsOf(batch)));

      assertThat(seen).hasSize(8).isEqualTo(expected);
      assertThat(gpu.count("graph_launches") - launched).isEqualTo(8);
      assertThat(gpu.count("device_to_host_bytes") - read).isLessThan(8 * 64);
    }
  }

  private static List<Object> tensorsOf(DeviceBatch batch) {
    return Stream.of(
            batch.nodes("n_id"),
            batch.nodes("x"),
            batch.edges("e_id"),
            batch.edgeIndex(),
            batch.block(1).edgeIndex())
        .<Object>map(tensor -> List.of(tensor.getShape(), ByteBuffer.wrap(tensor.toByteArray())))
        .toList();
  }

  @Test
  void loadersShareTheEdgesThatTheySeeAlike() {
    try (Loader train = Loader.of(GRAPH, PLAN, ON_GPU.deviceMemory(0));
        Loader val = Loader.of(GRAPH, PLAN.fanout(2), ON_GPU.deviceMemory(0));
        Loader turned = Loader.of(GRAPH, PLAN.direction(Direction.OUT), ON_GPU.deviceMemory(0))) {
      gpu.stream(train);
      gpu.stream(val);
      assertThat(gpu.count("shared_bytes")).isLessThan(2 * EDGE_BYTES);
      assertThat(gpu.stream(turned).digests())
          .isEqualTo(TestGpu.onTheCpu(HERE, PLAN.direction(Direction.OUT)));
      train.close();
      assertThat(gpu.stream(val).digests()).isEqualTo(TestGpu.onTheCpu(HERE, PLAN.fanout(2)));
    }
  }

  @Test
  void aWideWindowUsesItsBuffersAgain() {
    Plan plan = PLAN.batchSize(20).columns();
    try (Loader loader = Loader.of(GRAPH, plan, ON_GPU.window(40))) {
      gpu.stream(loader);
      long allocations = gpu.count("allocations");
      gpu.stream(loader);
      assertThat(gpu.count("allocations") - allocations).isLessThan(15);
    }
  }

  @Test
  void scratchMemoryFollowsTheBatchAndNotTheGraph() {
    try (Graph huge =
            Graph.builder().nodes(4_000_000).edges(new int[] {3_999_999}, new int[] {0}).build();
        Loader loader = Loader.of(huge, Plan.nodeIds(0, 1).fanout(5, 5), ON_GPU.deviceMemory(0))) {
      gpu.stream(loader);
      assertThat(gpu.count("device_bytes")).isLessThan(50_000);
    }
  }

  @ParameterizedTest
  @EnumSource(
      value = SampleOn.class,
      names = {"AUTO", "GPU"})
  void theEdgesGiveWayToABatch(SampleOn where) {
    Plan plan = PLAN.batchSize(30).columns("x", "e_id", "time");
    try (Loader loader = Loader.of(GRAPH, plan, Flow.defaults().sampleOn(where).window(2))) {
      FeatureCache.of(gpu.gpu(), loader.origin()).awaitTables();
      gpu.gpu().awaitReleases();
      gpu.set("capacity", gpu.count("device_bytes"));

      TestGpu.Seen seen = gpu.stream(loader);

      assertThat(seen.digests()).isEqualTo(TestGpu.onTheCpu(HERE, plan));
      assertThat(seen.sampledOn().contains(SampleOn.CPU)).isEqualTo(where == SampleOn.AUTO);
    }
  }

  @ParameterizedTest
  @EnumSource(
      value = SampleOn.class,
      names = {"AUTO", "GPU"})
  void whatWasDrawnAheadMovesToTheHostIfABatchFindsNoRoom(SampleOn where) {
    gpu.set("capacity", 1_600_000);
    Plan plan = PLAN.batchSize(100).fanout(8, 8).columns("x", "e_id", "time");
    Flow wide = Flow.defaults().sampleOn(where).deviceMemory(1 << 20).window(40);
    List<Boolean> moved = new ArrayList<>();

    try (Loader loader = Loader.of(HERE, plan, wide.threads(2))) {
      TestGpu.Seen seen = gpu.stream(loader, arrived -> moved.add(cameByTheHost(arrived)));

      assertThat(seen.digests()).isEqualTo(TestGpu.onTheCpu(HERE, plan));
      assertThat(seen.sampledOn()).contains(SampleOn.GPU);
    }
    // With auto, the CPU may take over before anything has to move.
    if (where == SampleOn.GPU) {
      assertThat(moved).contains(true);
    }
  }

  /** Whether the hops that the GPU drew were copied to it, beside the block and any features. */
  private static boolean cameByTheHost(GpuBatch arrived) {
    SampleBlock sample = arrived.batch().sample();
    long beyondBlock = arrived.onDevice().bytesCopied() - sample.message().size();
    return sample.drawn().isPresent()
        && beyondBlock > 0
        && beyondBlock != arrived.onDevice().featureBytes();
  }

  @Test
  void aBatchThatCouldBeTooLargeForTheDeviceStaysOnTheCpu() {
    gpu.set("capacity", 2_000_000);
    Plan plan = PLAN.replace(true).fanout(10, 10).columns();
    assertThatThrownBy(() -> gpu.stream(HERE, plan.fanout(50, 50), ON_GPU))
        .hasMessageContainingAll("largest possible batch", PASS_CPU);
    assertSampledOn(SampleOn.CPU, HERE, plan, Flow.defaults());
  }

  @ParameterizedTest
  @EnumSource(
      value = SampleOn.class,
      names = {"AUTO", "GPU"})
  void aGpuThatDrawsWronglyIsCaughtBeforeAnyBatchIsItsOwn(SampleOn where) {
    gpu.set("corrupt_draws", 1);
    assertThatThrownBy(() -> gpu.stream(HERE, PLAN, Flow.defaults().sampleOn(where)))
        .hasMessageContainingAll("differs from the CPU's", PASS_CPU);
  }

  @Test
  void aStreamThatIsLeftHalfWayOrHasNoRoomForItsWindowLeavesNothingHeld() {
    Flow tight = ON_GPU.deviceMemory(0).window(6).memory(600_000);
    assertSampledOn(SampleOn.GPU, HERE, PLAN, tight);
    for (int steps = 0; steps < 4; steps++) {
      try (Loader loader = Loader.of(GRAPH, PLAN, ON_GPU.window(6));
          NDManager manager = gpu.newManager()) {
        DeviceLoader.of(loader, manager)
            .epoch(0)
            .take(steps)
            .doOnDiscard(DeviceBatch.class, DeviceBatch::close)
            .doOnNext(DeviceBatch::close)
            .blockLast();
      }
      gpu.assertNothingIsHeld();
    }
  }
}
