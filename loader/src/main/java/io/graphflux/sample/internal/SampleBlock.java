package io.graphflux.sample.internal;

import io.graphflux.frame.Column;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Sha256;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Space;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A sampler's output and its gathered columns, as views of one block. It does not own the block.
 */
public final class SampleBlock {
  private final SampleSchema schema;
  private final Region message;
  private final Lifetime lifetime;
  private final Map<Place, Map<String, Column>> columns = new LinkedHashMap<>();

  private record Place(Scope scope, String owner) {}

  SampleBlock(SampleSchema schema, SampleLayout layout, Region message, Lifetime lifetime) {
    this.schema = schema;
    this.message = message;
    this.lifetime = lifetime;
    for (int i = 0; i < schema.fields().size(); i++) {
      SampleField field = schema.fields().get(i);
      columns
          .computeIfAbsent(new Place(field.scope(), field.owner()), place -> new LinkedHashMap<>())
          .put(field.name(), new Column(field.type(), layout.values(message, i), lifetime, null));
    }
  }

  /**
   * Views a record batch whose lifetime the caller has pinned.
   *
   * @throws IllegalArgumentException if its lengths do not agree with each other and the schema
   */
  public static SampleBlock read(SampleSchema schema, Region message, Lifetime lifetime) {
    return new SampleBlock(schema, SampleLayout.read(schema, message), message, lifetime);
  }

  public SampleSchema schema() {
    return schema;
  }

  /** The Arrow IPC record batch, header included. */
  public Region message() {
    return message;
  }

  public Lifetime lifetime() {
    return lifetime;
  }

  public long epoch() {
    return column(Scope.POSITION, "", SampleField.EPOCH).getLong(0);
  }

  public long number() {
    return column(Scope.POSITION, "", SampleField.NUMBER).getLong(0);
  }

  /** The node types or relations that have fields in a scope. */
  public List<String> owners(Scope scope) {
    return columns.keySet().stream()
        .filter(place -> place.scope() == scope)
        .map(Place::owner)
        .toList();
  }

  public Map<String, Column> columns(Scope scope, String owner) {
    return columns.getOrDefault(new Place(scope, owner), Map.of());
  }

  public Column column(Scope scope, String owner, String name) {
    return Messages.named(columns(scope, owner), name, "field");
  }

  /**
   * A hash of names, types and values, and not of padding or of the batch's place in its stream.
   */
  public String digest() {
    return lifetime.pinned(
        () -> {
          Sha256 hash = new Sha256();
          for (SampleField field : schema.fields()) {
            if (field.scope() != Scope.POSITION) {
              Column column = column(field.scope(), field.owner(), field.name());
              hash.add(field.scope().toString())
                  .add(field.owner())
                  .add(field.name())
                  .add(field.type().toString())
                  .add(column.length());
              column.values().buffers(0).forEach(buffer -> hash.add(buffer.buffer()));
            }
          }
          return hash.finish();
        });
  }

  /** A copy in memory that the garbage collector frees. */
  public SampleBlock copy() {
    Block copy = Block.collected(lifetime.pinned(() -> message.copy(Space.COLLECTED)));
    return read(schema, copy.region(), copy.lifetime());
  }
}
