package io.graphflux.sample.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs each benchmark for a moment, or with {@code -Dgraphflux.jmh=true} measures it. */
class InnerLoopsTest {
  @Test
  void everyBenchmarkRuns() throws RunnerException {
    ChainedOptionsBuilder options =
        new OptionsBuilder().include(InnerLoops.class.getName()).shouldFailOnError(true);
    if (!Boolean.getBoolean("graphflux.jmh")) {
      System.setProperty("jmh.ignoreLock", "true");
      options
          .param("nodes", "1000")
          .forks(0)
          .warmupIterations(0)
          .measurementIterations(1)
          .measurementTime(TimeValue.milliseconds(1))
          .verbosity(VerboseMode.SILENT);
    }

    assertThat(new Runner(options.build()).run())
        .hasSize(
            (int)
                Arrays.stream(InnerLoops.class.getMethods())
                    .filter(method -> method.isAnnotationPresent(Benchmark.class))
                    .count());
  }
}
