package io.graphflux.sample.internal.subgraph;

import io.graphflux.draw.internal.Draws;
import io.graphflux.graph.Relation;
import java.util.HashMap;
import java.util.Map;

/** One thread's lists and tables, for one graph. No sample depends on what they held before. */
public final class SubgraphScratch {
  final BothWays bothWays = new BothWays();
  final Draws draws = new Draws();
  private final Map<String, SampledNodes> nodes = new HashMap<>();
  private final Map<Relation, SampledEdges> edges = new HashMap<>();

  SampledNodes nodes(String type) {
    return nodes.computeIfAbsent(type, absent -> new SampledNodes());
  }

  SampledEdges edges(Relation relation) {
    return edges.computeIfAbsent(relation, this::newEdges);
  }

  SampledEdges newEdges(Relation relation) {
    return new SampledEdges(nodes(relation.source()), nodes(relation.destination()));
  }
}
