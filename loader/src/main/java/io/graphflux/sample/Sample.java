package io.graphflux.sample;

import io.graphflux.frame.Column;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Internal;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.sample.internal.subgraph.GivenSample;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a sampler of your own drew for one batch: node ids, edges between them, and any arrays to
 * pass through. A loader gathers its columns. Immutable.
 */
public final class Sample {
  private final GivenSample parts;

  private Sample(GivenSample parts) {
    this.parts = parts;
  }

  public static Builder builder() {
    return new Builder();
  }

  @Internal
  public GivenSample parts() {
    return parts;
  }

  /**
   * Collects a sample's parts in any order, and copies them. A type or relation that is left out
   * has no rows.
   */
  public static final class Builder {
    private final Map<String, GivenSample.Nodes> nodes = new LinkedHashMap<>();
    private final Map<Relation, GivenSample.Edges> edges = new LinkedHashMap<>();
    private final Map<Relation, long[]> edgeIds = new LinkedHashMap<>();
    private final Map<String, Column> extras = new TreeMap<>();
    private long @Nullable [] inputIds;

    private Builder() {}

    /**
     * A type's nodes, seeds first.
     *
     * @param counts the number of seeds, and optionally of the nodes that each hop reached; with no
     *     counts the type has no seeds
     */
    public Builder nodes(String type, int[] nodeIds, int... counts) {
      nodes.put(
          type, new GivenSample.Nodes(new IntList(nodeIds.clone()), new IntList(counts.clone())));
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
          new GivenSample.Edges(
              new IntList(row.clone()), new IntList(col.clone()), new IntList(perHop.clone())));
      return this;
    }

    /** The id of each of a relation's edges, or -1 for one that the graph lacks. */
    public Builder edgeIds(Relation relation, long... ids) {
      edgeIds.put(relation, ids.clone());
      return this;
    }

    /** The {@code input_id} of each seed. By default they count the seeds of all types from 0. */
    public Builder inputIds(long... ids) {
      inputIds = ids.clone();
      return this;
    }

    /** An array of any length that arrives among the batch's extras. */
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
      return new Sample(GivenSample.of(nodes, edges, edgeIds, inputIds, extras));
    }
  }
}
