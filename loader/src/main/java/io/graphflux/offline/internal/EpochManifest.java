package io.graphflux.offline.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.GraphFluxException;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.GraphInfoJson;
import io.graphflux.internal.Crc32c;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.plan.Identity;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An epoch's {@code samples.json}. Of F files, file f holds the batches f, f + F and so on.
 *
 * @param plan as it was given, before its defaults were resolved
 */
public record EpochManifest(
    long epoch,
    Plan plan,
    Identity identity,
    long batches,
    GraphInfo graph,
    SampleSchema schema,
    List<String> notices,
    List<SampleFile.Receipt> files) {
  public static final String NAME = "samples.json";

  private static final String FORMAT = "graphflux-samples";
  private static final int VERSION = 1;
  private static final int LARGEST = 256 << 20;
  private static final String CHECKSUM = "crc32c";
  private static final Pattern FOLDER = Pattern.compile("epoch-(0|[1-9][0-9]{0,17})");

  /** All but its checksum. */
  private record Stored(
      String format,
      int formatVersion,
      @Json.Count long epoch,
      @Json.Count long batches,
      String planId,
      String reads,
      int sampler,
      String schema,
      JsonNode plan,
      JsonNode graph,
      List<String> notices,
      List<SampleFile.Receipt> files) {}

  public static String folderName(long epoch) {
    return "epoch-" + epoch;
  }

  /** The epoch that a folder of this name holds, if any. */
  public static Optional<Long> epochOf(String folderName) {
    return Optional.of(FOLDER.matcher(folderName))
        .filter(Matcher::matches)
        .map(name -> Long.valueOf(name.group(1)));
  }

  public static String fileName(int file) {
    return String.format(Locale.ROOT, "part-%05d.arrow", file);
  }

  /**
   * Reads a manifest of so many bytes, which errors call {@code name}.
   *
   * @throws GraphFluxException if it is damaged, or of a later version
   */
  public static EpochManifest read(InputStream in, long size, Object name) throws IOException {
    try {
      if (size > LARGEST) {
        throw new IllegalArgumentException("it is larger than " + Messages.bytes(LARGEST));
      }
      Json json = Json.parse(in.readNBytes((int) size));
      if (!json.get("format").text().equals(FORMAT)) {
        throw new IllegalArgumentException("its format is not " + FORMAT);
      }
      int version = json.get("format_version").int32();
      if (version != VERSION) {
        throw new GraphFluxException(
            name
                + " has format version "
                + version
                + ", and this release reads version "
                + VERSION
                + ". Upgrade GraphFlux.");
      }
      int checksum = HexFormat.fromHexDigits(json.get(CHECKSUM).text());
      if (checksum(((ObjectNode) json.node()).without(CHECKSUM)) != checksum) {
        throw new IllegalArgumentException("it does not match its checksum");
      }
      return read(json);
    } catch (IllegalArgumentException e) {
      throw SampleFile.damaged(name, e);
    }
  }

  private static EpochManifest read(Json json) {
    Stored stored = json.as(Stored.class);
    if (stored.files.isEmpty()) {
      throw new IllegalArgumentException("it lists no file");
    }
    return new EpochManifest(
        stored.epoch,
        Plan.read(json.get("plan")),
        new Identity(stored.planId, stored.reads, stored.sampler),
        stored.batches,
        GraphInfoJson.read(json.get("graph")),
        SampleSchema.parse(Base64.getDecoder().decode(stored.schema)),
        stored.notices,
        stored.files);
  }

  public byte[] toBytes() {
    ObjectNode json =
        Json.write(
            new Stored(
                FORMAT,
                VERSION,
                epoch,
                batches,
                identity.plan(),
                identity.reads(),
                identity.sampler(),
                Base64.getEncoder().encodeToString(schema.message()),
                plan.spec().toJson(),
                GraphInfoJson.write(graph),
                notices,
                files));
    return json.put(CHECKSUM, HexFormat.of().toHexDigits(checksum(json)))
        .toString()
        .getBytes(UTF_8);
  }

  /** How many batches one of its files holds. */
  public long batchesIn(int file) {
    return batches / files.size() + (file < batches % files.size() ? 1 : 0);
  }

  private static int checksum(JsonNode json) {
    return Crc32c.of(ByteBuffer.wrap(json.toString().getBytes(UTF_8)));
  }
}
