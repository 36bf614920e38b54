package io.graphflux.stream.internal.window;

import io.graphflux.stream.internal.source.Stage;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * The meters of one loader or worker, all under one prefix. Closing removes them from their
 * registry.
 */
public final class Meters implements AutoCloseable {
  private final MeterRegistry registry;
  private final String prefix;
  private final Tags tags;
  private final Map<String, Meter> meters = new ConcurrentHashMap<>();
  private volatile boolean closed;

  public Meters(MeterRegistry registry, String prefix, Tags tags) {
    this.registry = registry;
    this.prefix = prefix + ".";
    this.tags = tags;
  }

  public void time(String name, long nanos) {
    if (!closed) {
      ((Timer) meters.computeIfAbsent(name, absent -> timer(name, tags)))
          .record(nanos, TimeUnit.NANOSECONDS);
    }
  }

  public void time(Stage stage, long nanos) {
    if (!closed) {
      ((Timer)
              meters.computeIfAbsent(
                  stage.name(), absent -> timer("stage", tags.and("stage", stage.toString()))))
          .record(nanos, TimeUnit.NANOSECONDS);
    }
  }

  public void count(String name, long amount) {
    count(name, name, tags, amount);
  }

  public void count(String name, String cause) {
    count(name + " " + cause, name, tags.and("cause", cause), 1);
  }

  private void count(String key, String name, Tags all, long amount) {
    if (!closed) {
      ((Counter) meters.computeIfAbsent(key, absent -> counter(name, all)))
          .increment((double) amount);
    }
  }

  public void gauge(String name, LongSupplier value) {
    meters.put(name, Gauge.builder(prefix + name, value::getAsLong).tags(tags).register(registry));
  }

  @Override
  public void close() {
    closed = true;
    meters.values().forEach(registry::remove);
  }

  // With Iterable, these link to Spring Boot 3's Micrometer too, which has no overloads for Tags.
  private Timer timer(String name, Iterable<Tag> all) {
    return registry.timer(prefix + name, all);
  }

  private Counter counter(String name, Iterable<Tag> all) {
    return registry.counter(prefix + name, all);
  }
}
