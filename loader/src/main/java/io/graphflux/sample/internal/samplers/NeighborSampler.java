package io.graphflux.sample.internal.samplers;

import io.graphflux.sample.HopByHop;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.SamplerSetup;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.SubgraphBuilder;
import java.util.EnumSet;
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
    HopByHop hops = new HopByHop(setup.fanout());
    setup.declareEdges(edges);
    if (edges == Subgraph.DIRECTIONAL) {
      return hops;
    }
    return (graph, seeds, key) -> {
      SubgraphBuilder subgraph = hops.expand(graph, key);
      if (edges == Subgraph.INDUCED) {
        subgraph.induce();
      } else {
        subgraph.makeBidirectional();
      }
      return subgraph.build();
    };
  }
}
