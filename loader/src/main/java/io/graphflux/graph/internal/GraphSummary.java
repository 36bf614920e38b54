package io.graphflux.graph.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.TypeInfo;
import io.graphflux.internal.Sha256;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Describes a graph's parts, and derives its version from their content hashes. */
public final class GraphSummary {
  /** A graph that has had no commit since it was built. */
  private static final String FIRST_COMMIT = "0-";

  private final Sha256 hash = new Sha256();

  private GraphSummary() {}

  public static GraphInfo of(
      Map<String, NodeSet> nodes, Map<Relation, EdgeSet> edges, @Nullable Members members) {
    GraphSummary summary = new GraphSummary();
    Map<String, TypeInfo> nodeTypes = new LinkedHashMap<>();
    nodes.forEach(
        (type, set) -> {
          summary.hash.add("nodes").add(type);
          nodeTypes.put(type, summary.describe(set.columns(), set.splits(), set.splitEnds()));
        });
    Map<Relation, TypeInfo> relations = new LinkedHashMap<>();
    edges.forEach(
        (relation, set) -> {
          summary.hash.add("edges").add(relation.toString()).add(set.adjacency().hash());
          relations.put(relation, summary.describe(set.columns(), set.splits(), set.splitEnds()));
        });
    TypeInfo graphs = new TypeInfo(1, Map.of(), Map.of());
    Map<String, ColumnType> labels = new LinkedHashMap<>();
    Map<String, Long> labelRows = new HashMap<>();
    if (members != null) {
      graphs = summary.describe(members.columns(), members.splits(), Map.of());
      members.groups().forEach((group, columns) -> summary.addAll("graphs " + group, columns));
      members.labels().forEach((name, tensor) -> labels.put(name, tensor.type()));
      members.labels().forEach((name, tensor) -> labelRows.put(name, tensor.length()));
    }
    return new GraphInfo(
        FIRST_COMMIT + summary.hash.finish(), nodeTypes, relations, graphs, labels, labelRows);
  }

  private TypeInfo describe(Frame frame, Map<String, Column> splits, Map<String, SplitEnd> ends) {
    hash.add(frame.length());
    addAll("column", frame.columns());
    addAll("split", splits);
    new TreeMap<>(ends)
        .forEach((split, end) -> hash.add("split end").add(split).add(end.column()).add(end.end()));
    Map<String, ColumnType> types = new LinkedHashMap<>();
    frame.columns().forEach((name, column) -> types.put(name, column.type()));
    Map<String, Long> sizes = new LinkedHashMap<>();
    splits.forEach((name, ids) -> sizes.put(name, ids.length()));
    return new TypeInfo(frame.length(), types, sizes, ends);
  }

  /** By name, since the order of columns changes no batch. The order of types does. */
  private void addAll(String kind, Map<String, Column> columns) {
    new TreeMap<>(columns)
        .forEach(
            (name, column) -> {
              hash.add(kind)
                  .add(name)
                  .add(column.type().toString())
                  .add(column.length())
                  .add(column.contentHash());
              hash.add(column.type().classes().size());
              column.type().classes().forEach(hash::add);
            });
  }
}
