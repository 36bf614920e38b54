package io.graphflux.sample.internal.block;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.internal.Json;
import io.graphflux.internal.Sha256;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.RowIds;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The feature rows that a trainer has cached on its GPU, and that its samples therefore leave out.
 * This changes what is sent, and never a batch's contents. A trainer that has cached the edges too
 * samples the hops itself. Immutable.
 */
public final class HeldRows {
  public static final HeldRows NONE =
      new HeldRows(List.of(), false, "{\"columns\":[]}".getBytes(UTF_8));

  private final List<Entry> entries;
  private final boolean drawsHops;
  private final byte[] json;
  private final String hash;

  /**
   * What is held of one column.
   *
   * @param version of the graph that the rows were read from; null if they are the trainer's own
   * @param count only ids below this are held
   * @param rows which of those, unless all
   */
  public record Entry(
      String type, String column, @Nullable String version, int count, @Nullable BitSet rows) {
    /** A column of which no row is wanted, not even of nodes to come. */
    public static Entry unwanted(String type, String column) {
      return new Entry(type, column, null, Integer.MAX_VALUE, null);
    }

    /** How many rows are held. */
    public int size() {
      return rows == null ? count : rows.cardinality();
    }

    public boolean isOf(String otherType, String otherColumn) {
      return type.equals(otherType) && column.equals(otherColumn);
    }

    /** The places of the rows that must be sent: those that are not held, or have changed. */
    public IntList missed(ColumnRows wanted, Snapshot graph) {
      IntPredicate changed =
          version == null ? Snapshot.UNCHANGED : graph.changedSince(version, wanted);
      boolean isWhole = rows == null && count >= wanted.column().part().info(graph.info()).count();
      return isWhole && changed.equals(Snapshot.UNCHANGED)
          ? new IntList()
          : missed(wanted.ids(), changed);
    }

    public IntList missed(RowIds ids, IntPredicate changed) {
      IntList places = new IntList();
      int[] array = places.reserve(ids.size());
      int size = 0;
      for (int place = 0; place < ids.size(); place++) {
        int id = (int) ids.get(place);
        array[size] = place;
        size += id < count && (rows == null || rows.get(id)) && !changed.test(place) ? 0 : 1;
      }
      places.resize(size);
      return places;
    }

    private Stored toStored() {
      int bytes = (int) ((count + 7L) / 8);
      String bits =
          rows == null
              ? null
              : Base64.getEncoder().encodeToString(Arrays.copyOf(rows.toByteArray(), bytes));
      return new Stored(column, count, bits, type, version);
    }
  }

  /** The hash depends on this order. */
  private record Stored(
      String column,
      @Json.Count int count,
      @Nullable String rows,
      String type,
      @Nullable String version) {
    Entry toEntry() {
      BitSet bits = rows == null ? null : BitSet.valueOf(Base64.getDecoder().decode(rows));
      return new Entry(type, column, version, count, bits);
    }
  }

  private record Document(List<Stored> columns, @Nullable Boolean hops) {}

  public HeldRows(List<Entry> entries) {
    this(entries, false);
  }

  private HeldRows(List<Entry> entries, boolean drawsHops) {
    this(
        entries,
        drawsHops,
        Json.write(
                new Document(
                    entries.stream().map(Entry::toStored).toList(), drawsHops ? true : null))
            .toString()
            .getBytes(UTF_8));
  }

  private HeldRows(List<Entry> entries, boolean drawsHops, byte[] json) {
    this.drawsHops = drawsHops;
    this.entries = List.copyOf(entries);
    this.json = json;
    hash = new Sha256().add(ByteBuffer.wrap(json)).finish();
  }

  /**
   * Reads what {@link #toJson} gave.
   *
   * @throws IllegalArgumentException if it is not such a document
   */
  public static HeldRows read(byte[] json) {
    Document document = Json.parse(json).as(Document.class);
    return new HeldRows(
        document.columns.stream().map(Stored::toEntry).toList(),
        Boolean.TRUE.equals(document.hops),
        json);
  }

  /** For samples that have no row of any node column of numbers. */
  public static HeldRows idsOnly(GraphInfo graph) {
    List<Entry> all = new ArrayList<>();
    graph
        .nodeTypes()
        .forEach(
            (type, nodes) ->
                nodes.columns().keySet().forEach(name -> all.add(Entry.unwanted(type, name))));
    return new HeldRows(all);
  }

  /** The same, for samples that have only their seeds and {@link SampleField#REQUEST}. */
  public HeldRows drawingHops() {
    return new HeldRows(entries, true);
  }

  public boolean drawsHops() {
    return drawsHops;
  }

  public boolean isEmpty() {
    return entries.isEmpty() && !drawsHops;
  }

  public Optional<Entry> find(String type, String column) {
    return entries.stream().filter(entry -> entry.isOf(type, column)).findFirst();
  }

  /** The same, with this in place of any entry for its column. */
  public HeldRows with(Entry entry) {
    return new HeldRows(
        Stream.concat(
                entries.stream().filter(other -> !other.isOf(entry.type, entry.column)),
                Stream.of(entry))
            .toList(),
        drawsHops);
  }

  /** The caller must not change it. */
  public byte[] toJson() {
    return json;
  }

  /** Of its JSON. Requests name it by this. */
  public String hash() {
    return hash;
  }
}
