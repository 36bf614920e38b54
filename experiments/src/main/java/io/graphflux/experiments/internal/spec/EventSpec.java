package io.graphflux.experiments.internal.spec;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Events that arrive at a rate, and at another for the first part of each period.
 *
 * @param file null for random edges
 * @param labels the columns of the file's labels, if those are the seeds
 */
public record EventSpec(
    @Nullable Path file,
    List<String> labels,
    double rate,
    double burstRate,
    double everySeconds,
    double burstSeconds,
    double lingerMillis) {
  static EventSpec read(Yaml events) {
    events.allowOnly(
        "file", "labels", "rate", "burst_rate", "every_seconds", "burst_seconds", "linger_ms");
    Path file = events.get("file").isPresent() ? events.get("file").path() : null;
    List<String> labels = events.get("labels").list().stream().map(name -> name.text("")).toList();
    if (file == null && !labels.isEmpty()) {
      throw events.get("labels").error("random edges have no labels. Name a file of events.");
    }
    double linger = events.get("linger_ms").number(1000, 0, 60_000);
    if (Stream.of("burst_rate", "every_seconds", "burst_seconds")
        .noneMatch(key -> events.get(key).isPresent())) {
      return new EventSpec(file, labels, events.get("rate").number(1, 1e9), 0, 1, 0, linger);
    }
    double every = events.get("every_seconds").number(0.01, 3600);
    return new EventSpec(
        file,
        labels,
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
