package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.feature.FeatureRequest;
import io.graphflux.feature.FeatureSource;
import io.graphflux.feature.GraphFeatures;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import io.graphflux.stream.SampleSource;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows by id, and a column of one's own, here and from workers. */
class FeatureSourceTest {
  private static final Graph GRAPH =
      RandomGraphs.communities(2000, 6, 16, 4, 1).toBuilder()
          .nodeColumn("key", Column.of(IntStream.range(0, 2000).mapToObj(id -> "k" + id).toList()))
          .build();
  private static final Plan PLAN = Plan.nodes("all").fanout(3, 3).batchSize(250).shuffle(1);
  private static final ColumnType PAIR = ColumnType.of(ElementType.INT64, 2);

  /** The id and its square. */
  private static final FeatureSource SQUARES =
      request -> {
        ByteBuffer rows = request.rows();
        IntStream.range(0, request.size())
            .mapToLong(request::id)
            .forEach(id -> rows.putLong(id).putLong(id * id));
      };

  private static final Column STORED_SQUARES =
      Column.of(LongStream.range(0, 2000).flatMap(id -> LongStream.of(id, id * id)).toArray(), 2);

  private final Worker worker = Worker.start(GRAPH, 0);

  @AfterEach
  void stopWorker() {
    worker.close();
  }

  private List<SampleSource> sources() {
    Workers workers = Workers.at(worker.address());
    return List.of(SampleSource.of(GRAPH), workers, workers.sharedMemory(false));
  }

  private static List<String> digests(SampleSource source, Plan plan) {
    List<String> digests = new ArrayList<>();
    try (Loader loader = Loader.of(source, plan)) {
      loader.forEach(0, batch -> digests.add(batch.digest()));
      assertThat(digests).isNotEmpty();
      return digests;
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "x", "xx", "z"})
  void yourColumnGivesTheBatchesOfAGraphThatStoresIt(String name) {
    SampleSource stored =
        SampleSource.of(GRAPH.toBuilder().nodeColumn(name, STORED_SQUARES).build());
    for (Plan plan :
        List.of(
            PLAN,
            PLAN.columns(name),
            PLAN.columns("key", name, "y").disjoint(true),
            PLAN.columns("y"))) {
      for (SampleSource source : sources()) {
        assertThat(digests(source.withFeatures("node", name, PAIR, "1", SQUARES), plan))
            .isEqualTo(digests(stored, plan));
      }
    }
  }

  @Test
  void sourcesComposeAndAQueryGetsTheirColumnsToo() {
    SampleSource stored =
        SampleSource.of(
            GRAPH.toBuilder()
                .nodeColumn("s", STORED_SQUARES)
                .nodeColumn("copy", GRAPH.nodes("node").column("x"))
                .build());
    ColumnType x = GRAPH.nodes("node").column("x").type();
    for (SampleSource source : sources()) {
      try (GraphFeatures graph = source.features()) {
        FeatureSource passingOn =
            request -> {
              FeatureRequest next =
                  FeatureRequest.of(
                      "node",
                      "x",
                      x,
                      IntStream.range(0, request.size()).mapToLong(request::id).toArray());
              graph.read(next);
              request.rows().put(next.rows());
            };
        SampleSource both =
            source
                .withFeatures("node", "s", PAIR, "1", SQUARES)
                .withFeatures("node", "copy", x, "1", passingOn);

        assertThat(digests(both, PLAN)).isEqualTo(digests(stored, PLAN));
        try (OnDemand own = OnDemand.of(both, PLAN);
            OnDemand oracle = OnDemand.of(stored, PLAN);
            Batch got = own.get(Query.nodes("k5"));
            Batch expected = oracle.get(Query.nodes("k5"))) {
          assertThat(got.digest()).isEqualTo(expected.digest());
        }
      }
    }
  }

  @Test
  void aColumnThatIsReplacedCrossesNoWire() {
    MeterRegistry meters = new SimpleMeterRegistry();
    try (Worker counted = Worker.start(GRAPH, 0, Flow.defaults().metrics(meters))) {
      Workers workers = Workers.at(counted.address());
      digests(workers.withFeatures("node", "x", PAIR, "1", SQUARES), PLAN.columns("x"));
      double without = meters.get("graphflux.worker.bytes").counter().count();
      digests(workers, PLAN.columns("x"));

      assertThat(meters.get("graphflux.worker.bytes").counter().count() - without)
          .isGreaterThan(3 * without);
    }
  }

  @Test
  void aPositionIsRefusedOnceTheSourceHasAnotherVersion() {
    SampleSource graph = SampleSource.of(GRAPH);
    try (Loader first = Loader.of(graph.withFeatures("node", "z", PAIR, "1", SQUARES), PLAN);
        Loader same =
            Loader.of(
                Workers.at(worker.address()).withFeatures("node", "z", PAIR, "1", SQUARES), PLAN);
        Loader other = Loader.of(graph.withFeatures("node", "z", PAIR, "2", SQUARES), PLAN)) {
      assertThat(same.resume(first.position(0, 6), 1).doOnNext(Batch::close).count().block())
          .isEqualTo(2);
      assertThatThrownBy(() -> other.resume(first.position(0, 6), 1))
          .hasMessageContaining("have changed");
    }
  }

  @Test
  void aSourceThatFailsFailsTheStreamAndLeavesNoBlock() {
    SampleSource failing =
        SampleSource.of(GRAPH)
            .withFeatures(
                "node",
                "z",
                PAIR,
                "1",
                request -> {
                  throw new IllegalStateException("the store is down");
                });
    Loader loader = Loader.of(failing, PLAN);
    try (loader) {
      assertThatThrownBy(() -> loader.forEach(0, batch -> {})).hasMessage("the store is down");
    }
    assertThat(loader.heldBytes()).isZero();
  }

  @Test
  void aBudgetOfOneBatchIsEnough() {
    SampleSource source = SampleSource.of(GRAPH).withFeatures("node", "z", PAIR, "1", SQUARES);
    List<String> digests = new ArrayList<>();
    try (Loader loader = Loader.of(source, PLAN, Flow.defaults().threads(4).memory(250_000))) {
      loader.forEach(0, batch -> digests.add(batch.digest()));
    }
    assertThat(digests).isEqualTo(digests(source, PLAN));
  }

  @Test
  void rowsComeByIdInAnyNumber() {
    long[] ids = new Random(1).longs(300_000, 0, 2000).toArray();
    Column x = GRAPH.nodes("node").column("x");
    for (SampleSource source : sources()) {
      try (GraphFeatures features = source.features()) {
        Column rows = features.read("node", "x", ids);
        assertThat(IntStream.range(0, ids.length))
            .allMatch(row -> rows.getDouble(row, 15) == x.getDouble(ids[row], 15));
        assertThat(features.read("node", "y").length()).isZero();
        assertThatThrownBy(() -> features.read("node", "x", 2000))
            .hasMessageContaining("from 0 to 1999");
        assertThatThrownBy(() -> features.read("node", "key", 0)).hasMessageContaining("text");
        assertThatThrownBy(() -> features.read("node", "z", 0))
            .hasMessageContaining("There is no column");
        assertThatThrownBy(() -> features.read(FeatureRequest.of("node", "x", PAIR, 0)))
            .hasMessageContaining("is float32[16], not int64[2]");
      }
    }
  }

  @Test
  void aColumnThatCannotBeIsRefused() {
    SampleSource graph = SampleSource.of(GRAPH);
    assertThatThrownBy(() -> graph.withFeatures("node", "n_id", PAIR, "1", SQUARES))
        .hasMessageContaining("another name");
    assertThatThrownBy(
            () -> graph.withFeatures("node", "z", ColumnType.of(ElementType.TEXT), "1", SQUARES))
        .hasMessageContaining("numbers");
    assertThatThrownBy(() -> Loader.of(graph.withFeatures("paper", "z", PAIR, "1", SQUARES), PLAN))
        .hasMessageContaining("no node type");
    assertThatThrownBy(() -> Loader.of(graph.withFeatures("node", "key", PAIR, "1", SQUARES), PLAN))
        .hasMessageContaining("is text");
  }
}
