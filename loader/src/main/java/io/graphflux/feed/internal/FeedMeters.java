package io.graphflux.feed.internal;

import io.graphflux.live.internal.Activity;
import io.graphflux.live.internal.History;
import io.graphflux.live.internal.log.Log;
import io.graphflux.live.internal.overlay.State;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.scheduler.Schedulers;

/** Publishes a live graph's {@link Activity} as Micrometer metrics, until it is closed. */
public final class FeedMeters implements AutoCloseable {
  private static final String PREFIX = "graphflux.feeder.";
  private static final AtomicLong FEEDERS = new AtomicLong();

  private final MeterRegistry registry;
  private final History history;
  private final Activity activity;

  /** As Iterable, it links to Spring Boot 3's Micrometer too. */
  private final Iterable<Tag> tags;

  private final List<Meter> meters = new ArrayList<>();
  private final List<Series> series = new ArrayList<>();

  /** Gauges of one name, by a tag whose values come and go. */
  private record Series(MultiGauge gauges, String tag, Supplier<Map<String, Long>> values) {
    void refresh() {
      List<MultiGauge.Row<?>> rows = new ArrayList<>();
      for (String name : values.get().keySet()) {
        rows.add(MultiGauge.Row.of(Tags.of(tag, name), () -> values.get().getOrDefault(name, 0L)));
      }
      gauges.register(rows);
    }
  }

  /** With the readers and the source that the graph has now. */
  public FeedMeters(MeterRegistry registry, History history, Tags tags) {
    this.registry = registry;
    this.history = history;
    this.tags = tags;
    activity = history.activity();
    if (activity.isWritten()) {
      counter("events", activity.events);
      counter("rejects", activity.rejects);
      timer("commit", activity.commits);
      timer("compaction", activity.compactions);
      counter("compaction.failures", activity.failedCompactions);
    }
    gauge("version", () -> history.latest().commit());
    gauge("batches", () -> history.latest().batches());
    gauge(
        "commit.age.seconds", () -> (System.currentTimeMillis() - history.latest().millis()) / 1e3);
    gauge("log.bytes", this::logBytes);
    gauge("heap.rows", () -> history.read(State::heapRows));
    gauge("heap.bytes", () -> history.read(State::heapBytes));
    series("source.lag", "unit", this::sourceLag);
    series("follower.lag", "follower", () -> activity.followers.behind(history.latest().batches()));
    series("replica.lag", "replica", () -> activity.replicas.behind(history.latest().commit()));
    refresh();
  }

  /** For one run of a feeder. Series come and go within a second, until the result is disposed. */
  public static Disposable keepIn(MeterRegistry registry, History history) {
    FeedMeters meters =
        new FeedMeters(
            registry, history, Tags.of("feeder", Long.toString(FEEDERS.getAndIncrement())));
    return Disposables.composite(
        Schedulers.parallel().schedulePeriodically(meters::refresh, 1, 1, TimeUnit.SECONDS),
        meters::close);
  }

  private Map<String, Long> sourceLag() {
    return activity
        .sourceLag()
        .map(lag -> Map.of(lag.unit(), lag.amount().getAsLong()))
        .orElse(Map.of());
  }

  private double logBytes() {
    try {
      Log log = history.log();
      return (double)
          log.segments().stream().mapToLong(each -> log.file(each).toFile().length()).sum();
    } catch (IOException e) {
      return Double.NaN;
    }
  }

  private void counter(String name, LongAdder count) {
    meters.add(
        FunctionCounter.builder(PREFIX + name, count, LongAdder::doubleValue)
            .tags(tags)
            .register(registry));
  }

  private void timer(String name, Activity.Times times) {
    meters.add(
        FunctionTimer.builder(
                PREFIX + name,
                times,
                Activity.Times::count,
                Activity.Times::nanos,
                TimeUnit.NANOSECONDS)
            .tags(tags)
            .register(registry));
  }

  private void gauge(String name, Supplier<Number> value) {
    meters.add(Gauge.builder(PREFIX + name, value).tags(tags).register(registry));
  }

  private void series(String name, String tag, Supplier<Map<String, Long>> values) {
    series.add(
        new Series(MultiGauge.builder(PREFIX + name).tags(tags).register(registry), tag, values));
  }

  private synchronized void refresh() {
    series.forEach(Series::refresh);
  }

  @Override
  public synchronized void close() {
    meters.forEach(registry::remove);
    series.forEach(each -> each.gauges.register(List.of()));
    series.clear();
  }
}
