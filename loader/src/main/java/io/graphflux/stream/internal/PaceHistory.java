package io.graphflux.stream.internal;

import java.util.Arrays;
import java.util.PriorityQueue;

/**
 * The last batches of a loader: what each cost to make, and how long the trainer's step before it
 * took. None of that depends on the window, so it can be played again under any.
 */
final class PaceHistory {
  private static final int LENGTH = 512;

  private final long[] steps = new long[LENGTH];
  private final long[] services = new long[LENGTH];
  private final long[] delays = new long[LENGTH];
  private long count;

  /**
   * How long the batches would take from the first delivery to the last, and how much of that the
   * trainer would wait.
   */
  record Outcome(long nanos, long waitNanos) {}

  void add(long stepNanos, Trip trip) {
    int at = (int) (count++ % LENGTH);
    steps[at] = stepNanos;
    services[at] = trip.serviceNanos();
    delays[at] = trip.delayNanos();
  }

  int length() {
    return (int) Math.min(count, LENGTH);
  }

  /**
   * How many samples a thread makes while a request and its answer travel. It goes by the shortest
   * delay, since longer ones may be due to the requests themselves.
   */
  double samplesPerDelay() {
    long delay = Arrays.stream(delays, 0, length()).min().orElse(0);
    return delay / Math.max(1, Arrays.stream(services, 0, length()).average().orElse(0));
  }

  /** Each delivery asks for the batch one window on, which the first free thread makes. */
  Outcome replay(int window, int threads) {
    int length = length();
    long[] delivered = new long[length];
    PriorityQueue<Long> busyUntil = new PriorityQueue<>();
    long waited = 0;
    for (int i = 0; i < length; i++) {
      int at = (int) ((count - length + i) % LENGTH);
      long asked = i < window ? 0 : delivered[i - window];
      long made =
          Math.max(asked, busyUntil.size() < threads ? 0 : busyUntil.remove()) + services[at];
      busyUntil.add(made);
      long ready = made + delays[at];
      long wanted = i == 0 ? ready : delivered[i - 1] + steps[at];
      delivered[i] = Math.max(wanted, ready);
      waited += delivered[i] - wanted;
    }
    return new Outcome(delivered[length - 1] - delivered[0], waited);
  }
}
