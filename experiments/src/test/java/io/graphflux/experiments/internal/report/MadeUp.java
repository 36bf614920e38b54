package io.graphflux.experiments.internal.report;

import io.graphflux.experiments.internal.results.Point;
import io.graphflux.experiments.internal.results.Results;
import io.graphflux.experiments.internal.results.Run;
import io.graphflux.experiments.internal.results.Summary;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Invented results for the reports to show. */
final class MadeUp {
  static final String AWKWARD = "=</script><!--<script><b>\"a\", 'b'\n{{data}} $1 \\ &amp; é";

  private MadeUp() {}

  static Run run(String policy, Map<String, String> swept, int repeat, double rate, int window) {
    Random random = new Random(31L * policy.hashCode() + repeat);
    List<Point> series = new ArrayList<>();
    for (int i = 1; i <= 20; i++) {
      double now = rate * (0.95 + 0.1 * random.nextDouble());
      double millis = i == 7 ? Double.NaN : 20 + window + 3 * random.nextDouble();
      series.add(
          new Point(
              i / 4.0 + random.nextDouble() / 200,
              now,
              Math.max(0, 1 - now / 100),
              (long) window << 20,
              40L << 20,
              random.nextInt(window + 1),
              window,
              millis,
              1.5 * millis,
              2 * millis));
    }
    long bytes = (long) window << 20;
    Summary summary =
        new Summary(
            500,
            rate,
            Math.max(0, 1 - rate / 100),
            bytes,
            bytes / 2,
            20,
            30,
            40 + window,
            0,
            0,
            rate > 90 ? "trainer" : "window");
    return new Run(policy, swept, repeat, series, summary, null);
  }

  static Run failed(String policy, Map<String, String> swept, int repeat, String why) {
    return new Run(policy, swept, repeat, List.of(), null, why);
  }

  /** Eight policies, three repeats and three settings, of which the last only fails. */
  static Results sweep(String name) {
    List<Run> runs = new ArrayList<>();
    for (int delay : new int[] {10, 40}) {
      Map<String, String> swept = Map.of(name, delay + "ms");
      for (int repeat = 1; repeat <= 3; repeat++) {
        for (int window = 1; window <= 32; window *= 2) {
          double rate = Math.min(94, 600.0 * window / (delay + 20)) + 2 * repeat;
          runs.add(run("window " + window, swept, repeat, rate, window));
        }
        runs.add(run("self-tuning", swept, repeat, 96 + repeat, 3 + delay / 10));
        runs.add(
            repeat == 2
                ? failed("self-tuning, unordered", swept, repeat, name)
                : run("self-tuning, unordered", swept, repeat, 97 + repeat, 3));
      }
    }
    runs.add(failed(name, Map.of(name, name), 1, name));
    return new Results(name, runs);
  }
}
