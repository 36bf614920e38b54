package io.graphflux.sample.internal.subgraph;

import io.graphflux.draw.internal.Content;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.graph.Relation;
import io.graphflux.memory.internal.IntList;
import io.graphflux.sample.SubgraphBuilder;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.gather.Draft;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The contents of a {@code Sample}: node ids, edges and any fields that its sampler added.
 *
 * @param inputIds null unless the sampler gave them
 * @param fields those that the sampler added
 * @param builder null if it was numbered by hand, and so is yet to be checked against a graph
 */
public record SampledIds(
    Map<String, Nodes> nodes,
    Map<Relation, Draft.Edges> edges,
    long @Nullable [] inputIds,
    Map<SampleField, Content> fields,
    @Nullable SubgraphBuilder builder) {
  /**
   * One type's nodes.
   *
   * @param counts the number of seeds, and then any counts by hop
   * @param seedRows in a disjoint batch, the row of the seed that each belongs to
   */
  public record Nodes(IntList ids, IntList counts, IntList seedRows) {
    static final Nodes NONE = new Nodes(new IntList(), new IntList(), new IntList());

    public int seeds() {
      return counts.size() == 0 ? 0 : counts.array()[0];
    }
  }

  public static SampleField extra(String name, ColumnType type) {
    return new SampleField(Scope.EXTRAS, "", name, ArrowFields.plain(type).asIndex(-1, false));
  }

  public SampledIds with(SampleField field, Content content) {
    Map<SampleField, Content> more = new LinkedHashMap<>(fields);
    more.put(field, content);
    return new SampledIds(nodes, edges, inputIds, more, builder);
  }

  public SampledIds withExtra(String name, ColumnType type, Content content) {
    return with(extra(name, type), content);
  }
}
