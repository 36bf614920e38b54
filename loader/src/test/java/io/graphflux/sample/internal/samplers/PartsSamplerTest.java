package io.graphflux.sample.internal.samplers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PartsSamplerTest {
  private static final SmallGraph GRAPH = SmallGraph.typed(5);
  private static final Plan PARTS =
      Plan.nodes("train").nodeType("a").sampler("parts").visible("train");

  private static Stream<SmallGraph.Node> allNodes() {
    return GRAPH.counts().keySet().stream()
        .flatMap(
            type ->
                IntStream.range(0, GRAPH.counts().get(type))
                    .mapToObj(id -> new SmallGraph.Node(type, id)));
  }

  @Test
  void anEpochHasEachPartOfAColumnOnceWithTheSplitsNodesAsSeeds() {
    List<List<Integer>> epoch = new ArrayList<>();
    SmallGraph.each(
        GRAPH.build(),
        PARTS.samplerOption("column", "part").batchSize(2),
        1,
        batch -> {
          List<SmallGraph.Node> nodes = SmallGraph.nodesOf(batch, 0);
          List<Integer> parts =
              nodes.stream().map(node -> SmallGraph.partOf(node.id())).distinct().toList();
          epoch.add(parts);
          assertThat(nodes)
              .containsExactlyInAnyOrderElementsOf(
                  allNodes().filter(node -> parts.contains(SmallGraph.partOf(node.id()))).toList());
          GRAPH.train().assertInduced(batch, 0);
          List<SmallGraph.Node> seeds = SmallGraph.hopOf(batch, "a", 0);
          assertThat(seeds)
              .containsExactlyInAnyOrderElementsOf(
                  nodes.stream()
                      .filter(node -> node.type().equals("a") && node.id() % 2 == 0)
                      .toList());
          assertThat(batch.seeds().column("input_id").toIntArray())
              .containsExactly(seeds.stream().mapToInt(node -> node.id() / 2).toArray());
          assertThat(batch.batchSize("b")).isZero();
        });
    assertThat(epoch.stream().map(List::size)).containsExactly(2, 2, 1);
    assertThat(epoch.stream().flatMap(List::stream)).containsExactlyInAnyOrder(0, 10, 20, 30, 40);
  }

  @Test
  void randomPartsDivideTheNodesThatExistByTheCutoff() {
    List<SmallGraph.Node> epoch = new ArrayList<>();
    SmallGraph.each(
        GRAPH.buildDated(),
        PARTS.samplerOption("parts", 4).asOf(50),
        1,
        batch -> {
          epoch.addAll(SmallGraph.nodesOf(batch, 0));
          assertThat(batch.nodes("a").length()).isBetween(4L, 5L);
          GRAPH.train().only(edge -> edge.time() < 50).assertInduced(batch, 0);
        });
    assertThat(epoch)
        .containsExactlyInAnyOrderElementsOf(
            allNodes().filter(node -> SmallGraph.timeOf(node.id()) < 50).toList());
  }

  @Test
  void everyPairOfNodesSharesARandomPartEquallyOften() {
    Map<List<SmallGraph.Node>, Integer> counts = new HashMap<>();
    SmallGraph.each(
        SmallGraph.undirected(6, 0, 1).build(),
        Plan.nodes("all").visible("all").sampler("parts").samplerOption("parts", 3),
        1000,
        batch -> counts.merge(SmallGraph.nodesOf(batch, 0), 1, Integer::sum));
    assertThat(counts).hasSize(15);
    SmallGraph.assertOdds(
        counts, counts.keySet().stream().collect(Collectors.toMap(pair -> pair, pair -> 1.0)));
  }

  @Test
  void aBatchSizeSurvivesThePlansJson() {
    Plan plan = Plan.fromJson(PARTS.samplerOption("parts", 4).batchSize(1024).toJson());
    try (Graph graph = GRAPH.build();
        Loader loader = Loader.of(graph, plan)) {
      assertThat(loader.batchCount()).isEqualTo(1);
    }
  }

  @Test
  void aPositionIsRefusedOnceThePartsHaveChanged() {
    Plan plan = PARTS.samplerOption("column", "part").columns();
    try (Graph graph = GRAPH.build();
        Graph other = GRAPH.builder().nodeColumn("b", "part", Column.of(new int[20])).build();
        Loader first = Loader.of(graph, plan);
        Loader second = Loader.of(other, plan)) {
      assertThatThrownBy(() -> second.resume(first.position(0, 1), 1))
          .hasMessageContaining("another graph");
    }
  }

  @Test
  void whatPartsCannotDoIsRefused() {
    SmallGraph.assertRefused(GRAPH.buildDated(), PARTS.time("time"), "parts", "one time");
    SmallGraph.assertRefused(GRAPH.build(), PARTS.balance("w"), "balance", "picks its own seeds");
    SmallGraph.assertRefused(
        GRAPH.build(),
        PARTS.samplerOption("column", "part").samplerOption("parts", 2),
        "no option \"parts\" beside");
    SmallGraph.assertRefused(
        GRAPH.build(), PARTS.samplerOption("column", "cluster"), "cluster", "part");
    SmallGraph.assertRefused(
        GRAPH.buildDated(),
        PARTS.samplerOption("column", "part").asOf(50).knownAt("part", "time"),
        "hides some values");
  }
}
