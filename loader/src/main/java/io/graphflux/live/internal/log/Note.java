package io.graphflux.live.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.GraphFluxException;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.ByteReader;
import io.graphflux.internal.ByteWriter;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.FrameBytes;
import java.util.Map;
import java.util.Optional;

/**
 * The bytes of a recorded batch, as its commit stores them. Numbers are little-endian.
 *
 * <pre>
 * int32    format version
 * int32    sampler version
 * uint8    view
 * int32 n  n bytes: the plan's JSON
 * int32 k  k int64: the moment of each seed, or in format 1 the commit that it sees
 * the rest: the seed table
 * </pre>
 */
public record Note(int format, int sampler, int view, String plan, long[] seen, Frame seeds) {
  /** Its batches are made by the rules of the first release. */
  public static final int FIRST_FORMAT = 1;

  public static final int FORMAT = 2;

  public byte[] toBytes() {
    ByteWriter out = LogFormat.newRecord().putInt(format).putInt(sampler);
    FrameBytes.write(seeds, out.putByte(view).putText(plan).putLongs(seen));
    return out.toBytes();
  }

  /** Reads the note that a commit carries. */
  public static Note read(byte[] note, long commit) {
    try {
      return ByteReader.read(note, Note::read);
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new GraphFluxException(
          "The batch of commit " + commit + " cannot be read: " + Messages.clause(e) + ".", e);
    }
  }

  private static Note read(ByteReader in) {
    int format = in.getInt();
    if (format != FORMAT && format != FIRST_FORMAT) {
      throw new IllegalArgumentException(
          "it has format "
              + format
              + ", and this release reads up to "
              + FORMAT
              + ". Upgrade GraphFlux");
    }
    return new Note(format, in.getInt(), in.getByte(), in.text(), in.longs(), FrameBytes.read(in));
  }

  public Note with(Frame otherSeeds) {
    return new Note(format, sampler, view, plan, seen, otherSeeds);
  }

  /** The plan's time column, if it has one. */
  public Optional<String> timeColumn() {
    return planJson().get("time").optional(Json::text);
  }

  /** By the seed table's columns that name nodes, the type of those. */
  public Map<String, String> nodeColumns() {
    Json json = planJson();
    return json.get("links")
        .optional(links -> Relation.parse(links.text()))
        .map(relation -> Map.of("src", relation.source(), "dst", relation.destination()))
        .orElseGet(() -> Map.of(Names.KEY, json.get("node_type").text()));
  }

  private Json planJson() {
    return Json.parse(plan.getBytes(UTF_8));
  }
}
