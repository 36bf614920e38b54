package io.graphflux.sample.internal;

import io.graphflux.memory.internal.IpcFraming;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The fields of every sample of one plan. What varies from batch to batch is data, never schema.
 */
public final class SampleSchema {
  private static final String VERSION_KEY = "graphflux.sample_version";
  private static final String VERSION = "1";
  private static final String ORDER_KEY = "graphflux.edge_order";

  /**
   * Each query checks its plan anew, and encoding the schema again would be a quarter of its cost.
   */
  private static volatile @Nullable SampleSchema last;

  private final List<SampleField> fields;
  private final byte[] message;

  private final EdgeOrder edgeOrder;

  private SampleSchema(List<SampleField> fields, EdgeOrder edgeOrder, byte[] message) {
    this.edgeOrder = edgeOrder;
    this.fields = List.copyOf(fields);
    this.message = message;
  }

  static SampleSchema of(List<SampleField> fields, EdgeOrder order) {
    SampleSchema known = last;
    if (known != null && known.edgeOrder == order && known.fields.equals(fields)) {
      return known;
    }
    Map<String, String> metadata = new TreeMap<>(Map.of(VERSION_KEY, VERSION));
    if (order != EdgeOrder.HOP) {
      metadata.put(ORDER_KEY, order.toString());
    }
    Schema arrow = new Schema(fields.stream().map(SampleField::toArrow).toList(), metadata);
    SampleSchema made = new SampleSchema(fields, order, IpcFraming.schemaMessage(arrow, 0));
    last = made;
    return made;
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
    String order = arrow.getCustomMetadata().getOrDefault(ORDER_KEY, EdgeOrder.HOP.toString());
    try {
      return new SampleSchema(
          arrow.getFields().stream().map(SampleField::fromArrow).toList(),
          Arrays.stream(EdgeOrder.values())
              .filter(known -> known.toString().equals(order))
              .findFirst()
              .orElse(EdgeOrder.GIVEN),
          message.clone());
    } catch (IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("a list in its schema has no items", e);
    }
  }

  public List<SampleField> fields() {
    return fields;
  }

  public EdgeOrder edgeOrder() {
    return edgeOrder;
  }

  /** The Arrow IPC message that starts a stream of these samples. */
  public byte[] message() {
    return message.clone();
  }
}
