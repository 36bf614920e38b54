package io.graphflux.files.internal.export;

import static java.util.Objects.requireNonNull;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/**
 * Writes a table for each node type and relation, and a {@code graph.yaml} with which they import
 * as the same graph. The folder exists and is empty, and the caller has pinned the graph.
 */
public final class TableWriter {
  private static final String ROW = "row";

  private final Graph graph;
  private final TableFolder folder;

  /** For each node type, the column by which other tables refer to its nodes. */
  private final Map<String, TableColumn> references = new HashMap<>();

  private TableWriter(Graph graph, TableFolder folder) {
    this.graph = graph;
    this.folder = folder;
  }

  public static void writeCsv(GraphList graphs, Path folder, Consumer<String> notices) {
    new TableWriter(graphs.union(), new TableFolder(folder, new CsvFormat(notices, true)))
        .write(notices);
  }

  public static void writeParquet(GraphList graphs, Path folder, Consumer<String> notices) {
    new TableWriter(graphs.union(), new TableFolder(folder, new ParquetFormat())).write(notices);
  }

  private void write(Consumer<String> notices) {
    Map<String, Object> entries = new LinkedHashMap<>();
    entries.put(
        "nodes", graph.nodeSets().keySet().stream().map(type -> nodes(type, notices)).toList());
    entries.put("edges", graph.edgeSets().keySet().stream().map(this::edges).toList());
    Members members = graph.members();
    if (members != null) {
      entries.put("graphs", graphs(members));
    }
    folder.finish(entries);
  }

  private Map<String, Object> nodes(String type, Consumer<String> notices) {
    NodeSet nodes = graph.nodeSet(type);
    Map<String, Column> columns = new LinkedHashMap<>(nodes.columns().columns());
    Column keys = columns.get(Names.KEY);
    Map<String, Object> entry = new LinkedHashMap<>(Map.of("type", type));
    TableColumn id = TableColumn.counting(Names.NODE_ID);
    entry.put("key_type", "numbered");
    if (keys != null && nodes.keys() != null && canStandForIds(keys)) {
      columns.remove(Names.KEY);
      id = TableColumn.of(Names.KEY, keys);
      entry.put("key_type", keys.type().toString());
    } else if (keys != null) {
      notices.accept(
          "Edges and splits refer to nodes of type "
              + Messages.quote(type)
              + " by n_id, since their keys may repeat, or are empty or neither text nor int64.");
    }
    TableColumn reference = id;
    references.put(type, reference);
    entry.putAll(folder.write("nodes-" + type, List.of(id), Frame.of(nodes.count(), columns)));
    putEach(
        entry,
        "splits",
        nodes.splits(),
        (name, ids) -> folder.write("split-" + type + "-" + name, reference.at(ids), ids.length()));
    return entry;
  }

  private static boolean canStandForIds(Column keys) {
    return keys.type().equals(ColumnType.of(ElementType.INT64))
        || (keys.type().element() == ElementType.TEXT
            && LongStream.range(0, keys.length()).allMatch(id -> keys.values().row(id).size() > 0));
  }

  private Map<String, Object> edges(Relation relation) {
    Map<String, Object> entry = new LinkedHashMap<>(Map.of("relation", relation.toString()));
    entry.putAll(
        folder.write(
            String.join("-", "edges", relation.source(), relation.name(), relation.destination()),
            List.of(
                end("source", relation.source(), graph.sources(relation)),
                end("destination", relation.destination(), graph.destinations(relation))),
            graph.edges(relation)));
    putEach(
        entry,
        "splits",
        graph.edgeSet(relation).splits(),
        (name, ids) ->
            numbers(
                String.join(
                    "-",
                    "edge-split",
                    relation.source(),
                    relation.name(),
                    relation.destination(),
                    name),
                Names.EDGE_ID,
                ids));
    return entry;
  }

  private TableColumn end(String name, String type, Column ids) {
    return requireNonNull(references.get(type)).named(name).at(ids);
  }

  private Map<String, Object> graphs(Members members) {
    Map<String, Object> entry = rows("graphs", members.columns());
    Map<String, Column> nodePtr = new LinkedHashMap<>(members.ptr());
    // The edges' ranges follow from the nodes'.
    nodePtr.keySet().retainAll(graph.nodeSets().keySet());
    putEach(entry, "ptr", nodePtr, (type, starts) -> numbers("ptr-" + type, "ptr", starts));
    putEach(
        entry,
        "present",
        members.present(),
        (type, flags) -> numbers("present-" + type, "present", flags));
    putEach(
        entry,
        "splits",
        members.splits(),
        (name, graphs) -> numbers("graph-split-" + name, "graph", graphs));
    putEach(
        entry,
        "labels",
        members.labels(),
        (name, tensor) ->
            rows("label-" + name, Frame.of(tensor.length(), Map.of("value", tensor))));
    return entry;
  }

  /** The rows are numbered, since a text table has no other way to hold one that is empty. */
  private Map<String, Object> rows(String title, Frame frame) {
    Map<String, Object> entry = folder.write(title, List.of(TableColumn.counting(ROW)), frame);
    entry.put("skip", ROW);
    return entry;
  }

  private String numbers(String title, String header, Column column) {
    return folder.write(title, TableColumn.of(header, column), column.length());
  }

  private static void putEach(
      Map<String, Object> entry,
      String key,
      Map<String, Column> columns,
      BiFunction<String, Column, Object> write) {
    Map<String, Object> written = new LinkedHashMap<>();
    columns.forEach((name, column) -> written.put(name, write.apply(name, column)));
    TableFolder.putUnlessEmpty(entry, key, written);
  }
}
