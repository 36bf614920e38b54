package io.graphflux.tune.internal;

import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import io.graphflux.stream.internal.Pull;
import io.graphflux.tune.Settings;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import reactor.core.Disposable;
import reactor.core.scheduler.Schedulers;

/** Measures a real loader's throughput, with a trainer whose step only sleeps. */
public final class LoaderTrials implements Search.Runner {
  private static final int FEWEST_BATCHES = 3;

  private final SampleSource source;
  private final Plan plan;
  private final Flow flow;
  private final Function<Loader, Position> start;
  private final long stepNanos;

  /** The flow must leave the window to tune itself, since a trial can only fix it. */
  public LoaderTrials(
      SampleSource source, Plan plan, Flow flow, Function<Loader, Position> start, Duration step) {
    this.source = source;
    this.plan = plan;
    this.flow = flow;
    this.start = start;
    stepNanos = step.toNanos();
  }

  @Override
  public Trial run(Map<String, Object> point, long nanos, long mostNanos) {
    long began = System.nanoTime();
    AtomicBoolean late = new AtomicBoolean();
    Meter meter = new Meter(began + nanos / 4, began + nanos);
    try {
      Settings settings = Trial.settingsAt(point);
      try (Loader loader = Loader.of(source, settings.applyTo(plan), settings.applyTo(flow))) {
        if (loader.batchCount() == 0) {
          return Trial.failed(
              point, "The plan has no batches. Choose other --seeds, or leave out --drop-last.");
        }
        try (Pull<Batch> batches = loader.open(start.apply(loader), Long.MAX_VALUE)) {
          Disposable alarm =
              Schedulers.boundedElastic()
                  .schedule(
                      () -> {
                        late.set(true);
                        batches.close();
                      },
                      began + mostNanos - System.nanoTime(),
                      TimeUnit.NANOSECONDS);
          try {
            while (!late.get() && !meter.isDone() && batches.hasNext()) {
              step(batches, meter, began + mostNanos);
            }
          } catch (RuntimeException e) {
            if (!late.get()) {
              throw e;
            }
          } finally {
            alarm.dispose();
          }
        }
        if (meter.batches < FEWEST_BATCHES) {
          return Trial.failed(
              point,
              late.get()
                  ? "Too few batches came within the time limit. Raise --seconds."
                  : "This --rank has no batches. Lower --world-size, or leave out --no-filler.");
        }
        return meter.trial(point, loader.peakBytes());
      }
    } catch (RuntimeException e) {
      return Trial.failed(point, Messages.reason(e));
    }
  }

  private void step(Pull<Batch> batches, Meter meter, long deadline) {
    long asked = System.nanoTime();
    try (Batch batch = batches.take()) {
      long arrived = System.nanoTime();
      long pause = Math.min(stepNanos, deadline - arrived);
      for (long left = pause; left > 0; left = arrived + pause - System.nanoTime()) {
        LockSupport.parkNanos(left);
      }
      if (pause == stepNanos) {
        meter.count(batch.seeds().length(), arrived - asked, System.nanoTime());
      }
    }
  }

  /** Counts from the first step that ends once the window has had time to settle. */
  private static final class Meter {
    private final long settled;
    private final long end;
    private long batches = -1;
    private long seeds;
    private long waited;
    private long first;
    private long last;

    Meter(long settled, long end) {
      this.settled = settled;
      this.end = end;
    }

    void count(long seedCount, long waitNanos, long now) {
      if (batches >= 0) {
        batches++;
        seeds += seedCount;
        waited += waitNanos;
        last = now;
      } else if (now - settled >= 0) {
        batches = 0;
        first = now;
      }
    }

    boolean isDone() {
      return batches >= FEWEST_BATCHES && last - end >= 0;
    }

    Trial trial(Map<String, Object> point, long peakBytes) {
      double nanos = (double) (last - first);
      return new Trial(
          point, 1e9 * batches / nanos, 1e9 * seeds / nanos, waited / nanos, peakBytes, null);
    }
  }
}
