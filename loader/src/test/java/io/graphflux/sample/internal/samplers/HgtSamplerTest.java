package io.graphflux.sample.internal.samplers;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.sample.Plan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HgtSamplerTest {
  private static final SmallGraph GRAPH = SmallGraph.typed(4);

  private static Plan hgt(Plan seeds) {
    return seeds.nodeType("a").sampler("hgt").visible("train");
  }

  /** Algorithm 2 of the paper, for the nodes that are taken so far. */
  private static Map<SmallGraph.Node, Double> scores(
      Collection<SmallGraph.Node> taken, String type) {
    Map<SmallGraph.Node, Double> scores = new HashMap<>();
    for (SmallGraph.Node node : taken) {
      GRAPH.train().into(node).stream()
          .collect(Collectors.groupingBy(SmallGraph.Edge::relation))
          .values()
          .forEach(
              edges ->
                  edges.forEach(
                      edge -> scores.merge(edge.from(), 1.0 / edges.size(), Double::sum)));
    }
    scores.keySet().removeIf(node -> taken.contains(node) || !node.type().equals(type));
    return scores;
  }

  @Test
  void eachHopFillsEachTypesBudgetFromTheNodesThatHaveAScore() {
    Map<String, List<Integer>> budgets = Map.of("a", List.of(3, 0, 50), "b", List.of(2, 4, 1));
    Plan plan =
        hgt(Plan.nodes())
            .batchSize(3)
            .samplerOption("budget", budgets.get("a"))
            .samplerOption("budget.b", "2, 4, 1");
    SmallGraph.each(
        GRAPH.build(),
        plan,
        3,
        batch -> {
          GRAPH.train().assertInduced(batch, 0);
          List<SmallGraph.Node> taken = new ArrayList<>(SmallGraph.hopOf(batch, "a", 0));
          for (int hop = 1; hop <= 3; hop++) {
            List<SmallGraph.Node> before = List.copyOf(taken);
            for (String type : budgets.keySet()) {
              Set<SmallGraph.Node> scored = scores(before, type).keySet();
              assertThat(SmallGraph.hopOf(batch, type, hop))
                  .hasSize(Math.min(scored.size(), budgets.get(type).get(hop - 1)))
                  .isSubsetOf(scored);
              taken.addAll(SmallGraph.hopOf(batch, type, hop));
            }
          }
        });
  }

  @Test
  void nodesAreDrawnByTheSquareOfTheirScoreWithoutReplacement() {
    Map<SmallGraph.Node, Double> squares =
        scores(IntStream.range(0, 4).mapToObj(id -> new SmallGraph.Node("a", id)).toList(), "b");
    squares.replaceAll((node, score) -> score * score);
    assertThat(new HashSet<>(squares.values())).hasSizeGreaterThan(1);
    double total = squares.values().stream().mapToDouble(Double::doubleValue).sum();
    Map<List<SmallGraph.Node>, Double> odds = new HashMap<>();
    squares.forEach(
        (first, one) ->
            squares.forEach(
                (second, other) ->
                    odds.put(
                        List.of(first, second),
                        first.equals(second) ? 0 : one * other / (total - one))));
    Map<List<SmallGraph.Node>, Integer> counts = new HashMap<>();
    SmallGraph.each(
        GRAPH.build(),
        hgt(Plan.nodeIds(0, 1, 2, 3)).samplerOption("budget", 2).columns(),
        6000,
        batch -> counts.merge(SmallGraph.hopOf(batch, "b", 1), 1, Integer::sum));
    SmallGraph.assertOdds(counts, odds);
  }

  @Test
  void withFewNeighborsEachNodeStillSendsToOneOfAnEarlierHop() {
    SmallGraph.each(
        GRAPH.build(),
        hgt(Plan.nodes()).batchSize(4).samplerOption("neighbors", 1),
        3,
        batch -> {
          List<SmallGraph.Edge> edges = GRAPH.train().edgesOf(batch, 0);
          assertThat(edges.stream().map(edge -> List.of(edge.relation(), edge.destination())))
              .doesNotHaveDuplicates();
          List<SmallGraph.Node> others = SmallGraph.nodesOf(batch, 0);
          others.removeAll(SmallGraph.hopOf(batch, "a", 0));
          assertThat(others).isSubsetOf(edges.stream().map(SmallGraph.Edge::from).toList());
        });
  }

  @Test
  void linksAreLeftOutOfTheirBatch() {
    SmallGraph.each(
        GRAPH.build(),
        Plan.links(SmallGraph.AA).negatives(1).batchSize(10).sampler("hgt"),
        1,
        batch -> {
          long[] links = batch.seeds().column("e_id").toLongArray();
          assertThat(batch.edges(SmallGraph.AA).column("e_id").toLongArray())
              .isNotEmpty()
              .doesNotContain(links);
        });
  }

  @Test
  void timeAndBadBudgetsAreRefused() {
    SmallGraph.assertRefused(GRAPH.buildDated(), hgt(Plan.nodes()).time("time"), "hgt", "one time");
    SmallGraph.assertRefused(
        GRAPH.build(), hgt(Plan.nodes()).samplerOption("budget.b", 5), "one length");
    SmallGraph.assertRefused(
        GRAPH.build(),
        hgt(Plan.nodes()).samplerOption("budget.c", "5,5"),
        "budget.c",
        "budget.a, budget.b");
  }
}
