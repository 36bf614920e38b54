package io.graphflux.stream.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.memory.internal.Block;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.Arrays;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/**
 * The controller in a pipeline that runs on virtual time, beside a sweep of fixed windows. Times
 * are in milliseconds.
 */
class WindowControlTest {
  private static final int BATCHES = 2000;
  private static final int PLENTY = 1000;

  private record Pipeline(
      int threads,
      IntToDoubleFunction service,
      IntToDoubleFunction delay,
      IntToDoubleFunction step,
      int affordable) {
    Run tuned() {
      return new Run(this, new WindowControl(OptionalInt.empty()));
    }

    Run fixed(int window) {
      return new Run(this, new WindowControl(OptionalInt.of(window)));
    }

    double bestFixedMillis() {
      return IntStream.of(1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128)
          .filter(window -> window <= affordable)
          .mapToDouble(window -> fixed(window).millis)
          .min()
          .orElseThrow();
    }
  }

  /** Advances in ticks, and lets each thread and the trainer act in each. */
  private static final class Run {
    private static final double TICK = 0.25;

    final int[] sizes = new int[BATCHES];
    final double millis;

    Run(Pipeline pipeline, WindowControl control) {
      double[] arrival = new double[BATCHES];
      Arrays.fill(arrival, Double.MAX_VALUE);
      double[] busyUntil = new double[pipeline.threads];
      int asked = 0;
      int started = 0;
      int taken = 0;
      double now = 0;
      double stepEnd = 0;
      for (; taken < BATCHES; now += TICK) {
        while (taken < BATCHES && now >= stepEnd && now >= arrival[taken]) {
          RequestTimes trip =
              new RequestTimes(
                  nanos(pipeline.service.applyAsDouble(taken)),
                  nanos(pipeline.delay.applyAsDouble(taken)));
          if (taken > 0) {
            control.delivered(
                nanos(pipeline.step.applyAsDouble(taken - 1)),
                nanos(now - stepEnd),
                trip,
                pipeline.threads,
                pipeline.affordable);
          }
          sizes[taken] = control.size();
          stepEnd = now + pipeline.step.applyAsDouble(taken++);
        }
        int inFlight = 0;
        for (int batch = taken; batch < asked; batch++) {
          inFlight += arrival[batch] > now ? 1 : 0;
        }
        while (asked < Math.min(BATCHES, taken + control.size())
            && inFlight++ < control.mostInFlight(pipeline.threads)) {
          asked++;
        }
        for (int thread = 0; thread < busyUntil.length && started < asked; thread++) {
          if (busyUntil[thread] <= now) {
            busyUntil[thread] = now + pipeline.service.applyAsDouble(started);
            arrival[started] = busyUntil[thread] + pipeline.delay.applyAsDouble(started);
            started++;
          }
        }
      }
      millis = now;
    }

    private static long nanos(double millis) {
      return (long) (millis * 1e6);
    }
  }

  private static IntToDoubleFunction always(double millis) {
    return batch -> millis;
  }

  /** Up to a fifth off, and the same for a batch in every run. */
  private static IntToDoubleFunction about(double millis, long seed) {
    return batch ->
        millis * (0.8 + 0.4 * new SplittableRandom(seed * BATCHES + batch).nextDouble());
  }

  @Test
  void aSlowTrainerGetsAWindowOfOneEvenFromManyThreads() {
    Run run = new Pipeline(16, about(5, 1), always(1), about(20, 2), PLENTY).tuned();

    assertThat(Arrays.stream(run.sizes).max()).hasValue(2);
    assertThat(Arrays.copyOfRange(run.sizes, 20, BATCHES)).containsOnly(1);
  }

  @Test
  void theWindowCoversTheLatencyAndNoMore() {
    Run run = new Pipeline(16, always(10), always(35), always(10), PLENTY).tuned();

    assertThat(run.sizes[BATCHES - 1]).isEqualTo(5);
  }

  @Test
  void aLongLinkIsFilled() {
    Run run = new Pipeline(2, always(4), always(100), always(0), PLENTY).tuned();

    assertThat(run.millis).isLessThan(BATCHES * 4 / 2 + 10 * 100);
  }

  @Test
  void aTrainerThatStallsGetsItsNextBurstMadeMeanwhile() {
    Pipeline pipeline =
        new Pipeline(2, about(10, 1), always(0), batch -> batch % 40 == 39 ? 200 : 1, PLENTY);

    assertThat(pipeline.tuned().millis)
        .isLessThan(0.7 * pipeline.fixed(4).millis)
        .isLessThan(pipeline.bestFixedMillis() / 0.95);
  }

  @Test
  void aStragglerIsHiddenBehindTheWindow() {
    Pipeline pipeline =
        new Pipeline(4, about(5, 1), batch -> batch % 25 == 0 ? 120 : 0, always(5), PLENTY);

    assertThat(pipeline.tuned().millis)
        .isLessThan(0.7 * pipeline.fixed(8).millis)
        .isLessThan(pipeline.bestFixedMillis() / 0.95);
  }

  @Test
  void theWindowFollowsATrainerThatChangesItsPace() {
    Pipeline pipeline =
        new Pipeline(
            8, about(10, 1), always(0), batch -> batch < 600 || batch >= 1200 ? 30 : 0, PLENTY);
    Run run = pipeline.tuned();

    assertThat(run.sizes[599]).isEqualTo(1);
    assertThat(run.sizes[700]).isGreaterThanOrEqualTo(pipeline.threads);
    assertThat(run.millis).isLessThan(pipeline.bestFixedMillis() / 0.95);
    assertThat(run.sizes[BATCHES - 1]).isEqualTo(1);
  }

  @Test
  void delaysThatTheRequestsCauseDoNotCallForMoreRequests() {
    WindowControl control = new WindowControl(OptionalInt.empty());
    for (int batch = 0; batch < BATCHES; batch++) {
      // Behind a link of 20 ms, something that reports no time serves one request in 10 ms.
      long inFlight = Math.min(control.size(), control.mostInFlight(4));
      long delay = batch % 100 == 1 ? 20 : Math.max(20, 10 * inFlight);
      control.delivered(
          0, Run.nanos(10), new RequestTimes(Run.nanos(0.1), Run.nanos(delay)), 4, PLENTY);
    }
    assertThat(control.size()).isLessThanOrEqualTo(16);
  }

  @Test
  void theBudgetCapsTheWindow() {
    Run run = new Pipeline(16, about(10, 1), always(20), always(0), 3).tuned();

    assertThat(Arrays.stream(run.sizes).max()).hasValue(3);
  }

  @Test
  void aWindowThatNarrowsGivesItsBlocksBack() {
    try (Budget budget =
        new Budget(
            1 << 20,
            OptionalInt.empty(),
            Duration.ofSeconds(1),
            new Meters(new SimpleMeterRegistry(), "test", Tags.empty()))) {
      ObjIntConsumer<RequestTimes> deliver =
          (trip, count) ->
              IntStream.range(0, count)
                  .forEach(
                      batch -> {
                        budget.control().delivered(Run.nanos(10), 0, trip, 16, PLENTY);
                        budget.trim();
                      });
      deliver.accept(new RequestTimes(Run.nanos(10), Run.nanos(65)), 600);
      assertThat(budget.window()).isEqualTo(8);
      Stream.generate(() -> budget.pool().tryReserve(1600)).limit(9).toList().forEach(Block::close);
      long wide = budget.pool().held();

      deliver.accept(new RequestTimes(Run.nanos(1), 0), 600);

      assertThat(budget.pool().held()).isEqualTo(wide * 2 / 9);
    }
  }

  @Test
  void aFixedWindowStays() {
    assertThat(new Pipeline(2, about(10, 1), always(0), always(50), 3).fixed(7).sizes)
        .containsOnly(7);
  }

  @Property(tries = 25)
  void anySteadyPipelineRunsNearlyAsFastAsUnderTheBestFixedWindow(
      @ForAll @IntRange(min = 1, max = 8) int threads,
      @ForAll @IntRange(min = 5, max = 30) int service,
      @ForAll @IntRange(min = 0, max = 30) int delay,
      @ForAll @IntRange(min = 0, max = 20) int step) {
    Pipeline pipeline =
        new Pipeline(threads, about(service, 1), about(delay, 2), about(step, 3), PLENTY);

    assertThat(pipeline.tuned().millis).isLessThan(pipeline.bestFixedMillis() / 0.95);
  }
}
