package io.graphflux.store.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.ColumnTypeJson;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.graph.internal.EdgeList;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.SparseOffsets;
import io.graphflux.graph.internal.SplitEnd;
import io.graphflux.internal.Json;
import io.graphflux.memory.internal.Rows;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Map;

/** Describes a graph as a store's manifest, asking for a file for each of its parts. */
final class ManifestWriter {
  private final Collection<AdjacencyFormat> formats;
  private final PartFiles files;

  ManifestWriter(Collection<AdjacencyFormat> formats, PartFiles files) {
    this.formats = formats;
    this.files = files;
  }

  ObjectNode write(Graph graph) {
    ObjectNode json = Manifest.newTree().put("version", graph.info().version());
    ObjectNode nodeTypes = json.putObject("node_types");
    graph.nodeSets().forEach((type, nodes) -> nodeTypes.set(type, nodeSet("nodes." + type, nodes)));
    ObjectNode edgeTypes = json.putObject("edge_types");
    graph
        .edgeSets()
        .forEach(
            (relation, edges) ->
                edgeTypes.set(relation.toString(), edgeSet("edges." + relation, edges)));
    Members members = graph.members();
    if (members != null) {
      ObjectNode list = json.putObject("graph_list").put("count", members.count());
      members
          .groups()
          .forEach(
              (group, columns) -> {
                ObjectNode parts = list.putObject(group);
                columns.forEach(
                    (name, column) ->
                        parts.set(
                            name,
                            column(
                                ColumnTypeJson.write(column.type()).put("count", column.length()),
                                "graphs." + group,
                                name,
                                column)));
              });
    }
    return json.set(Manifest.FILES, files.finish());
  }

  private ObjectNode nodeSet(String owner, NodeSet nodes) {
    ObjectNode json = frame(owner, nodes.columns());
    splits(json.putObject("splits"), owner, nodes.splits());
    SplitEnd.write(json, nodes.splitEnds());
    if (nodes.keys() != null) {
      integers(json, owner, "key_index", nodes.keys().slots());
    }
    return json;
  }

  private ObjectNode edgeSet(String owner, EdgeSet edges) {
    ObjectNode json =
        frame(owner, edges.columns())
            .put("hash", HexFormat.of().toHexDigits(edges.adjacency().hash()));
    if (!edges.splits().isEmpty()) {
      splits(json.putObject("splits"), owner, edges.splits());
      SplitEnd.write(json, edges.splitEnds());
    }
    if (formats.contains(AdjacencyFormat.COO)) {
      EdgeList ends = edges.adjacency().coo();
      ObjectNode coo = json.putObject("coo");
      integers(coo, owner + ".coo", "sources", ends.sources());
      integers(coo, owner + ".coo", "destinations", ends.destinations());
    }
    if (formats.contains(AdjacencyFormat.CSR)) {
      compressed(json.putObject("csr"), owner + ".csr", edges.adjacency().csr());
    }
    if (formats.contains(AdjacencyFormat.CSC)) {
      compressed(json.putObject("csc"), owner + ".csc", edges.adjacency().csc());
    }
    return json;
  }

  private void splits(ObjectNode json, String owner, Map<String, Column> splits) {
    splits.forEach(
        (name, ids) ->
            json.set(
                name,
                column(Json.newObject().put("count", ids.length()), owner + ".split", name, ids)));
  }

  private void compressed(ObjectNode json, String owner, Compressed edges) {
    String layout = edges.offsets() instanceof SparseOffsets ? "owners" : "offsets";
    integers(json, owner, layout, edges.offsets().rows());
    integers(json, owner, "neighbors", edges.neighbors());
    if (edges.edgeIds() != null) {
      integers(json, owner, "edge_ids", edges.edgeIds());
    }
  }

  private ObjectNode frame(String owner, Frame frame) {
    ObjectNode json = Json.newObject().put("count", frame.length());
    ObjectNode columns = json.putObject("columns");
    frame
        .columns()
        .forEach(
            (name, column) ->
                columns.set(
                    name, column(ColumnTypeJson.write(column.type()), owner, name, column)));
    return json;
  }

  private ObjectNode column(ObjectNode json, String owner, String name, Column column) {
    return json.put("hash", HexFormat.of().toHexDigits(column.contentHash()))
        .set("file", files.placeOf(owner, name, column.type(), column.values()));
  }

  private void integers(ObjectNode json, String owner, String name, Rows rows) {
    ElementType element = rows.width() == Long.BYTES ? ElementType.INT64 : ElementType.INT32;
    json.set(name, files.placeOf(owner, name, ColumnType.of(element), rows));
  }
}
