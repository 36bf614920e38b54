package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.djl.ndarray.NDManager;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.DeviceOnDemand;
import io.graphflux.device.Devices;
import io.graphflux.device.Transform;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.gpu.internal.FeatureCache;
import io.graphflux.gpu.internal.GpuBatch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import io.graphflux.stream.SampleSource;
import io.graphflux.stream.internal.Pull;
import io.graphflux.transport.Worker;
import io.graphflux.transport.Workers;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The waits and the memory of the way to a GPU. */
@Tag("gpu")
@Tag("slow")
class GpuHandOffTest {
  private static final Graph GRAPH = RandomGraphs.communities(20_000, 8, 64, 4, 1);
  private static final SampleSource HERE = SampleSource.of(GRAPH);
  private static final Plan PLAN =
      Plan.nodeIds(IntStream.range(0, 6000).toArray()).fanout(4, 4).batchSize(200).shuffle(3);
  private static final Flow FLOW = Flow.defaults().threads(1).window(2).deviceMemory(0);

  @RegisterExtension final TestGpu gpu = new TestGpu();

  private Pull<GpuBatch> open(Loader loader, long epochs) {
    return FeatureCache.of(gpu.gpu(), loader.origin()).open(loader, loader.position(0, 0), epochs);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBatchIsOneCopyFromABlockThatIsLockedOnceAndTheTrainerNeverWaits(boolean fromSharedMemory) {
    Map<String, Long> before = counts();
    MeterRegistry meters = new SimpleMeterRegistry();
    try (Worker worker = Worker.start(GRAPH, 0, Flow.defaults().metrics(meters));
        Loader loader =
            Loader.of(
                fromSharedMemory ? Workers.at(worker.address()) : HERE,
                PLAN,
                FLOW.memory(8 << 20))) {
      Pull.forEach(() -> open(loader, 10), arrived -> arrived.onDevice().handOver());

      Map<String, Long> made = counts();
      made.replaceAll((name, count) -> count - before.get(name));
      assertThat(made)
          .containsEntry("host_to_device_copies", 300L)
          .containsEntry("pageable_copies", 0L);
      assertThat(made.get("locks")).isBetween(1L, 60L);
      assertThat(made.get("allocations")).isBetween(1L, 20L);
      assertThat(made).containsEntry("host_waits", 0L);
      assertThat(meters.find("graphflux.worker.shared.batches").counters())
          .hasSize(fromSharedMemory ? 1 : 0);
    }
  }

  private Map<String, Long> counts() {
    return Stream.of(
            "host_to_device_copies", "pageable_copies", "locks", "allocations", "host_waits")
        .collect(Collectors.toMap(name -> name, gpu::count));
  }

  @Test
  void blocksThatCannotBeLockedAreCopiedAllTheSame() {
    gpu.set("refuse_locks", 1);
    assertThat(gpu.stream(HERE, PLAN, 1 << 20).digests()).isEqualTo(TestGpu.onTheCpu(HERE, PLAN));
  }

  /**
   * A trainer whose stream lags far behind: it queues a read of each batch's n_id, closes the
   * batch, and waits only at the end. Gives whether it read the right ids.
   */
  private boolean aLaggingTrainerReadsItsOwnBatches() {
    List<int[]> expected = new ArrayList<>();
    Region read = Space.COLLECTED.allocate(30 * 800);
    TestGpu.call("cuMemHostRegister_v2", read.address(), read.size(), 0);
    try (Loader loader = Loader.of(HERE, PLAN, FLOW)) {
      Pull.forEach(
          () -> open(loader, 1),
          arrived -> {
            Column ids = arrived.batch().nodes().column("n_id");
            arrived.onDevice().handOver();
            TestGpu.call(
                "cuMemcpyDtoHAsync_v2",
                read.address() + 800L * expected.size(),
                arrived.onDevice().address(ids),
                800L,
                0L);
            expected.add(Arrays.copyOf(ids.toIntArray(), 200));
            arrived.batch().close();
            gpu.gpu().awaitReleases();
          });
      TestGpu.call("cuCtxSynchronize");
    } finally {
      TestGpu.call("cuMemHostUnregister", read.address());
    }
    int[] all = new int[30 * 200];
    read.buffer().asIntBuffer().get(all);
    return Arrays.equals(all, expected.stream().flatMapToInt(Arrays::stream).toArray());
  }

  @Test
  void noBlockOrBufferIsReusedBeforeItsLastUse() {
    assertThat(aLaggingTrainerReadsItsOwnBatches()).isTrue();
  }

  /** Without the wait before a buffer is reused, and without that before a block is. */
  @ParameterizedTest
  @ValueSource(strings = {"skip_own_stream_waits", "skip_event_synchronize"})
  void withoutOneOfThoseWaitsTheTrainerReadsAnotherBatch(String wait) {
    gpu.set(wait, 1);
    assertThat(aLaggingTrainerReadsItsOwnBatches()).isFalse();
    gpu.assertNothingIsHeld();
    gpu.forgiveFaults();
  }

  @Test
  void withoutItsOwnWaitTheTrainerReadsRubbish() {
    gpu.set("skip_default_stream_waits", 1);
    assertThatThrownBy(() -> gpu.stream(HERE, PLAN, 0))
        .isInstanceOf(IllegalArgumentException.class);
  }

  static Stream<Consumer<DeviceLoader>> endings() {
    Consumer<DeviceBatch> fail =
        batch -> {
          if (batch.batch().number() == 9) {
            throw new ArithmeticException("the step");
          }
        };
    return Stream.of(
        batches -> batches.forEach(0, batch -> {}),
        batches -> batches.epoch(0).take(1).doOnNext(DeviceBatch::close).blockLast(),
        batches -> batches.epoch(0).take(12).doOnNext(DeviceBatch::close).blockLast(),
        batches -> batches.epoch(0).subscribe(DeviceBatch::close).dispose(),
        batches -> assertThatThrownBy(() -> batches.forEach(0, fail)).hasMessage("the step"));
  }

  @ParameterizedTest
  @MethodSource("endings")
  void howeverAStreamEndsNothingStaysHeld(Consumer<DeviceLoader> run) {
    try (Worker worker = Worker.start(GRAPH, 0);
        NDManager manager = gpu.newManager()) {
      for (SampleSource source : List.of(HERE, Workers.at(worker.address()))) {
        for (long bytes : new long[] {0, 1 << 20, 1 << 30}) {
          try (Loader loader = Loader.of(source, PLAN, Flow.defaults().deviceMemory(bytes))) {
            run.accept(DeviceLoader.of(loader, manager));
          }
          gpu.assertNothingIsHeld();
        }
      }
    }
  }

  @Test
  void aFailedTransformOrWorkerLeavesNothingHeld() {
    Flow flow = Flow.defaults().deviceMemory(1 << 30);
    try (Worker worker = Worker.start(GRAPH, 0);
        NDManager manager = gpu.newManager();
        Loader loader =
            Loader.of(Workers.at(worker.address()).patience(Duration.ofMillis(100)), PLAN, flow)) {
      assertThatThrownBy(
              () ->
                  DeviceLoader.of(loader, manager, Transform.trimToLayer(9))
                      .forEach(0, batch -> {}))
          .hasMessageContaining("no layer 9");
      assertThatThrownBy(
              () ->
                  DeviceLoader.of(loader, manager)
                      .forEach(loader.position(0, 0), 100, batch -> worker.close()))
          .hasMessageContaining("No worker served");
    }
  }

  @Test
  void aBatchOutlivesItsLoaderAndItsTables() {
    try (NDManager manager = gpu.newManager()) {
      DeviceBatch kept;
      try (Loader loader = Loader.of(HERE, PLAN, Flow.defaults().deviceMemory(1 << 30))) {
        FeatureCache.of(gpu.gpu(), loader.origin()).awaitTables();
        kept = DeviceLoader.of(loader, manager).epoch(0).blockFirst();
      }
      try (kept) {
        assertThat(kept.batch().digest()).isEqualTo(TestGpu.onTheCpu(HERE, PLAN).get(0));
        assertThat(kept.nodes("x").toFloatArray())
            .isEqualTo(kept.batch().nodes().column("x").toFloatArray());
      }
    }
  }

  @Test
  void theCopyOfABatchLeavesTheGpuWithItsManager() {
    Batch copy;
    try (Loader loader = Loader.of(HERE, PLAN);
        Batch first = loader.epoch(0).blockFirst()) {
      copy = first.copy();
    }
    for (int pass = 0; pass < 2; pass++) {
      try (NDManager manager = gpu.newManager()) {
        assertThat(DeviceBatch.of(copy, manager).nodes("y").toLongArray())
            .isEqualTo(copy.nodes().column("y").toLongArray());
      }
      gpu.assertNothingIsHeld();
    }
  }

  @Test
  void tensorsOfEveryTypeAreTheCpus() {
    Random random = new Random(1);
    GraphBuilder builder = Learnable.papers().toBuilder();
    for (ElementType element : EnumSet.complementOf(EnumSet.of(ElementType.TEXT))) {
      ColumnType type = ColumnType.of(element, 3, 2);
      byte[] bytes = new byte[300 * type.rowBytes()];
      IntStream.range(0, bytes.length)
          .forEach(
              i -> bytes[i] = (byte) (random.nextInt() & (element == ElementType.BOOL ? 1 : 0xbf)));
      builder.nodeColumn(element.toString(), Column.of(type, ByteBuffer.wrap(bytes)));
    }
    Plan plan = Plan.links(Relation.DEFAULT).fanout(2, 2).negatives(1).batchSize(600);
    try (Graph graph = builder.build();
        NDManager cpu = Devices.newManager("cpu");
        NDManager manager = gpu.newManager();
        Loader loader = Loader.of(graph, plan, Flow.defaults().deviceMemory(20_000))) {
      FeatureCache.of(gpu.gpu(), loader.origin()).awaitTables();
      assertThat(tensors(loader, manager)).isNotEmpty().isEqualTo(tensors(loader, cpu));
    }
  }

  private static List<String> tensors(Loader loader, NDManager manager) {
    List<String> all = new ArrayList<>();
    DeviceLoader.of(loader, manager, Transform.widenIds(), Transform.selfLoops())
        .forEach(
            0,
            batch ->
                Stream.concat(
                        batch.batch().nodes().columns().keySet().stream().map(batch::nodes),
                        Stream.of(
                            batch.edgeIndex(),
                            batch.edges("time"),
                            batch.links("edge_label_index"),
                            batch.seeds("input_id")))
                    .forEach(
                        tensor ->
                            all.add(
                                tensor.getDataType()
                                    + " "
                                    + tensor.getShape()
                                    + tensor.toByteBuffer().hashCode())));
    return all;
  }

  @Test
  void aColumnThatTheHostReadsIsRightAndSoonComesWithTheBatch() {
    List<Set<String>> held = new ArrayList<>();
    try (NDManager manager = gpu.newManager();
        Loader loader = Loader.of(HERE, PLAN, FLOW.deviceMemory(1 << 30))) {
      FeatureCache.of(gpu.gpu(), loader.origin()).awaitTables();
      DeviceLoader.of(loader, manager)
          .forEach(
              0,
              batch -> {
                Frame nodes = batch.batch().nodes();
                held.add(
                    batch.batch().sample().heldFields().stream()
                        .map(SampleField::name)
                        .collect(Collectors.toSet()));
                assertThat(nodes.column("y").toLongArray())
                    .isEqualTo(
                        Arrays.stream(nodes.column("n_id").toLongArray())
                            .map(GRAPH.nodes("node").column("y")::getLong)
                            .toArray());
              });
    }
    assertThat(held).startsWith(Set.of("x", "y")).endsWith(Set.of("x"));
  }

  @Test
  void aQuerysBatchReachesTheDevice() {
    try (Graph graph = Learnable.papers();
        NDManager manager = gpu.newManager();
        OnDemand queries = OnDemand.of(SampleSource.of(graph), Plan.nodes("train").fanout(3))) {
      DeviceOnDemand onDevice = DeviceLoader.of(queries, manager, Transform.widenIds());
      Query query = Query.nodes("p1", "p7");
      try (Batch expected = queries.get(query);
          DeviceBatch got = onDevice.get(query);
          DeviceBatch signalled = onDevice.sample(query).block()) {
        assertThat(got.nodes("x").toFloatArray())
            .isEqualTo(expected.nodes().column("x").toFloatArray());
        assertThat(signalled.edgeIndex().toLongArray())
            .isEqualTo(expected.edgeIndex().toLongArray());
      }
    }
  }
}
