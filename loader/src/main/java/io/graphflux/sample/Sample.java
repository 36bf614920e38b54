package io.graphflux.sample;

import io.graphflux.draw.internal.Content;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Internal;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.LongList;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.gather.Draft;
import io.graphflux.sample.internal.gather.Fields;
import io.graphflux.sample.internal.subgraph.HandBuilt;
import io.graphflux.sample.internal.subgraph.SampledIds;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Sampler} drew for one batch: node ids, edges between them, and any arrays to pass
 * through. A loader gathers its columns. Each {@code with} method gives a new sample, which keeps
 * the array and does not copy it.
 */
public final class Sample {
  private final SampledIds ids;

  @Internal
  public Sample(SampledIds ids) {
    this.ids = ids;
  }

  /**
   * For nodes and edges that you have numbered yourself. {@link SubgraphBuilder} does that for you.
   */
  public static Builder builder() {
    return new Builder();
  }

  /** With a value for each of a type's nodes, in a field that the sampler has declared. */
  public Sample withNodeField(String type, String name, float[] values) {
    return new Sample(
        ids.with(
            new SampleField(Scope.NODES, type, name, Fields.FLOAT32, true), Content.of(values)));
  }

  /** With a value for each of a relation's edges, likewise. */
  public Sample withEdgeField(Relation relation, String name, float[] values) {
    return new Sample(
        ids.with(
            new SampleField(Scope.EDGES, relation.toString(), name, Fields.FLOAT32, true),
            Content.of(values)));
  }

  /** With an extra array that the sampler has declared, as int32 in rows of this width. */
  public Sample withExtra(String name, int[] values, int width) {
    if (width < 1 || values.length % width != 0) {
      throw new IllegalArgumentException(values.length + " values make no rows of " + width + ".");
    }
    return new Sample(
        ids.withExtra(
            name, ColumnType.of(ElementType.INT32, width), Content.of(values).inRowsOf(width)));
  }

  /** With a copy of an extra array that the sampler has declared. */
  public Sample withExtra(String name, Column values) {
    Column own = values.lifetime() == Lifetime.COLLECTED ? values : values.copy();
    return new Sample(
        ids.withExtra(
            name,
            own.type(),
            Content.taken(own, new LongList(LongStream.range(0, own.length()).toArray()))));
  }

  @Internal
  public SampledIds ids() {
    return ids;
  }

  /**
   * Collects a sample's parts in any order, and copies them. A type or relation that is left out
   * has no rows.
   */
  public static final class Builder {
    private final Map<String, SampledIds.Nodes> nodes = new LinkedHashMap<>();
    private final Map<Relation, Draft.Edges> edges = new LinkedHashMap<>();
    private final Map<Relation, long[]> edgeIds = new LinkedHashMap<>();
    private final Map<String, Column> extras = new TreeMap<>();
    private long @Nullable [] inputIds;

    private Builder() {}

    /**
     * A type's node ids, seeds first. Any number of types may have seeds.
     *
     * @param counts the number of seeds, and optionally of the nodes that each hop reached; with no
     *     counts the type has no seeds
     */
    public Builder nodes(String type, int[] nodeIds, int... counts) {
      nodes.put(
          type,
          new SampledIds.Nodes(
              new IntList(nodeIds.clone()), new IntList(counts.clone()), new IntList()));
      return this;
    }

    /**
     * A relation's edges, which keep their order.
     *
     * @param row each edge's source, as a position among its type's nodes
     * @param col each edge's destination, as a position among its type's nodes
     * @param perHop optionally, the number of edges that each hop drew
     */
    public Builder edges(Relation relation, int[] row, int[] col, int... perHop) {
      edges.put(
          relation,
          new Draft.Edges(
              new IntList(row.clone()),
              new IntList(col.clone()),
              new LongList(),
              new IntList(perHop.clone())));
      return this;
    }

    /**
     * The id of each of a relation's edges, which {@code e_id} and edge columns need. -1 is an edge
     * that the graph lacks, whose columns have the missing value.
     */
    public Builder edgeIds(Relation relation, long... ids) {
      edgeIds.put(relation, ids.clone());
      return this;
    }

    /** The {@code input_id} of each seed. By default they count the seeds of all types from 0. */
    public Builder inputIds(long... ids) {
      inputIds = ids.clone();
      return this;
    }

    /**
     * An array of any length that arrives in {@code Batch.extras()}. Every sample has the same
     * extras as the first, with the same types.
     */
    public Builder extra(String name, Column values) {
      Names.check("column", name);
      extras.put(name, values.lifetime() == Lifetime.COLLECTED ? values : values.copy());
      return this;
    }

    /** The extra array called {@code metadata}. */
    public Builder extra(Column values) {
      return extra("metadata", values);
    }

    /**
     * Checks the parts against each other.
     *
     * @throws IllegalArgumentException if an edge's end is not among the nodes, or counts are wrong
     */
    public Sample build() {
      Sample sample = new Sample(HandBuilt.of(nodes, edges, edgeIds, inputIds));
      for (Map.Entry<String, Column> extra : extras.entrySet()) {
        sample = sample.withExtra(extra.getKey(), extra.getValue());
      }
      return sample;
    }
  }
}
