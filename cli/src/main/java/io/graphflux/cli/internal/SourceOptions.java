package io.graphflux.cli.internal;

import io.graphflux.graph.Graph;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import io.graphflux.transport.Workers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** FROM, a store or workers, and how batches flow from it. */
final class SourceOptions {
  @Parameters(
      arity = "0..1",
      paramLabel = "STORE",
      description = "The store to sample, unless --workers is given.")
  @Nullable Path store;

  @Option(
      names = "--workers",
      split = ",",
      paramLabel = "HOST:PORT",
      description = "Workers to stream from.")
  @Nullable List<String> workers;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "How long a worker may be silent (10).")
  @Nullable Double timeout;

  @Option(
      names = "--window",
      paramLabel = "N",
      description = "Batches made ahead (two for each sampling thread).")
  @Nullable Integer window;

  @Mixin FlowOptions flowOptions = new FlowOptions();

  Flow flow() {
    return window == null ? flowOptions.flow() : flowOptions.flow().window(window);
  }

  /** Opens the source for the length of some work. */
  void use(Consumer<SampleSource> work) {
    if (workers != null && store == null) {
      work.accept(
          timeout == null
              ? Workers.at(workers)
              : Workers.at(workers)
                  .timeout(
                      Duration.ofMillis((long) (Math.min(timeout, Integer.MAX_VALUE) * 1000))));
    } else if (store != null && workers == null) {
      try (Graph graph = Store.open(store, flowOptions.preload)) {
        work.accept(SampleSource.of(graph));
      }
    } else {
      throw new IllegalArgumentException("Give either a STORE or --workers HOST:PORT.");
    }
  }
}
