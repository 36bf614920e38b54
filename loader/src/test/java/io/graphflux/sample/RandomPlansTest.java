package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.Fixtures;
import io.graphflux.frame.Column;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random plans that mix every option, on random typed graphs. */
@Tag("slow")
class RandomPlansTest {
  /** A longer search takes a larger {@code -Dgraphflux.graphs}. */
  private static final int GRAPHS = Integer.getInteger("graphflux.graphs", 300);

  private static final int PLANS_A_GRAPH = 4;

  private static final String OPTIONS =
      "ids seed_table links reverse negatives negative_mode negatives_by_degree unchecked_negatives"
          + " future_negatives keep_supervision fanouts direction replace weight labor disjoint"
          + " time inclusive time_window most_recent as_of show_undated visible drop_last INDUCED"
          + " BIDIRECTIONAL";
  private static final List<String> RULES =
      List.of(
          "draw",
          "latest of more",
          "repeated seed",
          "hidden split",
          "future edge",
          "undated",
          "own link",
          "possible reverse",
          "old edge",
          "zero weight",
          "supervision",
          "own event",
          "added way back",
          "stored way back",
          "drawn negative",
          "no negative left",
          "future node",
          "supplied negative",
          "supplied label");

  @Test
  void everyBatchIsOneThatTheOracleAllows() {
    Map<String, Integer> plansThatMet = new TreeMap<>();
    for (int seed = 0; seed < GRAPHS; seed++) {
      RandomCase random = new RandomCase(seed);
      for (int nth = 0; nth < PLANS_A_GRAPH; nth++) {
        Plan plan = random.plan();
        Set<String> met = new HashSet<>();
        try {
          if (!Referee.check(random.graph, plan, met::add).isEmpty()) {
            plan.spec().toJson().fieldNames().forEachRemaining(met::add);
            met.add(plan.spec().get(PlanKey.SUBGRAPH).name());
          }
        } catch (AssertionError | RuntimeException e) {
          throw new AssertionError("Graph " + seed + ", plan " + plan + ": " + e.getMessage(), e);
        }
        met.forEach(name -> plansThatMet.merge(name, 1, Integer::sum));
      }
    }
    Stream.concat(Stream.of(OPTIONS.split(" ")), RULES.stream())
        .forEach(
            name ->
                assertThat(plansThatMet.getOrDefault(name, 0))
                    .as("plans with " + name)
                    .isGreaterThanOrEqualTo(15));
  }

  static Stream<Plan> largePlans() {
    Plan nodes =
        Plan.nodeIds(IntStream.range(0, 1100).toArray()).visible("all").fanout(3).batchSize(1100);
    Plan links = Plan.links(Relation.DEFAULT, "val").visible("all").negatives(1).fanout(70);
    return Stream.of(
        nodes.weight("w").subgraph(Subgraph.INDUCED),
        nodes.labor(true).subgraph(Subgraph.BIDIRECTIONAL),
        nodes.time("time").asOf(30).timeWindow(20).mostRecent(true),
        links.fanout(-1),
        links.direction(Direction.OUT).replace(true).fanout(2, 2),
        links.time("time").inclusive(true).batchSize(20).fanout(5));
  }

  @ParameterizedTest
  @MethodSource("largePlans")
  void hubsAndFrontiersOfSeveralBlocksPassTheOracleToo(Plan plan) {
    Graph graph =
        Fixtures.skewed(1200, 4000, 1, 5).toBuilder()
            .edgeColumn("time", Column.of(new Random(5).longs(4000, 0, 40).toArray()))
            .split(Relation.DEFAULT, "val", LongStream.range(0, 100).map(nth -> 40 * nth).toArray())
            .build();
    assertThat(Referee.check(graph, plan)).isNotEmpty();
  }

  @Test
  void batchesDependOnNeitherThreadsNorTheFormatOfTheStore(@TempDir Path folder) {
    for (int seed = 0; seed < 10; seed++) {
      RandomCase random = new RandomCase(seed);
      Map<Plan, List<String>> digests = new LinkedHashMap<>();
      Stream.generate(random::plan)
          .limit(12)
          .forEach(plan -> digests.put(plan, Fixtures.digests(random.graph, plan)));
      for (AdjacencyFormat format : AdjacencyFormat.values()) {
        Path store = folder.resolve(seed + "-" + format);
        Store.save(random.graph, store, format);
        try (Graph stored = Store.open(store, seed % 2 == 0 ? Preload.NO : Preload.YES)) {
          digests.forEach(
              (plan, inMemory) -> {
                try (Loader loader =
                    Loader.of(stored, plan, Flow.defaults().threads(2 + format.ordinal()))) {
                  assertThat(Fixtures.digests(loader))
                      .as("%s in %s", plan, store)
                      .isEqualTo(inMemory);
                }
              });
        }
      }
    }
  }

  @Test
  void leavingOutTheColumnsAndEdgeIdsChangesNoDraw() {
    for (int seed = 0; seed < 200; seed++) {
      RandomCase random = new RandomCase(seed);
      Plan plan = random.plan();
      assertThat(shapes(random.graph, plan.columns()))
          .as("graph %d, plan %s", seed, plan)
          .isEqualTo(shapes(random.graph, plan));
    }
  }

  private static List<List<Integer>> shapes(Graph graph, Plan plan) {
    return Fixtures.batches(graph, plan).stream()
        .flatMap(
            batch ->
                Stream.concat(
                    batch.nodeTypes().stream().map(type -> batch.nodes(type).column("n_id")),
                    batch.relations().stream().map(batch::edgeIndex)))
        .map(Referee::ints)
        .toList();
  }
}
