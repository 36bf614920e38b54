package io.graphflux.sample.internal;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.memory.internal.IpcFraming;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * The fields of every sample of one plan. What varies from batch to batch is data, never schema.
 */
public final class SampleSchema {
  private static final String VERSION_KEY = "graphflux.sample_version";
  private static final String VERSION = "1";
  private static final ColumnType INT32 = ColumnType.of(ElementType.INT32);
  private static final ColumnType INT64 = ColumnType.of(ElementType.INT64);

  private final List<SampleField> fields;
  private final byte[] message;

  private SampleSchema(List<SampleField> fields, byte[] message) {
    this.fields = List.copyOf(fields);
    this.message = message;
  }

  static SampleSchema of(GraphInfo graph, List<String> columns) {
    List<SampleField> fields = new ArrayList<>();
    fields.add(new SampleField(Scope.POSITION, "", SampleField.EPOCH, INT64));
    fields.add(new SampleField(Scope.POSITION, "", SampleField.NUMBER, INT64));
    fields.add(new SampleField(Scope.SEEDS, "", Names.INPUT_ID, INT64));
    graph
        .nodeTypes()
        .forEach(
            (type, nodes) -> {
              fields.add(new SampleField(Scope.NODE_TYPE, type, Names.BATCH_SIZE, INT32));
              fields.add(new SampleField(Scope.NODE_TYPE, type, Names.NUM_SAMPLED_NODES, INT32));
              fields.add(new SampleField(Scope.NODES, type, Names.NODE_ID, INT32));
              addColumns(fields, Scope.NODES, type, nodes, columns);
            });
    graph
        .relations()
        .forEach(
            (relation, edges) -> {
              String owner = relation.toString();
              fields.add(new SampleField(Scope.RELATION, owner, Names.NUM_SAMPLED_EDGES, INT32));
              fields.add(new SampleField(Scope.RELATION, owner, Names.EDGE_INDEX, INT32));
              if (columns.contains(Names.EDGE_ID)) {
                fields.add(new SampleField(Scope.EDGES, owner, Names.EDGE_ID, INT64));
              }
              addColumns(fields, Scope.EDGES, owner, edges, columns);
            });
    Schema arrow =
        new Schema(
            fields.stream().map(SampleField::toArrow).toList(), Map.of(VERSION_KEY, VERSION));
    return new SampleSchema(fields, IpcFraming.schemaMessage(arrow, 0));
  }

  private static void addColumns(
      List<SampleField> fields, Scope scope, String owner, TypeInfo info, List<String> wanted) {
    new TreeMap<>(info.columns())
        .forEach(
            (name, type) -> {
              if (wanted.contains(name)) {
                fields.add(new SampleField(scope, owner, name, ArrowFields.plain(type)));
              }
            });
  }

  /**
   * Reads what {@link #message} gave.
   *
   * @throws IllegalArgumentException if it is not such a schema
   */
  public static SampleSchema parse(byte[] message) {
    Schema arrow = IpcFraming.parseSchema(message);
    if (!VERSION.equals(arrow.getCustomMetadata().get(VERSION_KEY))) {
      throw new IllegalArgumentException("its samples have another format version");
    }
    try {
      return new SampleSchema(
          arrow.getFields().stream().map(SampleField::fromArrow).toList(), message.clone());
    } catch (IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("a list in its schema has no items", e);
    }
  }

  public List<SampleField> fields() {
    return fields;
  }

  /** The Arrow IPC message that starts a stream of these samples. */
  public byte[] message() {
    return message.clone();
  }
}
