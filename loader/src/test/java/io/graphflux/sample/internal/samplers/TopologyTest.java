package io.graphflux.sample.internal.samplers;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Draw;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.Topology;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TopologyTest {
  @Test
  void degreesAndLinksAgreeWithTheEdgesThatABatchMayDraw() {
    Plan links = Plan.links(SmallGraph.AA).batchSize(20);
    for (Plan plan :
        List.of(
            SamplerSeamTest.SEEDS,
            SamplerSeamTest.SEEDS.time("time"),
            links,
            links.time("time").inclusive(true),
            links.weight("pull"))) {
      SamplerSeamTest.run(
          plan,
          setup ->
              (graph, seeds, key) -> {
                int[] nodes = seeds.nodes("a");
                int[] rows = seeds.rows("a");
                Topology.Neighbors all =
                    graph.neighbors(SmallGraph.AA, nodes, rows, Draw.all().withEdgeIds(), key);
                assertThat(graph.degrees(SmallGraph.AA, nodes, rows)).containsExactly(all.counts());
                assertThat(all.edgeIds()).hasSameSizeAs(all.nodes());
                for (int other = 0; !plan.spec().has(PlanKey.WEIGHT) && other < 30; other++) {
                  int[] others = new int[nodes.length];
                  Arrays.fill(others, other);
                  boolean[] linked = graph.areLinked(SmallGraph.AA, nodes, rows, others);
                  for (int i = 0, edge = 0; i < nodes.length; edge += all.counts()[i++]) {
                    assertThat(linked[i])
                        .isEqualTo(
                            Arrays.stream(all.nodes(), edge, edge + all.counts()[i])
                                .anyMatch(node -> node == others[0]));
                  }
                }
                return graph.startSubgraph().build();
              });
    }
  }

  @Test
  void aPairThatIsPredictedIsStillLinkedByItsEarlierEdge() {
    Relation aa = SmallGraph.AA;
    SmallGraph twice =
        new SmallGraph(
            Map.of("a", 2),
            List.of(
                new SmallGraph.Edge(aa, 0, 0, 1, 5, false),
                new SmallGraph.Edge(aa, 1, 0, 1, 9, false)));
    List<Boolean> linked = new ArrayList<>();
    Sampler own =
        new OwnSampler(
            1,
            setup ->
                (graph, seeds, key) -> {
                  Column isLinked =
                      Column.of(graph.areLinked(aa, new int[] {1}, new int[] {1}, new int[] {0}));
                  return graph.startSubgraph().build().withExtra("linked", isLinked);
                });
    Sampler declaring =
        new OwnSampler(
            1,
            setup -> {
              setup.declareExtra("linked", ColumnType.of(ElementType.BOOL));
              return own.prepare(setup);
            });
    Plan plan =
        Plan.links(aa, "all")
            .visible("all")
            .time("time")
            .inclusive(true)
            .batchSize(1)
            .noShuffle()
            .sampler("own");
    try (Graph graph = twice.build();
        Loader loader = Loader.of(graph, plan, Flow.defaults().samplers(List.of(declaring)))) {
      loader.forEach(0, batch -> linked.add(batch.extras().get("linked").getLong(0) == 1));
    }
    assertThat(linked).containsExactly(false, true);
  }
}
