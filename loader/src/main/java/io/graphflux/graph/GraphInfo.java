package io.graphflux.graph;

import io.graphflux.frame.ColumnType;
import io.graphflux.graph.internal.GraphInfoJson;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Messages;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** A graph's version, types, counts and columns, without its data. Immutable. */
public final class GraphInfo {
  private final String version;
  private final Map<String, TypeInfo> nodeTypes;
  private final Map<Relation, TypeInfo> relations;
  private final TypeInfo graphs;
  private final Map<String, ColumnType> labels;
  private final Map<String, Long> labelRows;

  @Internal
  public GraphInfo(
      String version,
      Map<String, TypeInfo> nodeTypes,
      Map<Relation, TypeInfo> relations,
      TypeInfo graphs,
      Map<String, ColumnType> labels,
      Map<String, Long> labelRows) {
    this.labelRows = Map.copyOf(labelRows);
    this.graphs = graphs;
    this.labels = Collections.unmodifiableMap(new LinkedHashMap<>(labels));
    this.version = version;
    this.nodeTypes = Collections.unmodifiableMap(new LinkedHashMap<>(nodeTypes));
    this.relations = Collections.unmodifiableMap(new LinkedHashMap<>(relations));
  }

  /** The same list, if it is one, with another version and other types. */
  @Internal
  public GraphInfo with(String other, Map<String, TypeInfo> nodes, Map<Relation, TypeInfo> edges) {
    return new GraphInfo(other, nodes, edges, graphs, labels, labelRows);
  }

  /** A commit number and a hash of the contents. Graphs of one version give the same batches. */
  public String version() {
    return version;
  }

  public Map<String, TypeInfo> nodeTypes() {
    return nodeTypes;
  }

  public Map<Relation, TypeInfo> relations() {
    return relations;
  }

  /** The graphs of a list, with their columns and splits. A single graph has a count of 1. */
  public TypeInfo graphs() {
    return graphs;
  }

  /** The row type of each of a list's label tensors. */
  public Map<String, ColumnType> labels() {
    return labels;
  }

  @Internal
  public long labelRows(String label) {
    return Messages.named(labelRows, label, "label");
  }

  /** The number of nodes of all types, without deleted ones. */
  public long nodeCount() {
    return nodeTypes.values().stream().mapToLong(type -> type.count() - type.deleted()).sum();
  }

  /** The number of edges of all relations. */
  public long edgeCount() {
    return relations.values().stream().mapToLong(TypeInfo::count).sum();
  }

  /** What {@code graphflux info --json} prints. */
  public String toJson() {
    return GraphInfoJson.write(this).toString();
  }
}
