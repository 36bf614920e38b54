package io.graphflux.sample;

import io.graphflux.graph.Relation;
import java.util.List;
import java.util.Map;

/**
 * A prepared sampler that only draws hop after hop, as the neighbour sampler does. Return it from
 * {@link Sampler#prepare}. If that also declares {@link Subgraph#DIRECTIONAL} edges with {@link
 * SamplerSetup#declareEdges}, a GPU can run it.
 *
 * @param hops for each hop, what to draw in each relation
 */
public record HopByHop(List<Map<Relation, Draw>> hops) implements Sampler.Prepared {
  public HopByHop {
    hops = hops.stream().map(Map::copyOf).toList();
  }

  /** The seeds and their hops, to which a sampler may add more. */
  public SubgraphBuilder expand(Topology graph, long key) {
    SubgraphBuilder subgraph = graph.startSubgraph();
    for (int hop = 0; hop < hops.size(); hop++) {
      subgraph.expand(hops.get(hop), DrawKey.child(key, hop));
    }
    return subgraph;
  }

  @Override
  public Sample sample(Topology graph, Seeds seeds, long key) {
    return expand(graph, key).build();
  }
}
