package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.draw.internal.GraphSnapshot;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Mix;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.internal.snapshot.Viewpoint;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.Direct;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plans around a node that is linked both ways to nearly all others, so that it gets indexes. */
class HubPlansTest {
  private static final int NODES = 9000;
  private static final int EDGES = 18_000;
  private static final int STORED = 16_500;
  private static final int SEEDS = 96;

  private final Random random = new Random(0);
  private final long[] times = IntStream.range(0, EDGES).mapToLong(this::timeOf).toArray();
  private final double[] weights = random.doubles(EDGES).map(w -> w < 0.1 ? 0 : w).toArray();
  private final long[] seedTimes = random.longs(SEEDS, EDGES / 2, EDGES).toArray();
  private final int[] ends = random.ints(SEEDS, 1, NODES).toArray();

  @TempDir Path folder;

  /** Some come late. */
  private long timeOf(int edge) {
    return Math.max(0, edge - random.nextInt(300));
  }

  /** The last 100 nodes have no edge, and the first 100 after the hub have two each way. */
  private static int end(int edge, int side) {
    return edge % 2 == side ? 0 : 1 + edge / 2 % (NODES - 101);
  }

  private Graph graph(int edges, boolean nodeTimes) {
    return Graph.builder()
        .nodes(NODES)
        .edges(
            IntStream.range(0, edges).map(edge -> end(edge, 0)).toArray(),
            IntStream.range(0, edges).map(edge -> end(edge, 1)).toArray())
        .edgeColumn("time", Column.of(Arrays.copyOf(times, edges)))
        .edgeColumn("w", Column.of(Arrays.copyOf(weights, edges)))
        .nodeColumn(
            nodeTimes ? "time" : "born",
            Column.of(
                IntStream.range(0, NODES).mapToLong(id -> id % 40 == 0 ? id : 2L * id).toArray()))
        .build();
  }

  private Plan nodes() {
    return sized(Plan.nodeIds(new int[SEEDS]));
  }

  private Plan timedNodes() {
    Map<String, Column> rows =
        Map.of("key", Column.of(new int[SEEDS]), "time", Column.of(seedTimes));
    return sized(Plan.nodes().seedTable(Frame.of(SEEDS, rows)).time("time"));
  }

  private Plan links() {
    return linksOf(Map.of("src", Column.of(new int[SEEDS]), "dst", Column.of(ends)));
  }

  private Plan timedLinks() {
    return linksOf(
            Map.of(
                "src",
                Column.of(new int[SEEDS]),
                "dst",
                Column.of(ends),
                "time",
                Column.of(seedTimes)))
        .time("time");
  }

  private static Plan linksOf(Map<String, Column> rows) {
    return sized(Plan.links(Relation.DEFAULT).seedTable(Frame.of(SEEDS, rows)).negatives(2));
  }

  private static Plan sized(Plan plan) {
    return plan.fanout(6, 3).batchSize(SEEDS / 4).columns("e_id");
  }

  private List<Plan> released() {
    return List.of(
        timedNodes().weight("w"),
        timedNodes().weight("w").timeWindow(10_000).replace(true),
        nodes().weight("w").disjoint(true),
        timedNodes().labor(true),
        links(),
        links().disjoint(true),
        links().labor(true),
        links().weight("w").disjoint(true),
        timedLinks().weight("w").inclusive(true));
  }

  private List<Plan> plans() {
    Stream<Plan> amongCandidates =
        Stream.of(nodes(), timedNodes(), links()).map(plan -> plan.labor(true).laborCandidates(16));
    return Stream.concat(released().stream(), amongCandidates).toList();
  }

  /** Of every field of an epoch's batches. */
  private static String hash(Snapshot snapshot, Plan plan) {
    CheckedPlan checked = Direct.check(plan, snapshot);
    Direct sampler = new Direct();
    long hash = 0;
    for (int number = 0; number < checked.batchCount(); number++) {
      SampleBlock sample =
          sampler.sample(
              checked, 0, number, size -> Block.collected(Space.COLLECTED.allocate(size)));
      for (SampleField field : sample.schema().fields()) {
        Column column = sample.column(field.scope(), field.owner(), field.name());
        hash = Mix.at(hash, Arrays.hashCode(column.values().buffers(0).get(0).toByteArray()));
      }
    }
    return String.format("%08x", (int) hash);
  }

  /** The hashes are from a release that had no indexes. */
  @Test
  void indexesChangeNoReleasedDraw() {
    assertThat(releasedHashes())
        .isEqualTo(
            "0a921eda 3ffc79fd ee5cf527 fee7244b 2d35f105 3eedaa18 "
                + "a4e8803f cc6ea7be bfe8512c 7233ae27 4a8d0ca1 f14a2851");
  }

  private String releasedHashes() {
    Snapshot snapshot = new GraphSnapshot(graph(EDGES, false));
    Snapshot dated = new GraphSnapshot(graph(EDGES, true));
    Stream<Plan> more =
        Stream.of(
            timedLinks(), timedLinks().negativesByDegree(true), links().negativeWeight("time"));
    return String.join(
        " ",
        Stream.concat(
                released().stream().map(plan -> hash(snapshot, plan)),
                more.map(plan -> hash(dated, plan)))
            .toList());
  }

  @Test
  void shardsGiveTheBatchesOfTheWholeGraph() {
    Graph graph = graph(EDGES, false);
    ShardedStore.save(graph, folder, 2);
    try (ShardedStore shards = ShardedStore.open(folder)) {
      for (Plan plan : plans()) {
        try (Loader loader = Loader.of(SampleSource.of(shards), plan)) {
          assertThat(Fixtures.digests(loader))
              .as("%s", plan)
              .isEqualTo(Fixtures.digests(graph, plan));
        }
      }
    }
  }

  @Test
  void aLiveHubGivesTheBatchesOfAFixedOneAsItGrowsAndItsWeightsChange() {
    Store.save(graph(STORED, false), folder);
    try (LiveGraph live = LiveGraph.open(folder)) {
      live.commit(IntStream.range(STORED, EDGES).mapToObj(this::event).toList());
      compare(live, plans());

      weights[1001] = 5000;
      live.commit(List.of(Event.update("" + end(1001, 0), "0").with("w", weights[1001])));
      List<Plan> byWeight = List.of(nodes().weight("w").disjoint(true));
      compare(live, byWeight);
      live.compact();
      compare(live, byWeight);
    }
  }

  @Test
  void aBadWeightOfALiveHubIsNamed() {
    weights[7001] = -1;
    Store.save(graph(EDGES, false), folder);
    try (LiveGraph live = LiveGraph.open(folder)) {
      assertThatThrownBy(() -> hash(latest(live), nodes().weight("w")))
          .hasMessageContaining("Edge 7001 of node:edge:node has the weight -1");
    }
  }

  private Event event(int edge) {
    return Event.edge("" + end(edge, 0), "" + end(edge, 1))
        .with("time", times[edge])
        .with("w", weights[edge]);
  }

  private static Snapshot latest(LiveGraph live) {
    return live.history().snapshot(Viewpoint.at(live.latest()));
  }

  private void compare(LiveGraph live, List<Plan> plans) {
    Snapshot fixed = new GraphSnapshot(graph(EDGES, false));
    for (Plan plan : plans) {
      assertThat(hash(latest(live), plan)).as("%s", plan).isEqualTo(hash(fixed, plan));
    }
  }
}
