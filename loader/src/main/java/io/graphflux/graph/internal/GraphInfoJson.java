package io.graphflux.graph.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.frame.internal.ColumnTypeJson;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.TypeInfo;
import io.graphflux.internal.Json;
import java.util.LinkedHashMap;
import java.util.Map;

/** A graph's description as {@code info --json} prints it and workers serve it. */
public final class GraphInfoJson {
  private GraphInfoJson() {}

  public static ObjectNode write(GraphInfo info) {
    ObjectNode json =
        Json.newObject()
            .put("version", info.version())
            .put("nodes", info.nodeCount())
            .put("edges", info.edgeCount())
            .put("graphs", info.graphs().count());
    ObjectNode nodeTypes = json.putObject("node_types");
    info.nodeTypes().forEach((name, type) -> nodeTypes.set(name, write(type)));
    ObjectNode edgeTypes = json.putObject("edge_types");
    info.relations().forEach((relation, type) -> edgeTypes.set(relation.toString(), write(type)));
    if (info.graphs().count() != 1
        || !info.graphs().columns().isEmpty()
        || !info.labels().isEmpty()) {
      ObjectNode labels =
          json.<ObjectNode>set("graph_list", write(info.graphs()))
              .withObjectProperty("graph_list")
              .putObject("labels");
      info.labels()
          .forEach(
              (name, type) ->
                  labels.set(name, ColumnTypeJson.write(type).put("count", info.labelRows(name))));
    }
    return json;
  }

  private static ObjectNode write(TypeInfo type) {
    ObjectNode json = Json.newObject().put("count", type.count());
    if (type.deleted() > 0) {
      json.put("deleted", type.deleted());
    }
    ObjectNode columns = json.putObject("columns");
    type.columns().forEach((name, column) -> columns.set(name, ColumnTypeJson.write(column)));
    json.set("splits", Json.tree(type.splits()));
    SplitEnd.write(json, type.splitEnds());
    return json;
  }

  public static GraphInfo read(Json json) {
    Map<Relation, TypeInfo> relations = new LinkedHashMap<>();
    json.get("edge_types")
        .map(GraphInfoJson::readType)
        .forEach((name, type) -> relations.put(Relation.parse(name), type));
    Json list = json.get("graph_list");
    return new GraphInfo(
        json.get("version").text(),
        json.get("node_types").map(GraphInfoJson::readType),
        relations,
        list.optional(GraphInfoJson::readType).orElse(new TypeInfo(1, Map.of(), Map.of())),
        list.optional(present -> present.get("labels").map(ColumnTypeJson::read)).orElse(Map.of()),
        list.optional(
                present ->
                    present
                        .get("labels")
                        .map(label -> label.get("count").optional(Json::int64).orElse(0L)))
            .orElse(Map.of()));
  }

  private static TypeInfo readType(Json json) {
    return new TypeInfo(
        json.get("count").int64(),
        json.get("deleted").optional(Json::int64).orElse(0L),
        json.get("columns").map(ColumnTypeJson::read),
        json.get("splits").map(Json::int64),
        SplitEnd.read(json));
  }
}
