package io.graphflux.sample.internal.samplers;

import io.graphflux.sample.Plan;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.SamplerSetup;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.SubgraphBuilder;
import java.util.Set;

/**
 * A shallow subgraph for each seed, with all edges between its nodes (shaDow-GNN: Zeng and others,
 * 2021). The nodes are those of the plan's fanout, or those of the highest personalised PageRank.
 */
public final class ShadowSampler implements Sampler {
  @Override
  public String name() {
    return "shadow";
  }

  @Override
  public Set<Support> supports() {
    return Set.of(Support.LINKS, Support.DISJOINT, Support.QUERIES);
  }

  @Override
  public Plan amend(Plan plan) {
    return plan.disjoint(true);
  }

  @Override
  public Prepared prepare(SamplerSetup setup) {
    if (setup.choice("by", "hops", "ppr").equals("hops")) {
      return NeighborSampler.byHops(setup, Subgraph.INDUCED);
    }
    PageRank ranks =
        new PageRank(
            setup.integer("top", 50, 1, 1 << 16),
            setup.number("alpha", 0.15, 0.01, 1),
            setup.number("epsilon", 1e-4, 1e-6, 1));
    setup.declareEdges(Subgraph.INDUCED);
    return (graph, seeds, key) -> {
      SubgraphBuilder subgraph = graph.startSubgraph();
      ranks.addTop(graph, seeds, subgraph);
      subgraph.induce();
      return subgraph.build();
    };
  }
}
