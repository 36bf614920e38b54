package io.graphflux.sample.internal.block;

import io.graphflux.memory.internal.IpcFraming;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
  private static final String DIRECTION_KEY = "graphflux.direction";

  /**
   * Each query checks its plan anew, and encoding the schema again would be a quarter of its cost.
   */
  private static volatile @Nullable SampleSchema last;

  private final List<SampleField> fields;
  private final byte[] message;

  private final Edges edges;
  private final HeldRows held;
  private final SampleSchema whole;
  private volatile @Nullable SampleSchema lastHolding;

  /**
   * How the edges lie.
   *
   * @param turnedBySampler whether the plan names a sampler and follows out-edges, which its client
   *     may not know
   */
  public record Edges(EdgeOrder order, boolean turnedBySampler) {}

  private SampleSchema(List<SampleField> fields, Edges edges, byte[] message) {
    this(fields, edges, message, HeldRows.NONE, null);
  }

  private SampleSchema(
      List<SampleField> fields,
      Edges edges,
      byte[] message,
      HeldRows held,
      @Nullable SampleSchema whole) {
    this.held = held;
    this.whole = whole == null ? this : whole;
    this.edges = edges;
    this.fields = List.copyOf(fields);
    this.message = message;
  }

  public static SampleSchema of(List<SampleField> fields, Edges edges) {
    SampleSchema known = last;
    if (known != null && known.edges.equals(edges) && known.fields.equals(fields)) {
      return known;
    }
    SampleSchema made = new SampleSchema(fields, edges, encode(fields, edges));
    last = made;
    return made;
  }

  private static byte[] encode(List<SampleField> fields, Edges edges) {
    Map<String, String> metadata = new TreeMap<>(Map.of(VERSION_KEY, VERSION));
    if (edges.turnedBySampler) {
      metadata.put(DIRECTION_KEY, "out");
    }
    if (edges.order != EdgeOrder.HOP) {
      metadata.put(ORDER_KEY, edges.order.toString());
    }
    return IpcFraming.schemaMessage(
        new Schema(fields.stream().map(SampleField::toArrow).toList(), metadata), 0);
  }

  /**
   * The schema of samples that leave these rows out. Each node column of numbers that is held has
   * only the rows that were missed, and a field at the end has their local indices.
   */
  public SampleSchema holding(HeldRows rows) {
    SampleSchema known = whole.lastHolding;
    if (rows.isEmpty()) {
      return whole;
    }
    if (known == null || !known.held.equals(rows)) {
      List<SampleField> all = new ArrayList<>(whole.fields);
      whole.fields.stream()
          .filter(field -> field.canBeHeld() && rows.find(field.owner(), field.name()).isPresent())
          .forEach(field -> all.add(field.missed()));
      if (rows.drawsHops()) {
        all.add(SampleField.REQUEST);
      }
      known = new SampleSchema(all, edges, encode(all, edges), rows, whole);
      whole.lastHolding = known;
    }
    return known;
  }

  /** What its samples leave out. */
  public HeldRows held() {
    return held;
  }

  /** The schema of the same batches with nothing left out. */
  public SampleSchema whole() {
    return whole;
  }

  /** What is held of a field, if anything. */
  public Optional<HeldRows.Entry> heldOf(SampleField field) {
    return held.isEmpty() || !field.canBeHeld()
        ? Optional.empty()
        : held.find(field.owner(), field.name());
  }

  /**
   * Reads what {@link #message} gave, as the schema with nothing left out.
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
      List<SampleField> all = arrow.getFields().stream().map(SampleField::fromArrow).toList();
      List<SampleField> fields =
          all.stream().filter(field -> field.scope() != Scope.MISSED).toList();
      EdgeOrder edgeOrder =
          Arrays.stream(EdgeOrder.values())
              .filter(known -> known.toString().equals(order))
              .findFirst()
              .orElse(EdgeOrder.GIVEN);
      Edges edges = new Edges(edgeOrder, arrow.getCustomMetadata().containsKey(DIRECTION_KEY));
      return new SampleSchema(
          fields, edges, fields.equals(all) ? message.clone() : encode(fields, edges));
    } catch (IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("a list in its schema has no items", e);
    }
  }

  public List<SampleField> fields() {
    return fields;
  }

  public EdgeOrder edgeOrder() {
    return edges.order;
  }

  Edges edges() {
    return edges;
  }

  /** The Arrow IPC message that starts a stream of these samples. */
  public byte[] message() {
    return message.clone();
  }
}
