package io.graphflux.batch;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.index.Index;
import io.graphflux.index.internal.ColumnKernels;
import io.graphflux.index.internal.IndexState;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import io.graphflux.sample.internal.block.EdgeOrder;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.Scope;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One mini-batch: frames by node type and relation, all viewing one block of memory. Fields have
 * PyG's names and meanings. Methods that name no type are for a homogeneous graph.
 *
 * <p>Whoever receives a batch closes it, which gives its block back to the loader. After that, the
 * batch and its columns throw {@link IllegalStateException}; {@link #copy} keeps the data. Any
 * thread may read it.
 */
public final class Batch implements AutoCloseable {
  private final SampleBlock sample;
  private final long epoch;
  private final long number;
  private final Frame seeds;
  private final Map<String, Frame> nodes = new LinkedHashMap<>();
  private final Map<Relation, Frame> edges = new LinkedHashMap<>();

  private final Position position;
  private final boolean filler;
  private final double keep;

  /**
   * Assembles a batch, which takes over the sample's lifetime. Filler has another number than its
   * sample.
   */
  @Internal
  public Batch(SampleBlock sample, long number, Position position) {
    this(sample, number, position, 1);
  }

  private Batch(SampleBlock sample, long number, Position position, double keep) {
    this.keep = keep;
    this.sample = sample;
    this.number = number;
    this.position = position;
    epoch = sample.epoch();
    filler = number != sample.number();
    seeds =
        Frame.of(
            sample.column(Scope.SEEDS, "", Names.INPUT_ID).length(),
            sample.columns(Scope.SEEDS, ""));
    for (String type : sample.owners(Scope.NODE_TYPE)) {
      nodes.put(
          type,
          Frame.of(
              sample.column(Scope.NODES, type, Names.NODE_ID).length(),
              sample.columns(Scope.NODES, type)));
    }
    for (String relation : sample.owners(Scope.RELATION)) {
      edges.put(
          Relation.parse(relation),
          Frame.of(
              sample.column(Scope.RELATION, relation, Names.EDGE_INDEX).length() / 2,
              sample.columns(Scope.EDGES, relation)));
    }
  }

  public long epoch() {
    return epoch;
  }

  /** The batch's place in its epoch, from 0. */
  public long number() {
    return number;
  }

  /** Where to resume once this batch's step is done. It is the same on all ranks. */
  public Position position() {
    return position;
  }

  /**
   * Whether this batch only evens out the ranks' steps. Its number is then past the epoch's last,
   * and it repeats an earlier batch: give it zero weight.
   */
  public boolean isFiller() {
    return filler;
  }

  /** Every node type of the graph, also those of which the batch has no node. */
  public List<String> nodeTypes() {
    return List.copyOf(nodes.keySet());
  }

  /** Every relation of the graph, also those of which the batch has no edge. */
  public List<Relation> relations() {
    return List.copyOf(edges.keySet());
  }

  /**
   * A row for each seed, be it a node, a link or a graph: its own columns, and {@code input_id},
   * its position in the plan's seed list.
   */
  public Frame seeds() {
    sample.lifetime().checkOpen();
    return seeds;
  }

  public Frame nodes() {
    return nodes(onlyType());
  }

  /** A row for each node, seeds first and then hop by hop: {@code n_id}, and the plan's columns. */
  public Frame nodes(String type) {
    sample.lifetime().checkOpen();
    return Messages.named(nodes, type, "node type");
  }

  public Frame edges() {
    return edges(onlyRelation());
  }

  /** A row for each edge: {@code e_id} and the edge columns, as far as the plan has them. */
  public Frame edges(Relation relation) {
    sample.lifetime().checkOpen();
    return Messages.named(edges, relation, "relation");
  }

  public Column edgeIndex() {
    return edgeIndex(onlyRelation());
  }

  /**
   * Two rows of int32 positions in {@link #nodes}: edge e runs from {@code getLong(0, e)} to {@code
   * getLong(1, e)}. A plan's edges come grouped by destination, in ascending order.
   */
  public Column edgeIndex(Relation relation) {
    Messages.named(edges, relation, "relation");
    return twoRows(sample.column(Scope.RELATION, relation.toString(), Names.EDGE_INDEX));
  }

  /**
   * The first row of {@link #edgeIndex}, as an index whose dimSize is the number of source nodes.
   */
  public Index sources(Relation relation) {
    return row(relation, 0).withDimSize(nodes(relation.source()).length());
  }

  /**
   * The second row of {@link #edgeIndex}, as an index whose dimSize is the number of destination
   * nodes. It is marked sorted, unless a sampler of your own gave another order.
   */
  public Index destinations(Relation relation) {
    Index row = row(relation, 1).withDimSize(nodes(relation.destination()).length());
    return sample.schema().edgeOrder() != EdgeOrder.GIVEN
            || ColumnKernels.INSTANCE.ascends(row.values())
        ? row.markSorted()
        : row;
  }

  /**
   * The node field {@code batch}, as an index of seeds. For whole graphs it is sorted, and its
   * indptr is {@link #ptr}.
   */
  public Index batchIndex(String type) {
    Column ptr = sample.columns(Scope.NODE_TYPE, type).get(Names.PTR);
    return new Index(
        new IndexState<>(
            nodes(type).column(Names.BATCH), seeds.length(), ptr != null, ptr, List.of()));
  }

  /**
   * In a link batch with binary negatives or none: the pairs to score, in the form of {@link
   * #edgeIndex}.
   */
  public Column edgeLabelIndex() {
    return twoRows(linkField(Scope.RELATION, Names.EDGE_LABEL_INDEX));
  }

  /**
   * For each pair of {@link #edgeLabelIndex}: 1, 0 for a negative, or -1 where no negative could be
   * found. A seed table's own labels arrive as they are.
   */
  public Column edgeLabel() {
    return linkField(Scope.RELATION, Names.EDGE_LABEL);
  }

  /** Those of one relation, as batches name it, where the plan's links are of several. */
  public Column edgeLabelIndex(Relation relation) {
    return twoRows(sample.column(Scope.RELATION, relation.toString(), Names.EDGE_LABEL_INDEX));
  }

  public Column edgeLabel(Relation relation) {
    sample.lifetime().checkOpen();
    return sample.column(Scope.RELATION, relation.toString(), Names.EDGE_LABEL);
  }

  /** In a batch of triplets: each link's source, as a position among the source type's nodes. */
  public Column srcIndex() {
    return linkField(Scope.NODE_TYPE, Names.SRC_INDEX);
  }

  /** Each link's destination, as a position among the destination type's nodes. */
  public Column dstPosIndex() {
    return linkField(Scope.NODE_TYPE, Names.DST_POS_INDEX);
  }

  /**
   * Each link's negatives, as positions among the destination type's nodes: a row a link, which is
   * a scalar where each has one.
   */
  public Column dstNegIndex() {
    return linkField(Scope.NODE_TYPE, Names.DST_NEG_INDEX);
  }

  public Column ptr() {
    return ptr(onlyType());
  }

  /** In a batch of whole graphs: where each graph's nodes of a type start, and then their count. */
  public Column ptr(String type) {
    nodes(type);
    return sample.column(Scope.NODE_TYPE, type, Names.PTR);
  }

  /** The arrays that a sampler of your own passed through, by name. */
  public Map<String, Column> extras() {
    sample.lifetime().checkOpen();
    return Collections.unmodifiableMap(sample.columns(Scope.EXTRAS, ""));
  }

  public int batchSize() {
    return batchSize(onlyType());
  }

  /** How many of a type's nodes are seeds; in a batch of whole graphs, the number of graphs. */
  public int batchSize(String type) {
    return aboutType(type, Names.BATCH_SIZE)[0];
  }

  public int[] numSampledNodes() {
    return numSampledNodes(onlyType());
  }

  /** The number of seeds, and then of the nodes that each hop reached first. */
  public int[] numSampledNodes(String type) {
    return aboutType(type, Names.NUM_SAMPLED_NODES);
  }

  public int[] numSampledEdges() {
    return numSampledEdges(onlyRelation());
  }

  /** The number of edges that each hop drew. */
  public int[] numSampledEdges(Relation relation) {
    Messages.named(edges, relation, "relation");
    return sample.column(Scope.RELATION, relation.toString(), Names.NUM_SAMPLED_EDGES).toIntArray();
  }

  /** The size of the batch's data. */
  public long byteSize() {
    return sample.message().size();
  }

  /** A hash of the batch's names, types and values. Epoch and number are not in it. */
  public String digest() {
    return sample.digest();
  }

  /** A copy outside the loader's budget, which the garbage collector frees. */
  public Batch copy() {
    return new Batch(sample.copy(), number, position, keep);
  }

  /** The chance with which a follower that thins kept each seed that it did not spare; else 1. */
  public double keepChance() {
    return keep;
  }

  /** The same batch, known to be thinned. */
  @Internal
  public Batch thinnedTo(double share) {
    return new Batch(sample, number, position, share);
  }

  /** Frees the batch and every tensor made from it. It may be called twice, and from any thread. */
  @Override
  public void close() {
    sample.lifetime().close();
  }

  @Internal
  public SampleBlock sample() {
    return sample;
  }

  @Override
  public String toString() {
    return "Batch " + epoch + ":" + number + " " + nodes + " " + edges;
  }

  private Column linkField(Scope scope, String name) {
    sample.lifetime().checkOpen();
    List<String> owners =
        sample.owners(scope).stream()
            .filter(owner -> sample.columns(scope, owner).containsKey(name))
            .toList();
    if (owners.isEmpty()) {
      throw new IllegalArgumentException(
          "The batch has no "
              + name
              + ", which takes a link plan whose negative mode is "
              + (scope == Scope.RELATION ? "binary." : "triplet."));
    }
    return sample.column(scope, Messages.only(owners, "relation of the links"), name);
  }

  private Index row(Relation relation, int row) {
    long count = edges(relation).length();
    return Index.of(sample.column(Scope.RELATION, relation.toString(), Names.EDGE_INDEX))
        .narrow(row * count, count);
  }

  private Column twoRows(Column flat) {
    sample.lifetime().checkOpen();
    ColumnType type = ColumnType.of(ElementType.INT32, (int) (flat.length() / 2));
    return new Column(
        type, 2, () -> Rows.of(flat.rows().chunk(0), 2, type.rowBytes()), sample.lifetime(), null);
  }

  private int[] aboutType(String type, String name) {
    Messages.named(nodes, type, "node type");
    return sample.column(Scope.NODE_TYPE, type, name).toIntArray();
  }

  private String onlyType() {
    return Messages.only(nodes.keySet(), "node type");
  }

  private Relation onlyRelation() {
    return Messages.only(edges.keySet(), "relation");
  }
}
