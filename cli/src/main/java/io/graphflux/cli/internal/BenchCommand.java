package io.graphflux.cli.internal;

import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.internal.Timings;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "bench",
    description = "Measure throughput after a warm-up, with a trainer that does nothing.")
final class BenchCommand implements Runnable {
  private static final int WARM_UP_BATCHES = 12;

  private final Console console;

  @Mixin SourceOptions from = new SourceOptions();
  @Mixin PlanOptions planOptions = new PlanOptions();

  @Option(names = "--seconds", paramLabel = "N", description = "How long to measure (5).")
  double seconds = 5;

  @Option(
      names = "--warm-up",
      paramLabel = "SECONDS",
      description = "Time for the compiler and the preload; at least 12 batches (3).")
  double warmUp = 3;

  @Option(names = "--json", description = "Print one JSON object.")
  boolean json;

  BenchCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    if (!(seconds > 0 && warmUp >= 0 && Double.isFinite(seconds + warmUp))) {
      throw new IllegalArgumentException("--seconds must be above 0, and --warm-up at least 0.");
    }
    Plan plan = planOptions.plan(console, from.tuned(Plan.nodes()));
    Flow flow = from.flow();
    Function<Loader, Position> start = from.start();
    Meter meter = new Meter();
    from.use(
        source -> {
          try (Loader loader = Loader.of(source, PlanOptions.forGraph(plan, source.info()), flow)) {
            loader.notices().forEach(console::notice);
            if (loader.batchCount() == 0) {
              throw new IllegalArgumentException(
                  "The plan has no batches. Choose other --seeds, or leave out --drop-last.");
            }
            Double measured =
                loader
                    .resume(start.apply(loader), Long.MAX_VALUE)
                    .map(batch -> meter.count(batch, loader.times()))
                    .takeUntil(elapsed -> elapsed >= seconds)
                    .blockLast();
            if (measured == null) {
              throw new IllegalArgumentException(
                  "This --rank has no batches. Lower --world-size, or leave out --no-filler.");
            }
            meter
                .report()
                .bytes("peak_batch_bytes", "peak batch memory", (double) loader.peakBytes())
                .text("bottleneck", "bottleneck", loader.times().bottleneck())
                .print(console, json);
          }
        });
  }

  /** Its clock starts before the source is opened. */
  private final class Meter {
    private final long start = System.nanoTime();
    private long warmUpBatches;
    private double firstAt;
    private double warmAt = Double.NaN;
    private double elapsed;
    private long batches;
    private long nodes;
    private long edges;
    private long bytes;

    /** Counts and closes a batch, and gives the time measured so far. */
    double count(Batch batch, Timings times) {
      try (batch) {
        double now = (System.nanoTime() - start) / 1e9;
        if (Double.isNaN(warmAt)) {
          times.reset();
          firstAt = warmUpBatches++ == 0 ? now : firstAt;
          warmAt = warmUpBatches >= WARM_UP_BATCHES && now - firstAt >= warmUp ? now : warmAt;
        } else {
          batches++;
          nodes += batch.nodeTypes().stream().mapToLong(type -> batch.nodes(type).length()).sum();
          edges +=
              batch.relations().stream()
                  .mapToLong(relation -> batch.edges(relation).length())
                  .sum();
          bytes += batch.byteSize();
          elapsed = now - warmAt;
        }
        return elapsed;
      }
    }

    Report report() {
      return new Report()
          .rate("batches_per_s", "batches/s", batches / elapsed)
          .count("edges_per_s", "edges/s", Math.round(edges / elapsed))
          .bytes("bytes_per_s", "bytes/s", bytes / elapsed)
          .count("nodes_per_batch", "nodes a batch", Math.round((double) nodes / batches))
          .count("edges_per_batch", "edges a batch", Math.round((double) edges / batches))
          .seconds("first_batch_s", "first batch after", firstAt);
    }
  }
}
