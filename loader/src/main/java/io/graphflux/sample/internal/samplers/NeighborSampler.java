package io.graphflux.sample.internal.samplers;

import io.graphflux.graph.Relation;
import io.graphflux.sample.Draw;
import io.graphflux.sample.DrawKey;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.SamplerSetup;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.SubgraphBuilder;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Draws a fanout of edges for each node, hop by hop (GraphSAGE: Hamilton, Ying and Leskovec, 2017).
 */
public final class NeighborSampler implements Sampler {
  @Override
  public String name() {
    return "neighbor";
  }

  @Override
  public Set<Support> supports() {
    return EnumSet.allOf(Support.class);
  }

  @Override
  public Prepared prepare(SamplerSetup setup) {
    return byHops(setup, setup.subgraph());
  }

  static Prepared byHops(SamplerSetup setup, Subgraph edges) {
    List<Map<Relation, Draw>> hops = setup.fanout();
    setup.declareEdges(edges);
    return (graph, seeds, key) -> {
      SubgraphBuilder subgraph = graph.startSubgraph();
      for (int hop = 0; hop < hops.size(); hop++) {
        subgraph.expand(hops.get(hop), DrawKey.child(key, hop));
      }
      if (edges == Subgraph.INDUCED) {
        subgraph.induce();
      } else if (edges == Subgraph.BIDIRECTIONAL) {
        subgraph.makeBidirectional();
      }
      return subgraph.build();
    };
  }
}
