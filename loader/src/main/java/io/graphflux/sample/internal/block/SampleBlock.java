package io.graphflux.sample.internal.block;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.Content;
import io.graphflux.frame.Column;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.internal.PlanLimitException;
import io.graphflux.internal.Setting;
import io.graphflux.internal.Sha256;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.memory.internal.Values;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A sampler's output and its gathered columns, as views of one block. It does not own the block.
 *
 * <p>The block lacks the rows that the trainer holds. Such a column is whole all the same: reading
 * it fetches it from whoever holds them. The same goes for the fields that a GPU has drawn.
 */
public final class SampleBlock {
  private final SampleSchema schema;
  private final Region message;
  private final Lifetime lifetime;
  private final @Nullable DrawnFields drawn;
  private final Map<Place, Map<String, Column>> columns = new LinkedHashMap<>();
  private final Map<SampleField, Rows> sent = new LinkedHashMap<>();
  private final Map<SampleField, Values> fetched = new ConcurrentHashMap<>();
  private volatile @Nullable Function<SampleField, Values> holder;

  private record Place(Scope scope, String owner) {}

  /** What the block has of a held column: some rows, and the int32 local index of each. */
  public record Missed(Rows rows, Rows localIndices) {}

  private SampleBlock(
      SampleSchema schema,
      SampleLayout layout,
      Region message,
      Lifetime lifetime,
      @Nullable DrawnFields drawn) {
    this.drawn = drawn;
    this.schema = schema;
    this.message = message;
    this.lifetime = lifetime;
    for (int i = 0; i < schema.fields().size(); i++) {
      SampleField field = schema.fields().get(i);
      Column column = new Column(field.type(), layout.values(message, i), lifetime, null);
      OptionalLong drawnRows = drawn == null ? OptionalLong.empty() : drawn.rows(field);
      if (drawnRows.isPresent()) {
        column =
            new Column(
                field.type(),
                drawnRows.getAsLong(),
                () -> fetch(field, requireNonNull(drawn)::fetch),
                lifetime,
                null);
      } else if (schema.heldOf(field).isPresent()) {
        sent.put(field, column.rows());
        long nodes = column(Scope.NODES, field.owner(), Names.NODE_ID).length();
        column =
            new Column(
                field.type(), nodes, () -> fetch(field, requireNonNull(holder)), lifetime, null);
      }
      columns
          .computeIfAbsent(new Place(field.scope(), field.owner()), place -> new LinkedHashMap<>())
          .put(field.name(), column);
    }
  }

  /** Writes a sample with a content for each field, or gives null if it got no block. */
  public static @Nullable SampleBlock write(
      SampleSchema schema, List<Content> contents, Reservation reservation, Runnable lastStep) {
    return write(schema, contents, reservation, lastStep, null);
  }

  /** As above, where the contents of the drawn fields are empty. */
  public static @Nullable SampleBlock write(
      SampleSchema schema,
      List<Content> contents,
      Reservation reservation,
      Runnable lastStep,
      @Nullable DrawnFields drawn) {
    SampleLayout layout = SampleLayout.of(schema, contents);
    Block block = reservation.reserve(layout.size());
    if (block == null || !block.lifetime().tryPin()) {
      return null;
    }
    try {
      layout.writeFrame(block.region());
      for (int i = 0; i < contents.size(); i++) {
        contents.get(i).write().accept(layout.buffers(block.region(), i));
      }
      lastStep.run();
      return new SampleBlock(schema, layout, block.region(), block.lifetime(), drawn);
    } finally {
      block.lifetime().unpin();
    }
  }

  /**
   * Views a record batch whose lifetime the caller has pinned.
   *
   * @throws IllegalArgumentException if its lengths do not agree with each other and the schema
   */
  public static SampleBlock read(SampleSchema schema, Region message, Lifetime lifetime) {
    return new SampleBlock(schema, SampleLayout.read(schema, message), message, lifetime, null);
  }

  /** This sample, with another copy of its block's bytes. */
  public SampleBlock in(Block copy) {
    return new SampleBlock(
        schema, SampleLayout.read(schema, copy.region()), copy.region(), copy.lifetime(), drawn);
  }

  /** Refuses a batch that takes too many bytes, wherever they lie. */
  public static void checkSize(long bytes) {
    if (bytes > Region.LARGEST) {
      throw new PlanLimitException(
          "A batch would take "
              + Messages.bytes(bytes)
              + ", and the limit is 2 GiB. Lower "
              + Setting.BATCH_SIZE
              + " or "
              + Setting.FANOUT
              + ", or name fewer "
              + Setting.COLUMNS
              + ".");
    }
  }

  /** Its hops, if a GPU drew them. */
  public Optional<DrawnFields> drawn() {
    return Optional.ofNullable(drawn);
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

  public Column column(SampleField field) {
    return column(field.scope(), field.owner(), field.name());
  }

  /** A copy of a type's node ids. */
  public IntList nodeIds(String type) {
    return new IntList(column(Scope.NODES, type, Names.NODE_ID).toIntArray());
  }

  /** The node columns of which the block lacks the held rows. */
  public Set<SampleField> heldFields() {
    return sent.keySet();
  }

  public Missed missed(SampleField field) {
    return new Missed(
        requireNonNull(sent.get(field)), column(Scope.MISSED, field.owner(), field.name()).rows());
  }

  /**
   * Tells how to get all the rows of a held column. Each is fetched once, when it is first read.
   */
  public void fetchHeldFrom(Function<SampleField, Values> wholeColumns) {
    holder = wholeColumns;
  }

  private Values fetch(SampleField field, Function<SampleField, Values> from) {
    Values known = fetched.get(field);
    return known != null ? known : lifetime.pinned(() -> fetched.computeIfAbsent(field, from));
  }

  /**
   * A hash of names, types and values, and not of padding or of the batch's place in its stream.
   */
  public String digest() {
    return lifetime.pinned(
        () -> {
          Sha256 hash = new Sha256();
          for (SampleField field : schema.whole().fields()) {
            if (field.scope() != Scope.POSITION) {
              Column column = column(field);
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

  /** A copy with nothing left out, in memory that the garbage collector frees. */
  public SampleBlock copy() {
    return lifetime.pinned(
        () ->
            requireNonNull(
                write(
                    schema.whole(),
                    schema.whole().fields().stream()
                        .map(field -> Content.copyOf(column(field).values()))
                        .toList(),
                    size -> Block.collected(Space.COLLECTED.allocate(size)),
                    () -> {})));
  }
}
