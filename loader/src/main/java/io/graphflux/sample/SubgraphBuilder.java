package io.graphflux.sample;

import io.graphflux.graph.Relation;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Grows a sample from its seeds, hop by hop, and gives each node its local index. In a disjoint
 * plan each seed has its own copy of the nodes that it reaches. It works in its thread's scratch
 * space, and is valid only as long as its {@link Topology}. Only GraphFlux implements it.
 */
public interface SubgraphBuilder {
  /**
   * Makes a hop: draws edges for the nodes that the hop before reached, and adds them and the nodes
   * that are new. A relation that is left out gets none.
   */
  void expand(Map<Relation, Draw> draws, long key);

  /**
   * Adds those nodes that are new to the hop that is open, with no edges, and gives all their local
   * indices. Take them from the topology: it does not check whether a node exists by its seed's
   * time.
   */
  int[] add(String type, int[] nodes, int @Nullable [] rows);

  /** Ends the hop that {@link #add} opened. Any other step does so too. */
  void endHop();

  /** Replaces the edges by all visible ones between the nodes. No hop can follow. */
  default void induce() {
    induce(Draw.all(), 0);
  }

  /** Likewise, but only among the edges that each node draws. */
  void induce(Draw draw, long key);

  /** Keeps each pair that was drawn once in each direction. No hop can follow. */
  void makeBidirectional();

  /** The node id at each local index. */
  int[] nodes(String type);

  /** The local index at which each edge ends. */
  int[] destinations(Relation relation);

  /** The id of each edge. It needs {@link SamplerSetup#declareEdgeIds}. */
  long[] edgeIds(Relation relation);

  /** Ends the work. The sample views the scratch space, so return it and do not keep it. */
  Sample build();
}
