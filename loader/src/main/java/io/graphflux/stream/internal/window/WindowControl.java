package io.graphflux.stream.internal.window;

import io.graphflux.memory.internal.Search;
import java.time.Duration;
import java.util.OptionalInt;

/**
 * Tunes a loader's window, and how many requests it has in flight. Unless the window is fixed, it
 * picks the smallest at which the last batches would have come about as fast as at any other.
 *
 * <p>It reads no clock: time passes by the steps and waits that it is told of. The budget's monitor
 * guards it.
 */
final class WindowControl {
  private static final int FIRST_SIZE = 2;

  /** The share of throughput that is given up for a smaller window. */
  private static final double TOLERANCE = 0.01;

  /**
   * A trainer that waits for more of its time than this under any window is faster than the source.
   */
  private static final double HUNGRY = 0.05;

  private static final int EVIDENCE_TO_SHRINK = 8;

  /**
   * It decides after each of the first batches, and then by the clock: seldom once it has settled.
   */
  private static final int FIRST_BATCHES = 64;

  private static final long SHORTEST_PERIOD = Duration.ofMillis(25).toNanos();
  private static final long LONGEST_PERIOD = Duration.ofMillis(200).toNanos();

  private final PaceHistory history = new PaceHistory();
  private final boolean fixed;
  private int size;
  private long delivered;
  private long sinceDecision;
  private long period = SHORTEST_PERIOD;
  private int onTheWay;

  WindowControl(OptionalInt fixedSize) {
    fixed = fixedSize.isPresent();
    size = fixedSize.orElse(FIRST_SIZE);
  }

  int size() {
    return size;
  }

  /** Whether the budget is what keeps it from growing. */
  boolean isCapped(int affordable) {
    return !fixed && size >= affordable;
  }

  /**
   * Two for each thread, and those that travel. More would only queue at the source, where they
   * time out or crowd out the next batch.
   */
  int mostInFlight(int threads) {
    return 2 * threads + onTheWay;
  }

  /**
   * Tells of a delivery, after a step on the batch before and then a wait.
   *
   * @param affordable the largest window that the budget can fill
   */
  void delivered(long stepNanos, long waitNanos, RequestTimes trip, int threads, int affordable) {
    // The first batches pay for cold code and cold pages.
    if (++delivered < FIRST_SIZE) {
      return;
    }
    history.add(stepNanos, waitNanos, trip);
    sinceDecision += stepNanos + waitNanos;
    if (delivered <= FIRST_BATCHES || sinceDecision >= period) {
      sinceDecision = 0;
      int before = size;
      onTheWay = (int) Math.min(Budget.LARGEST_WINDOW, history.requestsOnTheWay(threads));
      if (!fixed) {
        int wanted = smallestThatFeeds(threads, affordable);
        size =
            Math.min(
                affordable,
                history.length() < EVIDENCE_TO_SHRINK ? Math.max(size, wanted) : wanted);
      }
      period = size > before ? SHORTEST_PERIOD : Math.min(LONGEST_PERIOD, 2 * period);
    }
  }

  private int smallestThatFeeds(int threads, int affordable) {
    int largest = Math.min(affordable, history.length());
    int inFlight = mostInFlight(threads);
    PaceHistory.Outcome best = history.replay(largest, threads, inFlight);
    double enough = (1 + TOLERANCE) * (double) best.nanos();
    int smallest =
        (int)
            Search.first(
                1,
                largest,
                window ->
                    (double) history.replay((int) window, threads, inFlight).nanos() <= enough);
    // The replay knows nothing of the time that threads take to wake, so a hungry trainer's source
    // gets work to spare.
    return (double) best.waitNanos() > HUNGRY * (double) best.nanos()
        ? Math.max(smallest, inFlight)
        : smallest;
  }
}
