package io.graphflux.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.internal.Internal;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.sample.internal.plan.Identity;
import java.util.HexFormat;
import java.util.Objects;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * The point from which a run resumes: an epoch, and the first batch number that no rank has taken.
 * It identifies its plan and the parts of the graph that the plan reads, and is valid for any
 * number of workers or ranks. Immutable.
 */
public final class Position {
  private static final int VERSION = 2;

  private final long epoch;
  private final long number;
  private final Identity identity;

  /** Version 1 had no checksum. */
  private record Stored(
      int version,
      @Json.Count long epoch,
      @Json.Count long number,
      String plan,
      String reads,
      @Json.Count int sampler,
      @Nullable String checksum) {}

  @Internal
  public Position(long epoch, long number, Identity identity) {
    this.epoch = epoch;
    this.number = number;
    this.identity = identity;
  }

  /** Reads what {@link #toJson} wrote. */
  public static Position fromJson(String json) {
    try {
      return read(Json.parse(json.getBytes(UTF_8)));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "The position cannot be read: " + Messages.clause(e) + ".", e);
    }
  }

  @Internal
  public static Position read(Json json) {
    int version = json.get("version").int32();
    if (version < 1 || version > VERSION) {
      throw new IllegalArgumentException(
          "it has version "
              + version
              + ", and this release reads up to version "
              + VERSION
              + ". Upgrade GraphFlux");
    }
    Stored stored = json.as(Stored.class);
    Position position =
        new Position(
            stored.epoch, stored.number, new Identity(stored.plan, stored.reads, stored.sampler));
    if ((version > 1 || stored.checksum != null) && !position.checksum().equals(stored.checksum)) {
      throw new IllegalArgumentException(
          "it has been changed or damaged. Restore it, or take a position from the loader");
    }
    return position;
  }

  private String checksum() {
    CRC32 checksum = new CRC32();
    checksum.update(
        (epoch
                + " "
                + number
                + " "
                + identity.plan()
                + " "
                + identity.reads()
                + " "
                + identity.sampler())
            .getBytes(UTF_8));
    return HexFormat.of().toHexDigits((int) checksum.getValue());
  }

  public long epoch() {
    return epoch;
  }

  public long number() {
    return number;
  }

  /** The form to save beside a checkpoint. */
  public String toJson() {
    Stored stored =
        new Stored(
            VERSION,
            epoch,
            number,
            identity.plan(),
            identity.reads(),
            identity.sampler(),
            checksum());
    return Json.write(stored).toString();
  }

  @Internal
  public Identity identity() {
    return identity;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Position that
        && epoch == that.epoch
        && number == that.number
        && identity.equals(that.identity);
  }

  @Override
  public int hashCode() {
    return Objects.hash(epoch, number, identity);
  }

  /** {@code EPOCH:NUMBER}, as {@code --from} takes it. */
  @Override
  public String toString() {
    return epoch + ":" + number;
  }
}
