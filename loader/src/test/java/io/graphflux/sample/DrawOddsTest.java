package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.inference.ChiSquareTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Chi-square tests of whole batches. The seeds are fixed, so each passes or fails for good. */
class DrawOddsTest {
  private static final double SIGNIFICANCE = 1e-4;
  private static final int STARS = 250;
  private static final int EPOCHS = 24;
  private static final Relation BUYS = new Relation("user", "buys", "item");
  private static final Plan CENTRES =
      Plan.nodeIds(IntStream.range(0, STARS).toArray()).columns("rank");

  /** Stars whose centres are the first nodes. The leaves of each have the ranks 0 to degree - 1. */
  private static GraphBuilder stars(int degree) {
    return Graph.builder()
        .edges(
            IntStream.range(STARS, STARS + STARS * degree).toArray(),
            IntStream.range(0, STARS * degree).map(e -> e % STARS).toArray())
        .edgeColumn("rank", byRank(degree, rank -> rank));
  }

  private static Column byRank(int degree, IntUnaryOperator value) {
    return Column.of(
        IntStream.range(0, STARS * degree).map(e -> value.applyAsInt(e / STARS)).toArray());
  }

  @ParameterizedTest
  @CsvSource({
    "0 0 1 3,1,1",
    "0 0 1 3,3,1",
    "1 2 3 4,2,1",
    "5 0 1 1 9,3,1",
    "1 2 3 4,2,1e-300",
    "1 2 3 4,2,4e307",
    "1 2 3 4,1,1e-320"
  })
  void withoutReplacementEachDrawGoesByTheWeightsThatAreLeft(
      String list, int fanout, double scale) {
    int[] weights = Arrays.stream(list.split(" ")).mapToInt(Integer::parseInt).toArray();
    assertOdds(
        ranks(weighted(weights, scale), CENTRES.weight("w").fanout(fanout)),
        odds(weights, fanout, false));
  }

  @ParameterizedTest
  @CsvSource({
    "0 0 1 3,1,1",
    "0 0 1 3,3,1",
    "1 2 0 4 0,2,1",
    "1 2,5,1",
    "1 2 3 4,2,1e-300",
    "1 2 3 4,2,4e307"
  })
  void withReplacementEachDrawGoesByAllTheWeights(String list, int fanout, double scale) {
    int[] weights = Arrays.stream(list.split(" ")).mapToInt(Integer::parseInt).toArray();
    assertOdds(
        ranks(weighted(weights, scale), CENTRES.weight("w").fanout(fanout).replace(true)),
        odds(weights, fanout, true));
  }

  private static Graph weighted(int[] weights, double scale) {
    double[] scaled =
        IntStream.range(0, STARS * weights.length)
            .mapToDouble(e -> weights[e / STARS] * scale)
            .toArray();
    return stars(weights.length).edgeColumn("w", Column.of(scaled)).build();
  }

  @ParameterizedTest
  @CsvSource({
    "6,2,uniform",
    "6,3,uniform",
    "70,1,uniform",
    "6,2,replace",
    "6,2,labor",
    "6,2,weight"
  })
  void theEdgesBesideTheSupervisionKeepTheirOdds(int degree, int fanout, String draw) {
    int[] weights =
        IntStream.range(0, degree).map(rank -> draw.equals("weight") ? rank + 1 : 1).toArray();
    long[] links =
        LongStream.range(0, STARS * degree).filter(e -> e / STARS == 0 || e / STARS == 3).toArray();
    Graph graph = weighted(weights, 1).toBuilder().split(Relation.DEFAULT, "val", links).build();
    weights[0] = 0;
    weights[3] = 0;
    Plan plan = Plan.links(Relation.DEFAULT, "val").visible("all").columns("rank").fanout(fanout);
    assertOdds(ranks(graph, drawing(plan, draw)), odds(weights, fanout, draw.equals("replace")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"uniform", "replace", "labor", "weight"})
  void theEdgesInATimeWindowKeepTheirOdds(String draw) {
    int[] times = {7, 10, 2, 5, 12, 7, 9, 4};
    int[] weights =
        IntStream.range(0, times.length)
            .map(rank -> draw.equals("weight") ? rank + 1 : 1)
            .toArray();
    Graph graph =
        weighted(weights, 1).toBuilder()
            .edgeColumn("time", byRank(times.length, rank -> times[rank]))
            .build();
    Arrays.setAll(weights, rank -> times[rank] >= 5 && times[rank] < 10 ? weights[rank] : 0);
    Plan plan = CENTRES.time("time").asOf(10).timeWindow(5).fanout(2);
    assertOdds(ranks(graph, drawing(plan, draw)), odds(weights, 2, draw.equals("replace")));
  }

  private static Plan drawing(Plan plan, String draw) {
    return (draw.equals("weight") ? plan.weight("w") : plan)
        .replace(draw.equals("replace"))
        .labor(draw.equals("labor"));
  }

  @ParameterizedTest
  @CsvSource({"4,2", "6,5", "70,1"})
  void laborGivesEachNodeAUniformDraw(int degree, int fanout) {
    int[] even = IntStream.range(0, degree).map(rank -> 1).toArray();
    assertOdds(
        ranks(stars(degree).build(), CENTRES.labor(true).fanout(fanout)),
        odds(even, fanout, false));
  }

  @Test
  void laborPicksTheSameSharedNeighboursAnewInEachBatchAndSoReachesFewerNodes() {
    int[] sources = IntStream.range(0, 30 * 40).map(e -> 30 + e % 40).toArray();
    Graph complete =
        Graph.builder()
            .edges(sources, IntStream.range(0, 30 * 40).map(e -> e / 40).toArray())
            .build();
    Plan plan = Plan.nodeIds(IntStream.range(0, 30).toArray()).fanout(3);
    Map<Integer, Long> picked = new HashMap<>();
    forEach(
        complete,
        plan.labor(true),
        400,
        batch -> {
          assertThat(batch.numSampledNodes()).containsExactly(30, 3);
          assertThat(batch.numSampledEdges()).containsExactly(90);
          Arrays.stream(batch.nodes().column("n_id").toIntArray())
              .skip(30)
              .forEach(node -> picked.merge(node, 1L, Long::sum));
        });

    assertOdds(picked, even(IntStream.range(30, 70)));
    assertThat(Fixtures.batches(complete, plan).get(0).numSampledNodes()[1]).isGreaterThan(30);
  }

  @ParameterizedTest
  @ValueSource(strings = {"uniform", "replace", "weight"})
  void theCopiesOfASeedInADisjointBatchDrawIndependently(String draw) {
    Plan plan = Plan.nodeIds(new int[500]).disjoint(true).fanout(1).columns("rank");
    Map<Integer, Long> pairs = new HashMap<>();
    forEach(
        weighted(new int[] {1, 1, 1, 1}, 1),
        drawing(plan, draw),
        EPOCHS,
        batch -> {
          int[] ranks = batch.edges().column("rank").toIntArray();
          for (int copy = 0; copy < ranks.length; copy += 2) {
            pairs.merge(4 * ranks[copy] + ranks[copy + 1], 1L, Long::sum);
          }
        });
    assertOdds(pairs, even(IntStream.range(0, 16)));
  }

  @Test
  void theEndsOfALinkInADisjointBatchDrawIndependently() {
    Frame loops =
        Frame.of(500, Map.of("src", Column.of(new int[500]), "dst", Column.of(new int[500])));
    Plan plan =
        Plan.links(Relation.DEFAULT).seedTable(loops).disjoint(true).fanout(1).columns("rank");
    Map<Integer, Long> pairs = new HashMap<>();
    forEach(
        stars(4).build(),
        plan,
        4,
        batch -> {
          int[] ranks = batch.edges().column("rank").toIntArray();
          IntStream.range(0, 500)
              .forEach(link -> pairs.merge(4 * ranks[link] + ranks[500 + link], 1L, Long::sum));
        });
    assertOdds(pairs, even(IntStream.range(0, 16)));
  }

  /** User 0 has the first items, and the others give item n an in-degree of n mod 4 besides. */
  @ParameterizedTest
  @CsvSource({
    "40,3,false",
    "40,3,true",
    "1000,1,false",
    "300,295,false",
    "300,295,true",
    "300,150,true"
  })
  void negativesAreUniformOrByDegreeAmongTheNodesThatAreLeft(
      int items, int owned, boolean byDegree) {
    Plan plan = linksOfUserZero().negativesByDegree(byDegree);
    Map<Integer, Double> odds = new HashMap<>();
    IntStream.range(owned, items)
        .filter(item -> !byDegree || item % 4 > 0)
        .forEach(item -> odds.put(item, byDegree ? item % 4 : 1.0));
    assertOdds(negatives(shop(items, owned), plan, items - owned > 100 ? 40 : 4), odds);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void uncheckedNegativesAreDrawnFromAllNodes(boolean byDegree) {
    Plan plan = linksOfUserZero().negativesByDegree(byDegree).uncheckedNegatives(true);
    Map<Integer, Double> odds = new HashMap<>();
    IntStream.range(0, 12)
        .forEach(item -> odds.put(item, byDegree ? item % 4 + (item < 10 ? 1 : 0) : 1.0));
    assertOdds(negatives(shop(12, 10), plan, 10), odds);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTemporalPlanDrawsNegativesByThePastAlone(boolean byDegree) {
    Graph shop = shop(24, 3);
    int[] users = shop.sources(BUYS).toIntArray();
    Graph timed =
        shop.toBuilder()
            .edgeColumn(
                BUYS,
                "time",
                Column.of(Arrays.stream(users).map(user -> user == 3 ? 10 : user).toArray()))
            .nodeColumn(
                "item",
                "time",
                Column.of(IntStream.range(0, 24).map(item -> item % 5 == 0 ? 10 : 0).toArray()))
            .build();
    Plan plan = linksOfUserZero().time("time").negativesByDegree(byDegree);
    Frame rows =
        Frame.of(
            50,
            Map.of(
                "src",
                Column.of(new int[50]),
                "dst",
                Column.of(new int[50]),
                "time",
                Column.of(IntStream.range(0, 50).map(row -> 10).toArray())));
    Map<Integer, Double> odds = new HashMap<>();
    IntStream.range(3, 24)
        .filter(item -> item % 5 > 0 && (!byDegree || item % 4 > 0))
        .forEach(item -> odds.put(item, byDegree ? Math.min(item % 4, 2) : 1.0));
    assertOdds(negatives(timed, plan.seedTable(rows), 10), odds);
  }

  private static Graph shop(int items, int owned) {
    List<int[]> edges = new ArrayList<>();
    IntStream.range(0, owned).forEach(item -> edges.add(new int[] {0, item}));
    IntStream.range(0, items)
        .forEach(
            item ->
                IntStream.rangeClosed(1, item % 4)
                    .forEach(user -> edges.add(new int[] {user, item})));
    return Graph.builder()
        .nodes("item", items)
        .edges(
            BUYS,
            edges.stream().mapToInt(edge -> edge[0]).toArray(),
            edges.stream().mapToInt(edge -> edge[1]).toArray())
        .build();
  }

  private static Plan linksOfUserZero() {
    Frame rows = Frame.of(50, Map.of("src", Column.of(new int[50]), "dst", Column.of(new int[50])));
    return Plan.links(BUYS)
        .seedTable(rows)
        .negatives(10)
        .negativeMode(NegativeMode.TRIPLET)
        .fanout(0);
  }

  private static Map<Integer, Long> negatives(Graph graph, Plan plan, int epochs) {
    Map<Integer, Long> seen = new HashMap<>();
    forEach(
        graph,
        plan,
        epochs,
        batch -> {
          int[] items = batch.nodes("item").column("n_id").toIntArray();
          Arrays.stream(batch.dstNegIndex().toIntArray())
              .forEach(at -> seen.merge(items[at], 1L, Long::sum));
        });
    return seen;
  }

  /** How often a centre drew each multiset of ranks. */
  private static Map<List<Integer>, Long> ranks(Graph graph, Plan plan) {
    Map<List<Integer>, Long> seen = new HashMap<>();
    forEach(
        graph,
        plan,
        EPOCHS,
        batch -> {
          int[] ranks = batch.edges().column("rank").toIntArray();
          int[] ends = batch.edgeIndex().toIntArray();
          Map<Integer, List<Integer>> byCentre =
              IntStream.range(0, ranks.length)
                  .boxed()
                  .collect(
                      Collectors.groupingBy(
                          e -> ends[ranks.length + e],
                          Collectors.mapping(e -> ranks[e], Collectors.toList())));
          assertThat(byCentre).hasSize(STARS);
          byCentre
              .values()
              .forEach(drawn -> seen.merge(drawn.stream().sorted().toList(), 1L, Long::sum));
        });
    return seen;
  }

  private static void forEach(Graph graph, Plan plan, int epochs, Consumer<Batch> step) {
    try (Loader loader = Loader.of(graph, plan, Flow.defaults().threads(1))) {
      loader.forEach(0, epochs, step);
    }
  }

  /** The chance of each multiset of ranks, from following every sequence of draws. */
  private static Map<List<Integer>, Double> odds(int[] weights, int fanout, boolean replace) {
    int total = Arrays.stream(weights).sum();
    if (fanout == 0 || total == 0) {
      return Map.of(List.of(), 1.0);
    }
    Map<List<Integer>, Double> odds = new HashMap<>();
    IntStream.range(0, weights.length)
        .filter(rank -> weights[rank] > 0)
        .forEach(
            rank -> {
              int[] left = weights.clone();
              left[rank] = replace ? left[rank] : 0;
              odds(left, fanout - 1, replace)
                  .forEach(
                      (rest, chance) ->
                          odds.merge(
                              Stream.concat(rest.stream(), Stream.of(rank)).sorted().toList(),
                              chance * weights[rank] / total,
                              Double::sum));
            });
    return odds;
  }

  private static Map<Integer, Double> even(IntStream outcomes) {
    return outcomes.boxed().collect(Collectors.toMap(outcome -> outcome, outcome -> 1.0));
  }

  private static <T> void assertOdds(Map<T, Long> seen, Map<T, Double> odds) {
    assertThat(seen.keySet()).isEqualTo(odds.keySet());
    if (odds.size() > 1) {
      List<T> outcomes = List.copyOf(odds.keySet());
      double p =
          new ChiSquareTest()
              .chiSquareTest(
                  outcomes.stream().mapToDouble(odds::get).toArray(),
                  outcomes.stream().mapToLong(seen::get).toArray());
      assertThat(p).as("%s against %s", seen, odds).isGreaterThan(SIGNIFICANCE);
    }
  }
}
