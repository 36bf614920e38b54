package io.graphflux.sample.internal.samplers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.graph.Graph;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.SampleSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SaintSamplerTest {
  private static final SmallGraph KITE =
      SmallGraph.undirected(6, 0, 1, 0, 2, 0, 3, 1, 2, 3, 4, 4, 5);

  private static Plan saint(Plan seeds) {
    return seeds.sampler("saint").visible("train");
  }

  @Test
  void aBatchIsInducedByWalksOnVisibleEdges() {
    for (int seed = 0; seed < 5; seed++) {
      SmallGraph graph = SmallGraph.typed(seed);
      SmallGraph seen = graph.train().only(edge -> edge.time() < 80);
      SmallGraph.each(
          graph.build(),
          saint(Plan.nodes().nodeType("a")).asOf(80).batchSize(4).samplerOption("walk_length", 3),
          2,
          batch -> {
            seen.assertInduced(batch, 0);
            List<SmallGraph.Node> before = new ArrayList<>(SmallGraph.hopOf(batch, "a", 0));
            for (int hop = 1; hop <= 3; hop++) {
              List<SmallGraph.Node> reached = new ArrayList<>(SmallGraph.hopOf(batch, "a", hop));
              reached.addAll(SmallGraph.hopOf(batch, "b", hop));
              assertThat(reached)
                  .hasSizeLessThanOrEqualTo(4)
                  .isSubsetOf(
                      before.stream()
                          .flatMap(node -> seen.into(node).stream())
                          .map(SmallGraph.Edge::from)
                          .toList());
              before.addAll(reached);
            }
          });
    }
  }

  @Test
  void theNodesOfAWalkHaveTheOddsOfAUniformWalk() {
    Map<Set<SmallGraph.Node>, Double> odds = new HashMap<>();
    SmallGraph graph = SmallGraph.typed(1);
    SmallGraph.Node root = new SmallGraph.Node("a", 3);
    stepsFrom(graph.train(), root)
        .forEach(
            (first, chance) ->
                stepsFrom(graph.train(), first)
                    .forEach(
                        (second, next) ->
                            odds.merge(
                                new HashSet<>(List.of(root, first, second)),
                                chance * next,
                                Double::sum)));
    assertThat(odds).hasSizeGreaterThan(4);
    Map<Set<SmallGraph.Node>, Integer> counts = new HashMap<>();
    SmallGraph.each(
        graph.build(),
        saint(Plan.nodeIds(3).nodeType("a")).samplerOption("presamples", 0).columns(),
        4000,
        batch -> counts.merge(new HashSet<>(SmallGraph.nodesOf(batch, 0)), 1, Integer::sum));
    SmallGraph.assertOdds(counts, odds);
  }

  /** A relation first, and then an edge. With none, the walk stays. */
  private static Map<SmallGraph.Node, Double> stepsFrom(SmallGraph graph, SmallGraph.Node node) {
    Collection<List<SmallGraph.Edge>> ways =
        graph.into(node).stream()
            .collect(Collectors.groupingBy(SmallGraph.Edge::relation))
            .values();
    Map<SmallGraph.Node, Double> odds = new HashMap<>();
    ways.forEach(
        edges ->
            edges.forEach(
                edge -> odds.merge(edge.from(), 1.0 / ways.size() / edges.size(), Double::sum)));
    return ways.isEmpty() ? Map.of(node, 1.0) : odds;
  }

  /** Propositions 3.1 and the loss of section 3.2 in the paper. Node 0 is a seed twice. */
  @Test
  void theNormsMakeTheLossAndEachNodesSumUnbiased() {
    int[] batches = new int[1];
    double[] loss = new double[6];
    int[] nodes = new int[6];
    double[] sums = new double[KITE.edges().size()];
    SmallGraph.each(
        KITE.build(),
        saint(Plan.nodeIds(0, 0, 2, 4, 5)).batchSize(2).samplerOption("presamples", 30_000),
        2000,
        batch -> {
          batches[0]++;
          int[] ids = batch.nodes().column("n_id").toIntArray();
          Arrays.stream(ids).distinct().forEach(id -> nodes[id]++);
          for (int local = 0; local < ids.length; local++) {
            loss[ids[local]] += batch.nodes().column("node_norm").getDouble(local);
          }
          for (int edge = 0; edge < batch.edges().length(); edge++) {
            boolean endsAtARepeat = batch.edgeIndex().getLong(1, edge) == 1 && ids[1] == ids[0];
            sums[(int) batch.edges().column("e_id").getLong(edge)] +=
                endsAtARepeat ? 0 : batch.edges().column("edge_norm").getDouble(edge);
          }
        });
    assertThat(Arrays.stream(loss).map(sum -> sum / batches[0]).toArray())
        .containsExactly(new double[] {0.25, 0, 0.25, 0, 0.25, 0.25}, within(0.015));
    KITE.edges()
        .forEach(
            edge ->
                assertThat(sums[(int) edge.id()] / nodes[edge.destination()])
                    .isCloseTo(1, within(0.06)));
  }

  @Test
  void whatOneSharedSubgraphCannotDoIsRefused() {
    SmallGraph.assertRefused(
        KITE.build(), saint(Plan.nodes()).time("time"), "time", "saint", "one time");
    SmallGraph.assertRefused(KITE.build(), saint(Plan.links(SmallGraph.AA)), "links", "saint");
    SmallGraph.assertRefused(KITE.build(), saint(Plan.nodes()).fanout(3), "fanout", "saint");
    try (Graph graph = KITE.build()) {
      assertThatThrownBy(() -> OnDemand.of(SampleSource.of(graph), saint(Plan.nodes())))
          .hasMessageContainingAll("saint", "on demand");
    }
  }

  @Test
  void normsWouldUndoWeightedSeeds() {
    SmallGraph.assertRefused(
        KITE.build(), saint(Plan.nodes()).balance("w"), "balance", "presampling off");
  }

  @Test
  void onALiveGraphEdgeIdsMayExceedTheCount(@TempDir Path folder) {
    try (Graph graph = KITE.build()) {
      Store.save(graph, folder.resolve("kite"));
    }
    try (LiveGraph live = LiveGraph.open(folder.resolve("kite"))) {
      live.commit(List.of(Event.remove("0", "1"), Event.remove("1", "0")));
      try (Loader loader =
          Loader.of(SampleSource.of(live), Plan.nodes("all").visible("all").sampler("saint"))) {
        assertThat(
                loader
                    .map(0, batch -> batch.edges().column("edge_norm").toFloatArray())
                    .blockLast())
            .hasSize(10)
            .containsOnly(1);
      }
    }
  }
}
