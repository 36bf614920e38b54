package io.graphflux.sample.internal.subgraph;

import io.graphflux.draw.internal.Draws;
import io.graphflux.graph.Relation;
import io.graphflux.memory.internal.IntList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One thread's lists and tables, for one graph. No sample depends on what they held before. */
public final class SubgraphScratch {
  /**
   * A hop draws for so many relations at once, since each takes a count for every frontier node.
   */
  static final int RELATIONS_AT_ONCE = 64;

  /** What the threads of one loader or worker may spend together on dense indexes. */
  private static final long DENSE_BYTES = Math.min(512 << 20, Runtime.getRuntime().maxMemory() / 4);

  final List<IntList> counts = Stream.generate(IntList::new).limit(RELATIONS_AT_ONCE).toList();
  final BidirectionalEdges bothWays = new BidirectionalEdges();
  final Draws draws = new Draws();
  private final Map<String, SampledNodes> nodes = new HashMap<>();
  private final Map<Relation, SampledEdges> edges = new HashMap<>();
  private long denseEntriesLeft;

  /** For one of so many threads. */
  public SubgraphScratch(int threads) {
    denseEntriesLeft = DENSE_BYTES / Integer.BYTES / threads;
  }

  SampledNodes nodes(String type) {
    return nodes.computeIfAbsent(type, absent -> new SampledNodes(this::takeDenseEntries));
  }

  private boolean takeDenseEntries(long entries) {
    boolean fits = entries <= denseEntriesLeft;
    denseEntriesLeft -= fits ? entries : 0;
    return fits;
  }

  SampledEdges edges(Relation relation) {
    return edges.computeIfAbsent(relation, this::newEdges);
  }

  SampledEdges newEdges(Relation relation) {
    return new SampledEdges(nodes(relation.source()), nodes(relation.destination()), counts.get(0));
  }
}
