package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.sample.internal.block.Scope;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A batch as one line of JSON. Tensors are nested lists, and NaN is null. */
final class BatchJson {
  private static final JsonFactory FACTORY =
      JsonFactory.builder().disable(StreamWriteFeature.AUTO_CLOSE_TARGET).build();

  private final JsonGenerator json;
  private final boolean idsAreKeys;

  private BatchJson(JsonGenerator json, boolean idsAreKeys) {
    this.json = json;
    this.idsAreKeys = idsAreKeys;
  }

  /** With {@code idsAreKeys}, nodes that come without keys are known to have none but their ids. */
  static void writeLine(Batch batch, boolean idsAreKeys, OutputStream out) throws IOException {
    try (JsonGenerator json = FACTORY.createGenerator(out)) {
      new BatchJson(json, idsAreKeys).write(batch);
      json.writeRaw('\n');
    }
  }

  private void write(Batch batch) throws IOException {
    json.writeStartObject();
    json.writeNumberField("epoch", batch.epoch());
    json.writeNumberField("number", batch.number());
    json.writeBooleanField("filler", batch.isFiller());
    json.writeObjectFieldStart("nodes");
    for (String type : batch.nodeTypes()) {
      nodes(batch, type);
    }
    json.writeEndObject();
    json.writeObjectFieldStart("edges");
    for (Relation relation : batch.relations()) {
      edges(batch, relation);
    }
    json.writeEndObject();
    json.writeObjectFieldStart("seeds");
    columns(batch.seeds().columns());
    json.writeEndObject();
    if (!batch.extras().isEmpty()) {
      json.writeObjectFieldStart("extras");
      columns(batch.extras());
      json.writeEndObject();
    }
    json.writeEndObject();
  }

  private void nodes(Batch batch, String type) throws IOException {
    Map<String, Column> columns = new LinkedHashMap<>(batch.nodes(type).columns());
    Column ids = requireNonNull(columns.remove(Names.NODE_ID));
    json.writeObjectFieldStart(type);
    column(Names.NODE_ID, ids);
    Column keys = columns.remove(Names.KEY);
    if (keys != null || idsAreKeys) {
      column(Names.KEY, Objects.requireNonNullElse(keys, ids));
    }
    json.writeNumberField(Names.BATCH_SIZE, batch.batchSize(type));
    Map<String, Column> fields = new LinkedHashMap<>(batch.sample().columns(Scope.NODE_TYPE, type));
    fields.remove(Names.BATCH_SIZE);
    columns(fields);
    columns(columns);
    json.writeEndObject();
  }

  private void edges(Batch batch, Relation relation) throws IOException {
    json.writeObjectFieldStart(relation.toString());
    column(Names.EDGE_INDEX, batch.edgeIndex(relation));
    columns(batch.edges(relation).columns());
    Map<String, Column> fields =
        new LinkedHashMap<>(batch.sample().columns(Scope.RELATION, relation.toString()));
    fields.remove(Names.EDGE_INDEX);
    fields.computeIfPresent(Names.EDGE_LABEL_INDEX, (name, flat) -> batch.edgeLabelIndex(relation));
    columns(fields);
    json.writeEndObject();
  }

  private void columns(Map<String, Column> columns) throws IOException {
    for (Map.Entry<String, Column> column : columns.entrySet()) {
      column(column.getKey(), column.getValue());
    }
  }

  private void column(String name, Column column) throws IOException {
    json.writeArrayFieldStart(name);
    for (long row = 0; row < column.length(); row++) {
      tensor(column, row, 0, 0);
    }
    json.writeEndArray();
  }

  /** Writes the part of a row whose index along the axes before {@code axis} is {@code index}. */
  private void tensor(Column column, long row, int axis, int index) throws IOException {
    List<Integer> shape = column.type().shape();
    if (axis == shape.size()) {
      element(column, row, index);
      return;
    }
    json.writeStartArray();
    for (int i = 0; i < shape.get(axis); i++) {
      tensor(column, row, axis + 1, index * shape.get(axis) + i);
    }
    json.writeEndArray();
  }

  private void element(Column column, long row, int index) throws IOException {
    ElementType type = column.type().element();
    if (type == ElementType.TEXT) {
      json.writeString(column.getText(row));
    } else if (type == ElementType.BOOL) {
      json.writeBoolean(column.getLong(row, index) != 0);
    } else if (type.isInteger()) {
      json.writeNumber(column.getLong(row, index));
    } else if (Double.isNaN(column.getDouble(row, index))) {
      json.writeNull();
    } else if (type == ElementType.FLOAT64) {
      json.writeNumber(column.getDouble(row, index));
    } else {
      json.writeNumber((float) column.getDouble(row, index));
    }
  }
}
