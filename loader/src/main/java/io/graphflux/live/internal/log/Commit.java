package io.graphflux.live.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.frame.ColumnType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.ByteReader;
import io.graphflux.internal.ByteWriter;
import io.graphflux.internal.Json;
import io.graphflux.internal.Sha256;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * One record of the log. Empty lists at its end are left out.
 *
 * <pre>
 * | the version that it makes | its parent's hash | offsets | note | changes | order | additions | erasure
 * </pre>
 *
 * @param offsets those of the sources that it moves
 * @param note what a feeder recorded with it, if anything
 * @param changes for each part that it changes, its number and its {@link Section}
 * @param order the watermarks before it, and the order of each section. A commit of format 1 has
 *     none, and neither has commit 0
 * @param additions how the graph's shape grows before its changes
 */
public record Commit(
    Version version,
    String parent,
    Map<String, Long> offsets,
    byte[] note,
    byte[] changes,
    byte[] order,
    List<Addition> additions,
    Erasure erasure) {
  private static final byte[] NOTHING = new byte[0];

  private record Additions(List<Addition> additions) {}

  public static Commit first(GraphInfo graph) {
    return new Commit(
        Version.first(graph), "", Map.of(), NOTHING, NOTHING, NOTHING, List.of(), Erasure.NONE);
  }

  /**
   * The commit after a version. Its hash covers its changes, their order and its additions, and
   * neither offsets nor note.
   */
  public static Commit after(
      Version last,
      long[] watermarks,
      Map<Integer, Section> sections,
      List<Addition> additions,
      Map<String, Long> offsets,
      byte[] note,
      int seeds) {
    Map<Integer, Section> changed = new TreeMap<>(sections);
    byte[] changes = changesOf(changed);
    byte[] order = orderOf(watermarks, changed);
    String hash = chain(last.hash(), changes, order, additions);
    int parts =
        last.added().length
            + (int) additions.stream().filter(each -> each.column() == null).count();
    Version next =
        new Version(
            last.commit() + 1,
            hash,
            Math.max(last.millis(), System.currentTimeMillis()),
            last.batches() + (note.length > 0 ? 1 : 0),
            last.seeds() + seeds,
            Arrays.copyOf(last.added(), parts),
            Arrays.copyOf(last.removed(), parts),
            Arrays.copyOf(last.changes(), parts));
    changed.forEach(
        (part, section) -> {
          next.added()[part] += section.added;
          next.removed()[part] += section.removed.size();
          next.changes()[part] = HexFormat.fromHexDigitsToLong(hash, 0, 2 * Long.BYTES);
        });
    return new Commit(
        next,
        last.hash(),
        Map.copyOf(offsets),
        note,
        changes,
        order,
        List.copyOf(additions),
        Erasure.NONE);
  }

  public Commit with(Erasure marks) {
    return new Commit(version, parent, offsets, note, changes, order, additions, marks);
  }

  /** The same version with other contents. One that has no order is given none. */
  public Commit rewritten(
      long[] watermarks, Map<Integer, Section> sections, byte[] newNote, Erasure marks) {
    return new Commit(
        version,
        parent,
        offsets,
        newNote,
        changesOf(sections),
        order.length == 0 ? order : orderOf(watermarks, sections),
        additions,
        marks);
  }

  private static byte[] changesOf(Map<Integer, Section> sections) {
    ByteWriter out = LogFormat.newRecord();
    sections.forEach((part, section) -> section.write(out.putInt(part)));
    return out.toBytes();
  }

  private static byte[] orderOf(long[] watermarks, Map<Integer, Section> sections) {
    ByteWriter out = LogFormat.newRecord().putLongs(watermarks);
    sections.values().forEach(section -> section.writeOrder(out));
    return out.toBytes();
  }

  private static byte[] bytesOf(List<Addition> additions) {
    return additions.isEmpty() ? NOTHING : jsonOf(new Additions(additions));
  }

  private static byte[] jsonOf(Record value) {
    return Json.write(value).toString().getBytes(UTF_8);
  }

  private static String chain(
      String parent, byte[] changes, byte[] order, List<Addition> additions) {
    return new Sha256()
        .add(parent)
        .add(ByteBuffer.wrap(changes))
        .add(ByteBuffer.wrap(order))
        .add(ByteBuffer.wrap(bytesOf(additions)))
        .finish();
  }

  public boolean follows(Version last) {
    return version.commit() == last.commit() + 1 && parent.equals(last.hash());
  }

  /** Whether its hash is that of its contents, or an erasure has changed those. */
  public boolean isWhole() {
    return erasure.isRewritten() || version.hash().equals(chain(parent, changes, order, additions));
  }

  public byte[] toBytes() {
    ByteWriter out = LogFormat.newRecord();
    version.write(out);
    out.putText(parent).putInt(offsets.size());
    new TreeMap<>(offsets).forEach((source, offset) -> out.putText(source).putLong(offset));
    out.putBytes(note).putBytes(changes);
    List<byte[]> rest =
        List.of(
            order, bytesOf(additions), erasure.equals(Erasure.NONE) ? NOTHING : jsonOf(erasure));
    int written = rest.size();
    while (written > 0 && rest.get(written - 1).length == 0) {
      written--;
    }
    rest.subList(0, written).forEach(out::putBytes);
    return out.toBytes();
  }

  /** The number of a record's commit, without reading the rest. */
  public static long numberOf(byte[] record) {
    return LogFormat.numbers(record).getLong(0);
  }

  public static Commit read(byte[] record) {
    return ByteReader.read(
        record,
        in -> {
          Version version = Version.read(in);
          String parent = in.text();
          Map<String, Long> offsets = new TreeMap<>();
          for (int left = in.count(Long.BYTES); left > 0; left--) {
            offsets.put(in.text(), in.getLong());
          }
          return new Commit(
              version,
              parent,
              Map.copyOf(offsets),
              in.bytes(),
              in.bytes(),
              in.hasRemaining() ? in.bytes() : NOTHING,
              readJson(in, Additions.class).map(Additions::additions).orElse(List.of()),
              readJson(in, Erasure.class).orElse(Erasure.NONE));
        });
  }

  private static <T extends Record> Optional<T> readJson(ByteReader in, Class<T> type) {
    byte[] json = in.hasRemaining() ? in.bytes() : NOTHING;
    return json.length == 0 ? Optional.empty() : Optional.of(Json.parse(json).as(type));
  }

  /** Those before it, if it has them. */
  public Optional<long[]> watermarks() {
    return order.length == 0
        ? Optional.empty()
        : Optional.of(new ByteReader(LogFormat.numbers(order)).longs());
  }

  public Map<Integer, Section> sections(IntFunction<List<ColumnType>> typesOfPart) {
    Map<Integer, Section> sections = unorderedSections(typesOfPart);
    ByteReader in = new ByteReader(LogFormat.numbers(order));
    if (in.hasRemaining()) {
      // Skips the watermarks.
      in.longs();
    }
    Supplier<long[]> lists = order.length == 0 ? () -> new long[0] : in::longs;
    sections.values().forEach(section -> section.readOrder(lists));
    return sections;
  }

  private Map<Integer, Section> unorderedSections(IntFunction<List<ColumnType>> typesOfPart) {
    return ByteReader.read(
        changes,
        in -> {
          Map<Integer, Section> sections = new TreeMap<>();
          while (in.hasRemaining()) {
            int part = in.getInt();
            sections.put(part, new Section(typesOfPart.apply(part), in));
          }
          return sections;
        });
  }
}
