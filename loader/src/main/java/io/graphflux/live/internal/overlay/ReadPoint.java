package io.graphflux.live.internal.overlay;

import io.graphflux.live.internal.log.ErasedException;
import io.graphflux.live.internal.log.Erasure;
import io.graphflux.live.internal.log.Moment;

/**
 * Which updates a read shows: those that had arrived before a moment, and in a plan with times had
 * also happened by then.
 *
 * @param clock the place of the plan's time column among the {@link Watermarks}, or {@link
 *     #UNTIMED}
 * @param latest the last time that it shows
 * @param firstValues whether a node always has the first values that its own commit gave it, as in
 *     a batch whose seeds see whole commits
 */
public record ReadPoint(long moment, int clock, long latest, boolean firstValues) {
  public static final int UNTIMED = -1;

  public static ReadPoint at(long moment) {
    return new ReadPoint(moment, UNTIMED, Long.MAX_VALUE, false);
  }

  public static ReadPoint after(long commit) {
    return at(Moment.after(commit));
  }

  /** Whether something with this time on its clock had happened. */
  boolean isAfter(long time) {
    if (time == Erasure.UNKNOWN_TIME) {
      throw ErasedException.ofTimes();
    }
    return time <= latest;
  }
}
