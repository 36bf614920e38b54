package io.graphflux.live.internal;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/**
 * Tracks how far each follower or replica of a log has read, for the lag metrics. Only the most
 * recent readers are remembered.
 */
public final class ReaderPositions {
  static final int MOST = 64;
  static final Duration SILENCE = Duration.ofMinutes(15);

  private final LongSupplier clock;

  /** The one that asked last comes last. */
  private final Map<String, Request> requests = new LinkedHashMap<>();

  private record Request(long place, long nanos) {}

  ReaderPositions(LongSupplier clock) {
    this.clock = clock;
  }

  public synchronized void note(String name, long place) {
    requests.remove(name);
    requests.put(name, new Request(place, clock.getAsLong()));
    if (requests.size() > MOST) {
      requests.remove(requests.keySet().iterator().next());
    }
  }

  public synchronized void forget(String name) {
    requests.remove(name);
  }

  /** By name, how far each is behind the log's end. */
  public synchronized Map<String, Long> behind(long end) {
    requests.values().removeIf(last -> clock.getAsLong() - last.nanos > SILENCE.toNanos());
    Map<String, Long> lags = new TreeMap<>();
    requests.forEach((name, last) -> lags.put(name, Math.max(0, end - last.place)));
    return lags;
  }
}
