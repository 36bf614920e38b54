package io.graphflux.live.internal.log;

/**
 * A position in the order of event arrival, packed in a long: the commit in the high bits, and in
 * the low bits the event's <i>step</i>, which counts that commit's events from 0. A read at a
 * moment shows the events before it. In a commit of format 1, all events have step 0.
 */
public final class Moment {
  /** A commit is too small for more events than these bits count. */
  private static final int STEP_BITS = 28;

  private Moment() {}

  public static long of(long commit, int step) {
    return commit << STEP_BITS | step;
  }

  /** The moment that shows a version. */
  public static long after(long commit) {
    return of(commit + 1, 0);
  }

  /** The last commit of which it shows all. */
  public static long lastWholeCommit(long moment) {
    return (moment >> STEP_BITS) - 1;
  }

  /** The last commit of which it may show anything. */
  public static long lastCommit(long moment) {
    return (moment - 1) >> STEP_BITS;
  }

  public static int step(long moment) {
    return (int) (moment & ((1 << STEP_BITS) - 1));
  }
}
