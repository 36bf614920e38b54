package io.graphflux.experiments.internal.spec;

import java.util.stream.Stream;

/** Edges that arrive at a rate, and at another for the first part of each period. */
public record EventSpec(
    double rate, double burstRate, double everySeconds, double burstSeconds, double lingerMillis) {
  static EventSpec read(Yaml events) {
    events.allowOnly("rate", "burst_rate", "every_seconds", "burst_seconds", "linger_ms");
    double linger = events.get("linger_ms").number(1000, 0, 60_000);
    if (Stream.of("burst_rate", "every_seconds", "burst_seconds")
        .noneMatch(key -> events.get(key).isPresent())) {
      return new EventSpec(events.get("rate").number(1, 1e9), 0, 1, 0, linger);
    }
    double every = events.get("every_seconds").number(0.01, 3600);
    return new EventSpec(
        events.get("rate").number(0, 1e9),
        events.get("burst_rate").number(1, 1e9),
        every,
        events.get("burst_seconds").number(0.001, every),
        linger);
  }

  /** When an event, counted from 0, is due. */
  public double secondsOf(long event) {
    double inBurst = burstRate * burstSeconds;
    double inPeriod = inBurst + rate * (everySeconds - burstSeconds);
    double periods = Math.floor(event / inPeriod);
    double rest = event - periods * inPeriod;
    return periods * everySeconds
        + (rest < inBurst || rate == 0 ? rest / burstRate : burstSeconds + (rest - inBurst) / rate);
  }
}
