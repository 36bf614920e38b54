package io.graphflux.live.internal.log;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.internal.ColumnTypeJson;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Json;
import org.jspecify.annotations.Nullable;

/**
 * One schema change: a new node type, relation, column, or class of a column.
 *
 * @param part a node type, or a relation as {@code SOURCE:NAME:DESTINATION}
 * @param type that of a new column, as {@link ColumnTypeJson} writes it
 */
public record Addition(
    String part, @Nullable String column, @Nullable JsonNode type, @Nullable String newClass) {
  public static Addition ofPart(Part part) {
    return new Addition(part.toString(), null, null, null);
  }

  public static Addition ofColumn(String part, String column, ColumnType type) {
    return new Addition(part, column, ColumnTypeJson.write(type), null);
  }

  public static Addition ofClass(String part, String column, String name) {
    return new Addition(part, column, null, name);
  }

  public Part toPart() {
    return part.contains(":") ? new Part.Edges(Relation.parse(part)) : new Part.Nodes(part);
  }

  public ColumnType toType() {
    return ColumnTypeJson.read(Json.of(requireNonNull(type)));
  }
}
