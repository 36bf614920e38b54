package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.stream.Loader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The faults of temporal and weighted samplers, and the seed tables that feed them. */
class TimeAndWeightCasesTest {
  private static final Plan CENTRE = Plan.nodeIds(0);

  private static Graph weighted(double... weights) {
    return Fixtures.star(weights.length).toBuilder().edgeColumn("w", Column.of(weights)).build();
  }

  private static int[] edgeIds(Graph graph, Plan plan) {
    return Arrays.stream(Referee.check(graph, plan).get(0).edges().column("e_id").toIntArray())
        .sorted()
        .toArray();
  }

  private static Plan at(long... times) {
    return Plan.nodes()
        .seedTable(
            Frame.of(
                times.length,
                Map.of("key", Column.of(new int[times.length]), "time", Column.of(times))))
        .time("time")
        .noShuffle();
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 2, 3, 4, 9})
  void anEdgeOfNoWeightIsNeverTaken(int fanout) {
    Plan plan = CENTRE.weight("w").fanout(fanout);
    assertThat(edgeIds(weighted(0, -0.0, 1, 3), plan)).containsExactly(2, 3);
    assertThat(edgeIds(weighted(0, 0, 1, 3), plan.subgraph(Subgraph.INDUCED)))
        .containsExactly(2, 3);
    assertThat(edgeIds(weighted(0, 0, 0, 0), plan)).isEmpty();
    assertThat(edgeIds(weighted(0, 0, 0, 0), plan.replace(true))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(doubles = {-1, -1e-300, Double.NaN, Double.POSITIVE_INFINITY})
  void aBadWeightIsNamedByItsEdgeBeforeTheFirstBatch(double weight) {
    assertThatThrownBy(() -> Loader.of(weighted(1, 1, 1, weight, 1), Plan.nodeIds(1).weight("w")))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("weight")
        .hasMessageMatching("(?i).*edge 3\\b.*");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSeedSeesOnlyItsOwnPastAtEveryHop(boolean onNodes) {
    // Nodes 1 to 3 lead to the seed, and 4 to 6 lead to node 1.
    GraphBuilder builder =
        Graph.builder().edges(new int[] {1, 2, 3, 4, 5, 6}, new int[] {0, 0, 0, 1, 1, 1});
    Graph graph =
        (onNodes
                ? builder.nodeColumn("time", Column.of(new long[] {10, 5, 10, 15, 9, 10, 11}))
                : builder.edgeColumn("time", Column.of(new long[] {5, 10, 15, 9, 10, 11})))
            .build();

    assertThat(edgeIds(graph, at(10))).containsExactly(0, 3);
    assertThat(edgeIds(graph, at(10).inclusive(true))).containsExactly(0, 1, 3, 4);
    assertThat(edgeIds(graph, at(16).timeWindow(6))).containsExactly(1, 2);
    assertThat(edgeIds(graph, at(10).mostRecent(true).fanout(1, 1))).containsExactly(0, 3);
    assertThat(edgeIds(graph, CENTRE.asOf(10))).containsExactly(0, 3);

    Batch two = Referee.check(graph, at(6, 11)).get(0);
    assertThat(
            BatchView.of(two).edges().get(Relation.DEFAULT).stream()
                .map(arc -> arc.to().tree() + ":" + arc.id()))
        .containsExactlyInAnyOrder("0:0", "1:0", "1:1", "1:3", "1:4");
  }

  @Test
  void theEndsOfTheRangeOfTimesDoNotOverflow() {
    long least = Long.MIN_VALUE;
    long most = Long.MAX_VALUE;
    Graph graph =
        Fixtures.star(3).toBuilder()
            .edgeColumn("time", Column.of(new long[] {least + 1, 0, most}))
            .build();
    Function<Plan, int[]> ids =
        plan -> Fixtures.batches(graph, plan).get(0).edges().column("e_id").toIntArray();

    assertThat(ids.apply(at(most))).containsOnly(0, 1);
    assertThat(ids.apply(at(most).inclusive(true))).containsOnly(0, 1, 2);
    assertThat(ids.apply(at(least))).isEmpty();
    assertThat(ids.apply(at(least + 2).timeWindow(100))).containsOnly(0);
    assertThat(ids.apply(at(most).timeWindow(most))).containsOnly(1);
  }

  @Test
  void datesAndDurationsAreReadInTheColumnsUnit() {
    ByteBuffer days = ByteBuffer.allocate(24).order(ByteOrder.LITTLE_ENDIAN);
    days.asLongBuffer().put(new long[] {86_400_000, 2 * 86_400_000, 3 * 86_400_000});
    Graph graph =
        Fixtures.star(3).toBuilder()
            .edgeColumn("at", Column.of(ColumnType.time(TimeUnit.MILLISECONDS), days))
            .build();
    Plan plan = CENTRE.asOf(Instant.parse("1970-01-04T00:00:00Z"));

    assertThat(Fixtures.batches(graph, plan).get(0).edges().column("e_id").toIntArray())
        .containsOnly(0, 1);
    Batch window = Fixtures.batches(graph, plan.time("at").timeWindow(Duration.ofDays(1))).get(0);
    assertThat(window.edges().column("e_id").toIntArray()).containsOnly(1);
    assertThat(window.seeds().column("seed_time").toLongArray()).containsExactly(3 * 86_400_000);
  }

  @Test
  void typesWithNoTimeAreListedAndAlwaysVisible() {
    Relation tags = new Relation("topic", "tags", "paper");
    Graph graph =
        Graph.builder()
            .nodeColumn("paper", "time", Column.of(new long[] {-5}))
            .edges(tags, new int[] {0}, new int[] {0})
            .build();
    Plan plan = Plan.nodes("all").nodeType("paper").time("time").timeWindow(1);

    assertThat(Referee.check(graph, plan).get(0).edges(tags).length()).isOne();
    try (Loader loader = Loader.of(graph, plan)) {
      assertThat(String.join("\n", loader.notices())).contains("topic");
    }
  }

  @Test
  void eachRowOfASeedTableKeepsItsOwnTimeAndColumns() {
    Graph graph =
        Fixtures.star(3).toBuilder()
            .nodeColumn("key", Column.of(List.of("hub", "a", "b", "c")))
            .edgeColumn("at", Column.of(new long[] {1, 2, 3}))
            .build();
    Frame rows =
        Frame.of(
            3,
            Map.of(
                "key", Column.of(List.of("hub", "b", "hub")),
                "at", Column.of(new int[] {2, 9, 4}),
                "y", Column.of(new float[] {1, 2, 3, 4, 5, 6}, 2),
                "note", Column.of(List.of("first", "", "third"))));
    Plan plan = Plan.nodes().seedTable(rows).time("at").columns().fanout(-1).noShuffle();
    Batch batch = Fixtures.batches(graph, plan).get(0);

    assertThat(batch.nodes().column("n_id").toIntArray()).containsExactly(0, 2, 0, 1, 1, 2, 3);
    assertThat(batch.nodes().column("batch").toIntArray()).containsExactly(0, 1, 2, 0, 2, 2, 2);
    assertThat(batch.seeds().column("seed_time").toLongArray()).containsExactly(2, 9, 4);
    assertThat(batch.seeds().column("y").toFloatArray()).containsExactly(1, 2, 3, 4, 5, 6);
    assertThat(batch.seeds().column("note").getText(2)).isEqualTo("third");
    assertThat(Referee.check(graph, plan.shuffle(3).batchSize(2))).hasSize(2);
  }

  @Test
  void integerKeysInASeedTableAreKeysAndNotIds() {
    Graph graph =
        Fixtures.ring(3).toBuilder()
            .nodeColumn("key", Column.of(new long[] {2, 0, 1L << 40}))
            .build();
    for (Column keys :
        List.of(
            Column.of(new long[] {0, 1L << 40, 2}),
            Column.of(List.of("0", "" + (1L << 40), "2")))) {
      Plan plan = Plan.nodes().seedTable(Frame.of(3, Map.of("key", keys))).fanout(0).noShuffle();
      assertThat(Fixtures.batches(graph, plan).get(0).nodes().column("n_id").toIntArray())
          .containsExactly(1, 2, 0);
    }
  }

  @Test
  void anEmptySeedTableGivesNoBatches() {
    assertThat(
            Fixtures.batches(
                Fixtures.ring(3),
                Plan.nodes().seedTable(Frame.of(0, Map.of("key", Column.of(new int[0]))))))
        .isEmpty();
  }

  static Stream<Plan> isolatedSeeds() {
    Frame pair =
        Frame.of(1, Map.of("src", Column.of(new int[] {0}), "dst", Column.of(new int[] {1})));
    return Stream.of(
            Plan.nodes("all").nodeType("a"),
            Plan.links(new Relation("a", "none", "a")).seedTable(pair))
        .flatMap(plan -> Arrays.stream(Subgraph.values()).map(plan.fanout(2, 2, 2)::subgraph))
        .flatMap(
            plan ->
                Stream.of(
                    plan,
                    plan.time("time"),
                    plan.weight("w"),
                    plan.labor(true),
                    plan.direction(Direction.OUT)));
  }

  @ParameterizedTest
  @MethodSource("isolatedSeeds")
  void everyKindOfBatchHasTheTypesThatNothingReaches(Plan plan) {
    Relation empty = new Relation("b", "empty", "a");
    Graph graph =
        Graph.builder()
            .nodeColumn("a", "time", Column.of(new long[2]))
            .nodeColumn("b", "x", Column.of(new float[6], 2, 3))
            .nodeColumn("c", "name", Column.of(List.of()))
            .edges(new Relation("a", "none", "a"), new int[0], new int[0])
            .edges(empty, new int[0], new int[0])
            .edgeColumn(empty, "w", Column.of(new double[0]))
            .build();
    Batch batch = Referee.check(graph, plan).get(0);

    assertThat(batch.numSampledNodes("a")).containsExactly(2, 0, 0, 0);
    assertThat(batch.numSampledNodes("b")).containsExactly(0, 0, 0, 0);
    assertThat(batch.batchSize("c")).isZero();
    assertThat(batch.relations())
        .hasSizeGreaterThanOrEqualTo(2)
        .allSatisfy(
            relation -> assertThat(batch.numSampledEdges(relation)).containsExactly(0, 0, 0));
  }
}
