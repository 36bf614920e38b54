package io.graphflux.sample.internal.samplers;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.sample.Plan;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShadowSamplerTest {
  private static final Plan SHADOW =
      Plan.nodes("all").nodeType("a").sampler("shadow").visible("train").batchSize(20);

  @Test
  void byHopsEachSeedHasItsBallWithAllEdgesOfItsPast() {
    SmallGraph graph = SmallGraph.typed(2);
    SmallGraph.each(
        graph.buildDated(),
        SHADOW.time("time").fanout(-1, -1),
        1,
        batch -> {
          for (int row = 0; row < batch.seeds().length(); row++) {
            SmallGraph.Node seed = SmallGraph.hopOf(batch, "a", 0).get(row);
            SmallGraph seen = pastOf(graph, seed);
            Set<SmallGraph.Node> ball = new HashSet<>(Set.of(seed));
            for (int hop = 0; hop < 2; hop++) {
              ball.addAll(
                  ball.stream()
                      .flatMap(node -> seen.into(node).stream())
                      .map(SmallGraph.Edge::from)
                      .toList());
            }
            assertThat(SmallGraph.nodesOf(batch, row)).containsExactlyInAnyOrderElementsOf(ball);
            seen.assertInduced(batch, row);
          }
        });
  }

  private static SmallGraph pastOf(SmallGraph graph, SmallGraph.Node seed) {
    return graph
        .train()
        .only(
            edge ->
                Math.max(edge.time(), SmallGraph.timeOf(edge.source()))
                    < SmallGraph.timeOf(seed.id()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void byPageRankEachSeedHasTheNodesOfTheHighestExactRank(boolean temporal) {
    SmallGraph graph = SmallGraph.typed(3);
    Plan plan =
        SHADOW
            .samplerOption("by", "ppr")
            .samplerOption("top", 6)
            .samplerOption("alpha", 0.2)
            .samplerOption("epsilon", 1e-6);
    SmallGraph.each(
        graph.buildDated(),
        temporal ? plan.time("time") : plan,
        1,
        batch -> {
          for (int row = 0; row < batch.seeds().length(); row++) {
            SmallGraph.Node seed = SmallGraph.hopOf(batch, "a", 0).get(row);
            SmallGraph seen = temporal ? pastOf(graph, seed) : graph.train();
            Map<SmallGraph.Node, Double> ranks = exactRanks(seen, seed, 0.2);
            List<SmallGraph.Node> taken = SmallGraph.nodesOf(batch, row);
            assertThat(taken)
                .hasSize(Math.min(7, ranks.size()))
                .contains(seed)
                .isSubsetOf(ranks.keySet());
            double least =
                taken.stream()
                    .filter(node -> !node.equals(seed))
                    .mapToDouble(ranks::get)
                    .min()
                    .orElse(1);
            ranks.forEach(
                (node, rank) ->
                    assertThat(taken.contains(node) || rank < least + 1e-4)
                        .as("%s of %s", node, seed)
                        .isTrue());
            seen.assertInduced(batch, row);
          }
        });
  }

  /**
   * The chance that a walk which stops with the chance alpha before each step stops at each node.
   */
  private static Map<SmallGraph.Node, Double> exactRanks(
      SmallGraph graph, SmallGraph.Node seed, double alpha) {
    Map<SmallGraph.Node, List<SmallGraph.Edge>> into =
        graph.edges().stream().collect(Collectors.groupingBy(SmallGraph.Edge::to));
    Map<SmallGraph.Node, Double> ranks = new HashMap<>();
    Map<SmallGraph.Node, Double> walking = Map.of(seed, 1.0);
    for (int step = 0; step < 80; step++) {
      Map<SmallGraph.Node, Double> next = new HashMap<>();
      walking.forEach(
          (node, mass) -> {
            ranks.merge(node, alpha * mass, Double::sum);
            List<SmallGraph.Edge> edges = into.getOrDefault(node, List.of());
            edges.forEach(
                edge -> next.merge(edge.from(), (1 - alpha) * mass / edges.size(), Double::sum));
          });
      walking = next;
    }
    return ranks;
  }

  @Test
  void aHubStillGetsItsTop() {
    SmallGraph star =
        SmallGraph.undirected(
            41, IntStream.range(0, 80).map(i -> i % 2 == 0 ? 0 : i / 2 + 1).toArray());
    Plan plan =
        Plan.nodeIds(0)
            .sampler("shadow")
            .visible("all")
            .samplerOption("by", "ppr")
            .samplerOption("top", 5)
            .samplerOption("epsilon", 0.5);
    SmallGraph.each(
        star.build(), plan, 1, batch -> assertThat(batch.numSampledNodes()).containsExactly(1, 5));
  }

  @Test
  void pageRankNeverFollowsALinkThatIsToBePredicted() {
    SmallGraph path = SmallGraph.undirected(4, 0, 1, 1, 2, 2, 3);
    Frame link =
        Frame.of(1, Map.of("src", Column.of(new int[] {1}), "dst", Column.of(new int[] {2})));
    SmallGraph.each(
        path.build(),
        Plan.links(SmallGraph.AA)
            .seedTable(link)
            .visible("all")
            .sampler("shadow")
            .samplerOption("by", "ppr"),
        1,
        batch -> assertThat(batch.nodes().column("n_id").toIntArray()).containsExactly(1, 2, 0, 3));
  }

  @Test
  void theLargestValuesAreThoseOfASort() {
    Random random = new Random(0);
    for (int trial = 0; trial < 500; trial++) {
      double[] values = random.ints(random.nextInt(30), 0, 8).asDoubleStream().toArray();
      int count = random.nextInt(12);
      assertThat(Scores.largest(values, count))
          .containsExactly(
              IntStream.range(0, values.length)
                  .filter(i -> values[i] > 0)
                  .boxed()
                  .sorted(Comparator.comparing(i -> -values[i]))
                  .limit(count)
                  .mapToInt(i -> i)
                  .sorted()
                  .toArray());
    }
  }
}
