package io.graphflux.sample;

import io.graphflux.graph.Relation;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The edges that one batch may see, of a fixed, live or sharded graph. The plan's splits, times and
 * supervision are already left out. On shards a call is a round of requests, so give each all the
 * nodes of a hop. It is for the thread that got it, until its batch is made. Only GraphFlux
 * implements it.
 *
 * <p>Relations have the names that batches give them. A node's <i>neighbours</i> are the sources of
 * the edges that end at it, whatever the plan's direction.
 *
 * <p>{@code rows} has, for each node, the {@link Seeds#rows row} of the seed that reached it. In a
 * plan with a time, the node sees that seed's past. A node draws the same edges for the same key
 * and row, and independently for others. Unless the plan is disjoint, {@code rows} may be null.
 */
public interface Topology {
  /**
   * Drawn edges, node after node. The arrays are the caller's.
   *
   * @param counts how many each node got
   * @param nodes the neighbour at each edge
   * @param edgeIds empty unless the draw asked for them
   */
  record Neighbors(int[] counts, int[] nodes, long[] edgeIds) {}

  List<String> nodeTypes();

  List<Relation> relations();

  /** A bound on a type's node ids. */
  int nodeCount(String type);

  /** A bound on a relation's edge ids. */
  long edgeCount(Relation relation);

  /** Draws edges for nodes of the relation's destination type. */
  Neighbors neighbors(Relation relation, int[] nodes, int @Nullable [] rows, Draw draw, long key);

  /** How many edges {@link Draw#all} would give each node. */
  int[] degrees(Relation relation, int[] nodes, int @Nullable [] rows);

  /**
   * For each i, whether {@code nodes[i]} has the neighbour {@code neighbors[i]}, whatever the
   * edge's age and weight.
   */
  boolean[] areLinked(Relation relation, int[] nodes, int @Nullable [] rows, int[] neighbors);

  /**
   * The ids of those nodes that exist by the plan's cutoff, ascending. A plan with a time refuses
   * it.
   */
  int[] visibleNodes(String type);

  /**
   * For each row, so many nodes that exist at its seed's time, drawn uniformly; -1 if there is
   * none.
   */
  int[] randomNodes(String type, int[] rows, int perRow, long key);

  /** Starts a sample that has the batch's seeds. It ends any earlier builder, and its sample. */
  SubgraphBuilder startSubgraph();

  /**
   * The same for a sampler that {@link SamplerSetup#batchOwnItems picks its seeds}.
   *
   * @param inputIds the {@code input_id} of each seed, type after type
   */
  SubgraphBuilder startSubgraph(Map<String, int[]> seeds, long[] inputIds);
}
