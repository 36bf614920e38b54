package io.graphflux.sample;

import io.graphflux.frame.ColumnType;
import io.graphflux.graph.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Gives a {@link Sampler} its options, its seed list and trial batches while it prepares, and takes
 * the fields that it declares. A value that does not fit throws {@link IllegalArgumentException}.
 * Only GraphFlux implements it.
 */
public interface SamplerSetup {
  /** The arguments of a batch that no trainer gets. */
  record Trial(Topology graph, Seeds seeds, long key) {}

  /** An option that is a whole number from {@code least} to {@code most}. */
  int integer(String option, int byDefault, int least, int most);

  /** An option that is such numbers, with commas between them. */
  List<Integer> integers(String option, List<Integer> byDefault, int least, int most);

  double number(String option, double byDefault, double least, double most);

  Optional<String> text(String option);

  /** An option that is one of some words, in any letter case. */
  String choice(String option, String byDefault, String... others);

  /** For each hop, what the plan's fanout and its way to draw ask of each relation. */
  List<Map<Relation, Draw>> fanout();

  /** The plan's {@link Plan#subgraph}. */
  Subgraph subgraph();

  /**
   * The graph with no seeds. In a disjoint plan it takes no draws, since each needs a seed's row.
   */
  Topology graph();

  /** The one of {@link Topology#relations} that follows the graph's relation of this name. */
  Relation relation(String name);

  /** A node column of single integers, by node id. A position then depends on its values too. */
  long[] nodeColumn(String type, String column);

  /** The types of the seed nodes, in the order of the seed list. */
  List<String> seedTypes();

  /** The whole seed list of a node plan, by type. Positions count on from type to type. */
  Map<String, int[]> seedNodes();

  /** The most seeds in a batch. */
  int batchSize();

  /** The batches in an epoch of the plan's seeds. */
  long batchCount();

  /**
   * A batch to presample, which a plan with weighted or balanced seeds refuses. An index always
   * gives the same one, and the first {@link #batchCount} make an epoch. Its graph is valid until
   * the next call.
   */
  Trial trial(long index);

  /**
   * Makes the loader shuffle and batch the numbers below {@code count} in place of the plan's
   * seeds. They arrive as {@link Seeds#positions}, and each sample brings its own seed nodes.
   */
  void batchOwnItems(long count, int defaultBatchSize);

  /**
   * Promises that a {@link SubgraphBuilder} makes each sample, with edges of this kind. A trainer
   * then knows their order, and only then may they be bidirectional.
   */
  void declareEdges(Subgraph kind);

  /** Makes {@link SubgraphBuilder#edgeIds} work also where the plan gathers nothing of edges. */
  void declareEdgeIds();

  /** A float32 field of every node type, which {@link Sample#withNodeField} fills. */
  void declareNodeField(String name);

  /** A float32 field of every relation, which {@link Sample#withEdgeField} fills. */
  void declareEdgeField(String name);

  /** An array of any length that every sample has. */
  void declareExtra(String name, ColumnType type);
}
