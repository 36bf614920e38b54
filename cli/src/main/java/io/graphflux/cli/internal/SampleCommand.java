package io.graphflux.cli.internal;

import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.gpu.internal.FeatureCache;
import io.graphflux.gpu.internal.Gpu;
import io.graphflux.gpu.internal.GpuBatch;
import io.graphflux.graph.GraphInfo;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.internal.PullFlux;
import java.util.Optional;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import reactor.core.publisher.Flux;

@Command(name = "sample", description = "Print batches to standard output.")
final class SampleCommand implements Runnable {
  private final Console console;

  @Mixin SourceOptions from = new SourceOptions();
  @Mixin PlanOptions planOptions = new PlanOptions();
  @Mixin HandOffOptions handOff = new HandOffOptions();

  @Option(
      names = "--format",
      paramLabel = "jsonl|digest|arrow",
      description =
          "Print each batch as a JSON line, a line with its hash, or part of an Arrow "
              + "stream (default: jsonl).")
  BatchPrinter.Format format = BatchPrinter.Format.JSONL;

  @Option(
      names = "--epochs",
      paramLabel = "N",
      description = "Stop before epoch N, counting from 0 (default: 1).")
  long epochs = 1;

  @Option(names = "--limit", paramLabel = "N", description = "Stop after N batches.")
  long limit = Long.MAX_VALUE;

  SampleCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    if (epochs < 1 || limit < 0) {
      throw new IllegalArgumentException(
          limit < 0
              ? "--limit cannot be negative."
              : "--epochs must be at least 1, not " + epochs + ".");
    }
    Plan given = planOptions.plan(console, from.tuned(Plan.nodes()));
    Flow flow = handOff.onGpu.applyTo(from.flow());
    Optional<Gpu> gpu = handOff.gpu();
    Function<Loader, Position> start = from.start();
    from.use(
        source -> {
          GraphInfo graph = source.info();
          Plan plan = PlanOptions.forGraph(given, graph);
          try (Loader loader =
              Loader.of(source, BatchPrinter.forFormat(format, plan, graph), flow)) {
            loader.notices().forEach(console::notice);
            stream(loader, start.apply(loader), gpu);
          }
        });
  }

  private void stream(Loader loader, Position start, Optional<Gpu> gpu) {
    if (loader.batchCount() == 0) {
      console.notice("The plan has no batches: it has no seeds, or too few for --drop-last.");
    }
    if (start.epoch() >= epochs) {
      throw new IllegalArgumentException(
          "--epochs counts from epoch 0, so with --from "
              + start
              + " it must be at least "
              + (start.epoch() + 1)
              + ".");
    }
    BatchPrinter printer = BatchPrinter.ofSampled(console, format);
    printer.begin(loader.schema().message());
    Flux<Batch> batches =
        gpu.isPresent() && loader.batchCount() > 0
            ? through(gpu.get(), loader, start)
            : loader.resume(start, epochs);
    printer.printAll(batches.take(limit));
  }

  /** Waits for the GPU's feature cache, so that even a short run uses it. */
  private Flux<Batch> through(Gpu gpu, Loader loader, Position start) {
    FeatureCache cache = FeatureCache.of(gpu, loader.origin());
    cache.awaitTables();
    return PullFlux.of(() -> cache.open(loader, start, epochs), GpuBatch::readBack);
  }
}
