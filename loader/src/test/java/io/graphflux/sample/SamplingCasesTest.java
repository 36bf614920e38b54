package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.draw.internal.GraphSnapshot;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.Direct;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.stream.Loader;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SamplingCasesTest {
  @Test
  void duplicateSeedsKeepTheirPositions() {
    Batch batch =
        Fixtures.batches(Fixtures.ring(8), Plan.nodeIds(7, 7, 3, 6).fanout(-1).noShuffle()).get(0);

    assertThat(batch.batchSize()).isEqualTo(4);
    assertThat(batch.nodes().column("n_id").toIntArray()).containsExactly(7, 7, 3, 6, 0, 4);
    assertThat(batch.nodes().column("y").toIntArray()).startsWith(107, 107, 103, 106);
    // The last edge comes from node 7, and so from its first copy.
    assertThat(batch.edgeIndex().toIntArray()).containsExactly(4, 4, 5, 0, 0, 1, 2, 3);
  }

  @Test
  void asManyEdgesAsNodesDoesNotConfuseTheirColumns() {
    Graph graph =
        Graph.builder()
            .edges(new int[] {1, 2, 0}, new int[] {2, 0, 1})
            .nodeColumn("v", Column.of(new int[] {10, 11, 12}))
            .edgeColumn("v", Column.of(new int[] {20, 21, 22}))
            .build();
    Batch batch = Fixtures.batches(graph, Plan.nodeIds(0).fanout(-1, -1)).get(0);

    assertThat(batch.nodes().column("v").toIntArray()).containsExactly(10, 12, 11);
    assertThat(batch.edges().column("v").toIntArray()).containsExactly(21, 20);
  }

  @Test
  void typesThatNothingReachesHaveNoRowsAndTheirFullSchema() {
    Relation empty = new Relation("b", "empty", "a");
    Graph graph =
        Graph.builder()
            .nodes("a", 2)
            .nodeColumn("b", "x", Column.of(new float[6], 2, 3))
            .nodeColumn("b", "name", Column.of(List.of("only")))
            .edges(empty, new int[0], new int[0])
            .edgeColumn(empty, "w", Column.of(new double[0]))
            .build();
    Plan plan = Fixtures.withAllColumns(Plan.nodes("all").nodeType("a").fanout(2, 2, 2), graph);
    Batch batch = Fixtures.batches(graph, plan).get(0);

    assertThat(batch.numSampledNodes("a")).containsExactly(2, 0, 0, 0);
    assertThat(batch.numSampledNodes("b")).containsExactly(0, 0, 0, 0);
    assertThat(batch.numSampledEdges(empty)).containsExactly(0, 0, 0);
    assertThat(batch.nodes("b").length()).isZero();
    assertThat(batch.nodes("b").columns()).containsOnlyKeys("n_id", "x", "name");
    assertThat(batch.nodes("b").column("x").type().shape()).containsExactly(2, 3);
    assertThat(batch.edges(empty).columns()).containsOnlyKeys("e_id", "w");
    assertThat(batch.edgeIndex(empty).toIntArray()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 8, Integer.MAX_VALUE})
  void aSeedOutOfRangeIsNamedWithTheRange(int id) {
    assertThatThrownBy(() -> Loader.of(Fixtures.ring(8), Plan.nodeIds(0, id)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("node id " + id, "0 to 7");
    assertThatThrownBy(() -> Loader.of(Fixtures.ring(8), Plan.nodeKeys(List.of("" + id))))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("\"" + id + "\"", "0 to 7");
  }

  @Test
  void columnsAreGatheredOnlyAsThePlanSays() {
    Graph graph = Fixtures.everyType();
    Batch usual = Fixtures.batches(graph, Plan.nodes()).get(0);
    Batch bare = Fixtures.batches(graph, Plan.nodes().columns()).get(0);
    Batch weights = Fixtures.batches(graph, Plan.nodes().columns("w")).get(0);

    assertThat(usual.nodes().columns())
        .containsKeys("x", "bool_tensor")
        .doesNotContainKeys("key", "text_scalar");
    assertThat(bare.nodes().columns()).containsOnlyKeys("n_id");
    assertThat(bare.edges().columns()).isEmpty();
    assertThat(bare.edgeIndex().toIntArray()).isEqualTo(usual.edgeIndex().toIntArray());
    assertThat(weights.edges().columns()).containsOnlyKeys("w");
    assertThat(weights.edges().column("w").toFloatArray())
        .isEqualTo(usual.edges().column("e_id").toFloatArray());
  }

  @Test
  void theSamplerAllocatesNothingForEachNodeOrEdge() {
    Graph graph = RandomGraphs.communities(50_000, 10, 2, 2, 0);
    CheckedPlan plan =
        Direct.check(Plan.nodes().fanout(10, 10, 10).batchSize(512), new GraphSnapshot(graph));
    Direct sampler = new Direct();
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    Region memory = Space.COLLECTED.allocate(16 << 20);
    Reservation reservation = size -> Block.collected(memory.slice(0, size));
    sampler.sample(plan, 0, 0, reservation);

    long before = threads.getCurrentThreadAllocatedBytes();
    SampleBlock sample = sampler.sample(plan, 0, 0, reservation);
    long allocated = threads.getCurrentThreadAllocatedBytes() - before;

    long nodes = new Batch(sample, 0, null).nodes().length();
    assertThat(nodes).isGreaterThan(30_000);
    assertThat(allocated).isPositive().isLessThan(4 * nodes);
  }
}
