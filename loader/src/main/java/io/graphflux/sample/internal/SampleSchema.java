package io.graphflux.sample.internal;

import io.graphflux.memory.internal.IpcFraming;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * The fields of every sample of one plan. What varies from batch to batch is data, never schema.
 */
public final class SampleSchema {
  private static final String VERSION_KEY = "graphflux.sample_version";
  private static final String VERSION = "1";

  private final List<SampleField> fields;
  private final byte[] message;

  private SampleSchema(List<SampleField> fields, byte[] message) {
    this.fields = List.copyOf(fields);
    this.message = message;
  }

  static SampleSchema of(List<SampleField> fields) {
    Schema arrow =
        new Schema(
            fields.stream().map(SampleField::toArrow).toList(), Map.of(VERSION_KEY, VERSION));
    return new SampleSchema(fields, IpcFraming.schemaMessage(arrow, 0));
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
