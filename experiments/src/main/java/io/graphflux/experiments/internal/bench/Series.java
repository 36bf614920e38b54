package io.graphflux.experiments.internal.bench;

import io.graphflux.GraphFluxException;
import io.graphflux.experiments.internal.results.Point;
import io.graphflux.experiments.internal.results.Summary;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.HdrHistogram.Histogram;

/** The time series that is sampled during a run, and the totals for its summary. */
final class Series {
  private final Probe probe;
  private final Stopwatch watch;
  private final long budget;
  private final Stopwatch.Reading first;
  private final List<Point> points = new ArrayList<>();
  private final Histogram latencies = new Histogram(Probe.DIGITS);
  private final LongSummaryStatistics held = new LongSummaryStatistics();
  private Stopwatch.Reading last;

  /** Its clock starts now. */
  Series(Probe probe, Stopwatch watch, long budget) {
    this.probe = probe;
    this.watch = watch;
    this.budget = budget;
    first = watch.read();
    last = first;
  }

  long start() {
    return first.time();
  }

  void addPoint() {
    Stopwatch.Reading now = watch.read();
    Histogram recent = probe.takeLatencies();
    latencies.add(recent);
    long bytes = probe.read("memory.bytes");
    held.accept(bytes);
    double nanos = (double) (now.time() - last.time());
    points.add(
        new Point(
            (now.time() - first.time()) / 1e9,
            (now.steps() - last.steps()) * 1e9 / nanos,
            (now.waited() - last.waited()) / nanos,
            bytes,
            budget,
            (int) probe.read("queue.depth"),
            (int) probe.read("window"),
            millis(recent, 50),
            millis(recent, 90),
            millis(recent, 99)));
    last = now;
  }

  List<Point> points() {
    return points;
  }

  double seconds() {
    return (last.time() - first.time()) / 1e9;
  }

  double waitShare() {
    return (last.waited() - first.waited()) / 1e9 / seconds();
  }

  boolean waitedMostlyForEvents() {
    return 2 * last.waitedForEvents() > last.waited();
  }

  /** {@code peakBytes} may know of more memory than the points saw. */
  Summary summary(long peakBytes, String bottleneck) {
    if (last.steps() == 0) {
      throw new GraphFluxException("No batch came. Give the run more seconds.");
    }
    return new Summary(
        last.steps(),
        last.steps() / seconds(),
        waitShare(),
        Math.max(peakBytes, held.getMax()),
        Math.round(held.getAverage()),
        millis(latencies, 50),
        millis(latencies, 90),
        millis(latencies, 99),
        probe.total("skipped.batches"),
        probe.total("skipped.seeds"),
        bottleneck);
  }

  private static double millis(Histogram micros, double percentile) {
    return micros.getTotalCount() == 0 ? Double.NaN : micros.getValueAtPercentile(percentile) / 1e3;
  }
}
