package io.graphflux.device;

import ai.djl.ndarray.NDArray;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Messages;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The tensors of a {@link DeviceBatch}, by node type and relation. Immutable: a transform makes a
 * new one.
 *
 * @param links {@code edge_label_index} and its kin, for each relation of the plan's links
 * @param layered whether the edges of each hop lie among the nodes that were reached by its end
 * @param offsets where each of the batch's own node types starts, once all were made one
 */
record TensorGraph(
    Map<String, Nodes> nodes,
    Map<Relation, Edges> edges,
    TensorFrame seeds,
    List<Links> links,
    TensorFrame extras,
    boolean layered,
    Map<String, Integer> offsets) {

  /**
   * One node type.
   *
   * @param targets how many of them a layer computes for
   * @param ptr where each graph starts, in a batch of whole graphs
   */
  record Nodes(
      int count, int targets, int[] perHop, TensorFrame columns, @Nullable Lazy<NDArray> ptr) {
    Nodes with(TensorFrame changed) {
      return new Nodes(count, targets, perHop, changed, ptr);
    }
  }

  /** One relation. */
  record Edges(Lazy<DeviceEdges> ends, int[] perHop, TensorFrame columns) {
    Edges with(TensorFrame changed) {
      return new Edges(ends, perHop, changed);
    }
  }

  /** A link batch's fields, and the node types that their two sides point into. */
  record Links(TensorFrame fields, String owner, String sourceType, String destinationType) {
    Links with(TensorFrame changed) {
      return new Links(changed, owner, sourceType, destinationType);
    }
  }

  Nodes nodes(String type) {
    return Messages.named(nodes, type, "node type");
  }

  Edges edges(Relation relation) {
    return Messages.named(edges, relation, "relation");
  }

  TensorGraph mapNodes(BiFunction<String, Nodes, Nodes> change) {
    Map<String, Nodes> changed = new LinkedHashMap<>(nodes);
    changed.replaceAll(change);
    return new TensorGraph(changed, edges, seeds, links, extras, layered, offsets);
  }

  TensorGraph mapEdges(BiFunction<Relation, Edges, Edges> change) {
    Map<Relation, Edges> changed = new LinkedHashMap<>(edges);
    changed.replaceAll(change);
    return withEdges(changed, layered);
  }

  TensorGraph withEdges(Map<Relation, Edges> changed, boolean stillLayered) {
    return new TensorGraph(nodes, changed, seeds, links, extras, stillLayered, offsets);
  }

  TensorGraph withSeeds(TensorFrame changedSeeds, List<Links> changedLinks) {
    return new TensorGraph(nodes, edges, changedSeeds, changedLinks, extras, layered, offsets);
  }

  /** Makes every tensor now. */
  void make() {
    for (Nodes type : nodes.values()) {
      type.columns().make();
      Optional.ofNullable(type.ptr()).ifPresent(Lazy::get);
    }
    for (Edges relation : edges.values()) {
      relation.ends().get();
      relation.columns().make();
    }
    List.of(seeds, extras).forEach(TensorFrame::make);
    links.forEach(each -> each.fields().make());
  }
}
