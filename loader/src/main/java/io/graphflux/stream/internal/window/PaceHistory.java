package io.graphflux.stream.internal.window;

import java.util.Arrays;
import java.util.PriorityQueue;

/**
 * The timings of a loader's last batches: what each took to make, and how long the trainer's step
 * before it took. They do not depend on the window, so {@link WindowControl} can simulate any
 * window with them.
 */
final class PaceHistory {
  private static final int LENGTH = 512;

  /** Rates are taken over so many batches. */
  private static final int SPAN = 16;

  private final long[] steps = new long[LENGTH];
  private final long[] waits = new long[LENGTH];
  private final long[] services = new long[LENGTH];
  private final long[] delays = new long[LENGTH];
  private long count;

  /**
   * How long the batches would take from the first delivery to the last, and how much of that the
   * trainer would wait.
   */
  record Outcome(long nanos, long waitNanos) {}

  void add(long stepNanos, long waitNanos, RequestTimes trip) {
    int at = (int) (count++ % LENGTH);
    steps[at] = stepNanos;
    waits[at] = waitNanos;
    services[at] = trip.serviceNanos();
    delays[at] = trip.delayNanos();
  }

  int length() {
    return (int) Math.min(count, LENGTH);
  }

  private int placeOf(int nthOldest) {
    return (int) ((count - length() + nthOldest) % LENGTH);
  }

  private long shortestDelay() {
    return Arrays.stream(delays, 0, length()).min().orElse(0);
  }

  /**
   * How many requests it takes to fill the way to the source and back. Longer delays may be due to
   * the requests themselves, so it goes by the shortest, and by twice the best rate that it has
   * seen, which leaves room to find a better one.
   */
  double requestsOnTheWay(int threads) {
    int span = Math.min(SPAN, length());
    long quickest = Long.MAX_VALUE;
    long sum = 0;
    for (int i = 0; i < length(); i++) {
      sum +=
          steps[placeOf(i)]
              + waits[placeOf(i)]
              - (i < span ? 0 : steps[placeOf(i - span)] + waits[placeOf(i - span)]);
      quickest = i + 1 < span ? quickest : Math.min(quickest, sum);
    }
    double seenRate = span / Math.max(1.0, (double) quickest);
    double threadsRate =
        threads / Math.max(1, Arrays.stream(services, 0, length()).average().orElse(0));
    return (double) shortestDelay() * Math.min(2 * seenRate, threadsRate);
  }

  /**
   * Each delivery asks for the batch one window on, once few enough are in flight. The first free
   * thread makes it.
   */
  Outcome replay(int window, int threads, int mostInFlight) {
    int length = length();
    long[] delivered = new long[length];
    PriorityQueue<Long> busyUntil = new PriorityQueue<>();
    PriorityQueue<Long> arrivals = new PriorityQueue<>();
    long waited = 0;
    for (int i = 0; i < length; i++) {
      int at = placeOf(i);
      long asked =
          Math.max(
              i < window ? 0 : delivered[i - window],
              arrivals.size() < mostInFlight ? 0 : arrivals.remove());
      long made =
          Math.max(asked, busyUntil.size() < threads ? 0 : busyUntil.remove()) + services[at];
      busyUntil.add(made);
      long ready = made + delays[at];
      arrivals.add(ready);
      long wanted = i == 0 ? ready : delivered[i - 1] + steps[at];
      delivered[i] = Math.max(wanted, ready);
      waited += delivered[i] - wanted;
    }
    return new Outcome(delivered[length - 1] - delivered[0], waited);
  }
}
