package io.graphflux.graph.internal;

import io.graphflux.frame.ColumnType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.TypeInfo;
import io.graphflux.internal.Messages;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A node type, a relation, or the graphs of a list: anything that has rows, columns and splits. */
public sealed interface Part {
  TypeInfo info(GraphInfo graph);

  /** The nodes of one type. */
  record Nodes(String type) implements Part {
    @Override
    public TypeInfo info(GraphInfo graph) {
      return Messages.named(graph.nodeTypes(), type, "node type");
    }

    @Override
    public String toString() {
      return type;
    }
  }

  /** The edges of one relation. */
  record Edges(Relation relation) implements Part {
    @Override
    public TypeInfo info(GraphInfo graph) {
      return Messages.named(graph.relations(), relation, "relation");
    }

    @Override
    public String toString() {
      return relation.toString();
    }
  }

  /** The graphs of a list. Its labels count as columns where they have a row for each graph. */
  record Graphs() implements Part {
    @Override
    public TypeInfo info(GraphInfo graph) {
      Map<String, ColumnType> columns = new TreeMap<>(graph.labels());
      columns
          .keySet()
          .removeIf(
              name -> graph.labelRows(name) != graph.graphs().count() || Names.isBatchField(name));
      columns.putAll(graph.graphs().columns());
      return new TypeInfo(graph.graphs().count(), columns, graph.graphs().splits());
    }

    @Override
    public String toString() {
      return "the list's graphs";
    }
  }

  /** Every node type, and then every relation. */
  static List<Part> all(GraphInfo graph) {
    return Stream.<Part>concat(
            graph.nodeTypes().keySet().stream().map(Nodes::new),
            graph.relations().keySet().stream().map(Edges::new))
        .toList();
  }
}
