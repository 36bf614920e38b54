package io.graphflux.stream.internal.window;

import io.graphflux.batch.Position;
import io.graphflux.stream.internal.source.BatchSource;
import org.jspecify.annotations.Nullable;

/**
 * The batches that one rank takes. From number p, rank r of W takes p + r, p + r + W, and so on,
 * and later epochs start at 0. A number at or past the count is filler.
 */
public final class RankSchedule {
  private final long count;
  private final long endEpoch;
  private final Share share;
  private final long endNumber;
  private Position next;

  /** One rank's part in a stream. */
  public record Share(int rank, int worldSize, boolean filler) {}

  public RankSchedule(Position start, long endEpoch, long count, Share share) {
    this(start, endEpoch, count, share, Long.MAX_VALUE);
  }

  /** The batches up to a number, of an epoch that has no last one. */
  public static RankSchedule upTo(Position start, long endNumber) {
    return new RankSchedule(
        start, start.epoch() + 1, Long.MAX_VALUE, new Share(0, 1, false), endNumber);
  }

  private RankSchedule(Position start, long endEpoch, long count, Share share, long endNumber) {
    this.endNumber = endNumber;
    this.count = count;
    this.share = share;
    this.endEpoch = count == 0 || (share.rank() >= count && !share.filler()) ? 0 : endEpoch;
    next =
        start.number() < count || start.epoch() >= endEpoch
            ? start
            : new Position(start.epoch() + 1, 0, start.identity());
  }

  /** The next batch's slot, or null at the end. */
  @Nullable Slot take() {
    while (next.epoch() < endEpoch && next.number() < endNumber) {
      Position step = next;
      long following = step.number() + share.worldSize();
      next =
          following < count
              ? new Position(step.epoch(), following, step.identity())
              : new Position(step.epoch() + 1, 0, step.identity());
      long number = step.number() + share.rank();
      if (number < count || share.filler()) {
        return new Slot(number, step, next);
      }
    }
    return null;
  }

  /** Filler repeats a batch from the epoch's start. */
  BatchSource.InEpoch requestFor(Slot slot) {
    return new BatchSource.InEpoch(slot.before.epoch(), slot.number % count);
  }

  /** Where the batches start that have no slot yet. */
  Position rest() {
    return next;
  }
}
