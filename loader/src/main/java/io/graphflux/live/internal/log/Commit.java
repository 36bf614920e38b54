package io.graphflux.live.internal.log;

import io.graphflux.frame.ColumnType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.ByteReader;
import io.graphflux.internal.ByteWriter;
import io.graphflux.internal.Sha256;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * One record of the log.
 *
 * <pre>
 * | the version that it makes | its parent's hash | every source's offset | note | changes | order
 * </pre>
 *
 * @param note what a feeder recorded with it, if anything
 * @param changes for each part that it changes, its number and its {@link Section}
 * @param order the watermarks before it, and the order of each section. A commit of format 1 has
 *     none, and neither has commit 0
 */
public record Commit(
    Version version,
    String parent,
    Map<String, Long> offsets,
    byte[] note,
    byte[] changes,
    byte[] order) {

  public static Commit first(GraphInfo graph) {
    return new Commit(Version.first(graph), "", Map.of(), new byte[0], new byte[0], new byte[0]);
  }

  /**
   * The commit after a version. Its hash covers its changes and their order, and neither offsets
   * nor note.
   */
  public static Commit after(
      Version last,
      long[] watermarks,
      Map<Integer, Section> sections,
      Map<String, Long> offsets,
      byte[] note,
      int seeds) {
    ByteWriter out = LogFormat.newRecord();
    Map<Integer, Section> changed = new TreeMap<>(sections);
    changed.values().removeIf(Section::isEmpty);
    changed.forEach((part, section) -> section.write(out.putInt(part)));
    byte[] changes = out.toBytes();
    ByteWriter steps = LogFormat.newRecord().putLongs(watermarks);
    changed.values().forEach(section -> section.writeOrder(steps));
    byte[] order = steps.toBytes();
    String hash = chain(last.hash(), changes, order);
    Version next =
        new Version(
            last.commit() + 1,
            hash,
            Math.max(last.millis(), System.currentTimeMillis()),
            last.batches() + (note.length > 0 ? 1 : 0),
            last.seeds() + seeds,
            last.added().clone(),
            last.removed().clone(),
            last.changes().clone());
    changed.forEach(
        (part, section) -> {
          next.added()[part] += section.added;
          next.removed()[part] += section.removed.size();
          next.changes()[part] = HexFormat.fromHexDigitsToLong(hash, 0, 2 * Long.BYTES);
        });
    return new Commit(next, last.hash(), Map.copyOf(offsets), note, changes, order);
  }

  private static String chain(String parent, byte[] changes, byte[] order) {
    return new Sha256()
        .add(parent)
        .add(ByteBuffer.wrap(changes))
        .add(ByteBuffer.wrap(order))
        .finish();
  }

  public boolean follows(Version last) {
    return version.commit() == last.commit() + 1 && parent.equals(last.hash());
  }

  /** Whether its hash is that of its parent, its changes and their order. */
  public boolean isWhole() {
    return version.hash().equals(chain(parent, changes, order));
  }

  public byte[] toBytes() {
    ByteWriter out = LogFormat.newRecord();
    version.write(out);
    out.putText(parent).putInt(offsets.size());
    new TreeMap<>(offsets).forEach((source, offset) -> out.putText(source).putLong(offset));
    out.putBytes(note).putBytes(changes);
    return (order.length == 0 ? out : out.putBytes(order)).toBytes();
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
              in.hasRemaining() ? in.bytes() : new byte[0]);
        });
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
