package io.graphflux.experiments.internal.bench;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.cumulative.CumulativeTimer;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.core.instrument.distribution.pause.PauseDetector;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/** The meter registry of one loader or follower, which records every latency in a histogram. */
final class Probe extends SimpleMeterRegistry {
  static final int DIGITS = 3;

  private final String prefix;
  private final Recorder latencies = new Recorder(DIGITS);

  Probe(String prefix) {
    this.prefix = prefix;
  }

  @Override
  protected Timer newTimer(
      Meter.Id id, DistributionStatisticConfig statistics, PauseDetector pauses) {
    if (!id.getName().equals(prefix + "latency")) {
      return super.newTimer(id, statistics, pauses);
    }
    return new CumulativeTimer(id, clock, statistics, pauses, getBaseTimeUnit()) {
      @Override
      protected void recordNonNegative(long amount, TimeUnit unit) {
        super.recordNonNegative(amount, unit);
        latencies.recordValue(unit.toMicros(amount));
      }
    };
  }

  /** The latencies since the last call, in microseconds. */
  Histogram takeLatencies() {
    return latencies.getIntervalHistogram();
  }

  /** A gauge's value, or 0 while it is not there. */
  long read(String gauge) {
    return (long) find(prefix + gauge).gauges().stream().mapToDouble(Gauge::value).sum();
  }

  long total(String counter) {
    return (long) find(prefix + counter).counters().stream().mapToDouble(Counter::count).sum();
  }

  double seconds(String timer, String... tags) {
    return find(prefix + timer).tags(tags).timers().stream()
        .mapToDouble(each -> each.totalTime(TimeUnit.SECONDS))
        .sum();
  }
}
