package io.graphflux.live.internal.log;

import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.ByteReader;
import io.graphflux.internal.ByteWriter;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A graph's counts and hashes after one commit. The arrays have an element for each of {@link
 * Part#all} at commit 0, and then for each part that was added.
 *
 * @param millis when it was committed, and never before the last one
 * @param batches how many a feeder has recorded so far
 * @param seeds how many those have
 * @param added the ids that were given out, those of removed edges included
 * @param removed how many nodes or edges were removed so far
 * @param changes a hash of all commits up to the last that changed the part
 */
public record Version(
    long commit,
    String hash,
    long millis,
    long batches,
    long seeds,
    long[] added,
    long[] removed,
    long[] changes) {
  private static final Pattern TEXT = Pattern.compile("([0-9]{1,18})-[0-9a-f]{1,64}");

  /** Of a graph that has had no commit. */
  static Version first(GraphInfo graph) {
    long[] counts = Part.all(graph).stream().mapToLong(part -> part.info(graph).count()).toArray();
    String hash = graph.version().substring(graph.version().indexOf('-') + 1);
    long[] changes = new long[counts.length];
    Arrays.fill(changes, HexFormat.fromHexDigitsToLong(hash, 0, 2 * Long.BYTES));
    return new Version(
        0, hash, System.currentTimeMillis(), 0, 0, counts, new long[counts.length], changes);
  }

  /** The ids that a part had given out, which is 0 before the part was added. */
  public long added(int part) {
    return part < added.length ? added[part] : 0;
  }

  public long removed(int part) {
    return part < removed.length ? removed[part] : 0;
  }

  /** The commit of a version's text, or -1 if it is not one. */
  public static long commitOf(String version) {
    Matcher parts = TEXT.matcher(version);
    return parts.matches() ? Long.parseLong(parts.group(1)) : -1;
  }

  public String text() {
    return commit + "-" + hash;
  }

  void write(ByteWriter out) {
    out.putLong(commit).putText(hash).putLong(millis).putLong(batches).putLong(seeds);
    Stream.of(added, removed, changes).forEach(out::putLongs);
  }

  static Version read(ByteReader in) {
    return new Version(
        in.getLong(),
        in.text(),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.longs(),
        in.longs(),
        in.longs());
  }
}
