package io.graphflux.sample.internal.samplers;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Plan;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WalkSamplerTest {
  private static List<int[]> rows(Batch batch, String name) {
    Column walks = batch.extras().get(name);
    int[] ids = walks.toIntArray();
    int width = walks.type().width();
    return IntStream.range(0, (int) walks.length())
        .mapToObj(row -> Arrays.copyOfRange(ids, row * width, (row + 1) * width))
        .toList();
  }

  @Test
  void aWalkFollowsItsMetapathThroughItsSeedsPastUntilNoEdgeIsLeft() {
    SmallGraph graph = SmallGraph.typed(6);
    Plan plan =
        Plan.nodes("all")
            .nodeType("a")
            .visible("train")
            .time("time")
            .batchSize(8)
            .sampler("walk")
            .samplerOption("metapath", "ab,ba")
            .samplerOption("walk_length", 5)
            .samplerOption("walks_per_node", 3)
            .samplerOption("negatives", 2);
    int[] whole = new int[1];
    SmallGraph.each(
        graph.buildDated(),
        plan,
        3,
        batch -> {
          int[] seeds = batch.nodes("a").column("n_id").toIntArray();
          List<int[]> walks = rows(batch, "pos_rw");
          assertThat(walks).hasSize(3 * seeds.length);
          for (int row = 0; row < walks.size(); row++) {
            int[] walk = walks.get(row);
            long now = SmallGraph.timeOf(walk[0]);
            assertThat(walk).hasSize(6).startsWith(seeds[row % seeds.length]);
            for (int step = 0; step < 5; step++) {
              Relation relation = step % 2 == 0 ? SmallGraph.AB : SmallGraph.BA;
              int at = walk[step];
              List<Integer> next =
                  graph.train().edges().stream()
                      .filter(
                          edge ->
                              edge.relation().equals(relation)
                                  && edge.source() == at
                                  && Math.max(edge.time(), SmallGraph.timeOf(edge.destination()))
                                      < now)
                      .map(SmallGraph.Edge::destination)
                      .toList();
              assertThat(walk[step + 1]).isIn(next.isEmpty() ? List.of(-1) : next);
            }
            whole[0] += walk[5] < 0 ? 0 : 1;
          }
          List<int[]> negatives = rows(batch, "neg_rw");
          assertThat(negatives).hasSize(6 * seeds.length);
          for (int row = 0; row < negatives.size(); row++) {
            int[] walk = negatives.get(row);
            assertThat(walk[0]).isEqualTo(seeds[row % seeds.length]);
            for (int step = 1; step < 6; step++) {
              assertThat(walk[step])
                  .isBetween(walk[0] == 0 ? -1 : 0, Math.min(walk[0], step % 2 == 1 ? 20 : 30) - 1);
            }
          }
        });
    assertThat(whole[0]).isPositive();
  }

  /** The transition of section 3.2.2 in the paper, over walks of three steps. */
  @ParameterizedTest
  @CsvSource({"1, 1, false", "0.25, 4, false", "4, 0.25, false", "0.02, 1, false", "50, 2, true"})
  void walksHaveTheOddsOfNode2vec(double p, double q, boolean weighted) {
    SmallGraph graph = SmallGraph.undirected(5, 0, 1, 0, 2, 1, 2, 1, 3, 2, 3, 3, 4, 1, 4);
    Map<List<Integer>, Double> odds = Map.of(List.of(0), 1.0);
    for (int step = 0; step < 3; step++) {
      Map<List<Integer>, Double> longer = new HashMap<>();
      odds.forEach(
          (walk, chance) -> {
            int before = walk.size() < 2 ? -1 : walk.get(walk.size() - 2);
            Map<Integer, Double> weights = new HashMap<>();
            graph.edges().stream()
                .filter(edge -> edge.source() == walk.get(walk.size() - 1))
                .forEach(
                    edge -> {
                      boolean isNear =
                          before < 0
                              || graph.edges().stream()
                                  .anyMatch(
                                      other ->
                                          other.source() == before
                                              && other.destination() == edge.destination());
                      weights.put(
                          edge.destination(),
                          (weighted ? edge.id() % 3 : 1)
                              * (edge.destination() == before ? 1 / p : isNear ? 1 : 1 / q));
                    });
            double total = weights.values().stream().mapToDouble(Double::doubleValue).sum();
            weights.forEach(
                (node, weight) ->
                    longer.put(
                        Stream.concat(walk.stream(), Stream.of(node)).toList(),
                        chance * weight / total));
          });
      odds = longer;
    }
    Plan plan =
        Plan.nodeIds(new int[500])
            .visible("all")
            .sampler("walk")
            .samplerOption("walk_length", 3)
            .samplerOption("p", p)
            .samplerOption("q", q)
            .samplerOption("walks_per_node", 4);
    Map<List<Integer>, Integer> counts = new HashMap<>();
    Map<Integer, Integer> negatives = new HashMap<>();
    SmallGraph.each(
        graph.build(),
        weighted ? plan.weight("pull") : plan,
        20,
        batch -> {
          rows(batch, "pos_rw")
              .forEach(walk -> counts.merge(Arrays.stream(walk).boxed().toList(), 1, Integer::sum));
          rows(batch, "neg_rw")
              .forEach(
                  walk ->
                      Arrays.stream(walk)
                          .skip(1)
                          .forEach(node -> negatives.merge(node, 1, Integer::sum)));
        });
    SmallGraph.assertOdds(counts, odds);
    SmallGraph.assertOdds(negatives, Map.of(0, 1.0, 1, 1.0, 2, 1.0, 3, 1.0, 4, 1.0));
  }

  @Test
  void aPathThatCannotBeWalkedIsRefused() {
    SmallGraph graph = SmallGraph.typed(0);
    Plan plan = Plan.nodes().nodeType("a").visible("all").sampler("walk");
    SmallGraph.assertRefused(graph.build(), plan, "3 relations", "metapath");
    SmallGraph.assertRefused(
        graph.build(), plan.samplerOption("metapath", "ab,aa"), "Step 2", "at b");
    SmallGraph.assertRefused(
        graph.build(),
        plan.samplerOption("metapath", "ab").samplerOption("walk_length", 2),
        "walk_length",
        "from 1 to 1");
    SmallGraph.assertRefused(
        graph.build(),
        plan.samplerOption("metapath", "ab,ba").samplerOption("p", 2),
        "no option \"p\"");
    SmallGraph.assertRefused(
        graph.build(),
        plan.samplerOption("metapath", "aa")
            .samplerOption("walks_per_node", 60_000)
            .samplerOption("walk_length", 60_000),
        "2^28");
  }
}
