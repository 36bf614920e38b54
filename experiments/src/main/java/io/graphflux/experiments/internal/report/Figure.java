package io.graphflux.experiments.internal.report;

import io.graphflux.experiments.internal.results.Summary;
import java.util.function.ToDoubleFunction;

/** A metric by which the report compares policies. */
record Figure(String title, Unit unit, ToDoubleFunction<Summary> value) {
  static final Figure THROUGHPUT = new Figure("Batches/s", Unit.RATE, Summary::batchesPerSecond);
  static final Figure WAIT = new Figure("Trainer wait", Unit.SHARE, Summary::waitShare);
  static final Figure MEMORY =
      new Figure("Peak memory", Unit.MEBIBYTES, summary -> summary.peakBytes() / Unit.MEBIBYTE);
  static final Figure LATENCY = new Figure("p99 latency", Unit.MILLIS, Summary::p99Millis);
  static final Figure SKIPPED = new Figure("Skipped seeds", Unit.COUNT, Summary::skippedSeeds);
}
