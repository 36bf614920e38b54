package io.graphflux.cli.internal;

import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.gpu.internal.DeviceSample;
import io.graphflux.gpu.internal.FeatureCache;
import io.graphflux.gpu.internal.Gpu;
import io.graphflux.gpu.internal.GpuBatch;
import io.graphflux.memory.internal.NativeGather;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleOn;
import io.graphflux.stream.internal.PullFlux;
import io.graphflux.stream.internal.window.Timings;
import java.util.Optional;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import reactor.core.publisher.Flux;

@Command(name = "bench", description = "Measure the loader's throughput, with no model.")
final class BenchCommand implements Runnable {
  private static final int WARM_UP_BATCHES = 12;

  private final Console console;

  @Mixin SourceOptions from = new SourceOptions();
  @Mixin PlanOptions planOptions = new PlanOptions();
  @Mixin HandOffOptions handOff = new HandOffOptions();

  @Option(names = "--seconds", paramLabel = "N", description = "How long to measure (default: 5).")
  double seconds = 5;

  @Option(
      names = "--warm-up",
      paramLabel = "SECONDS",
      description = "Time before measuring starts, which covers at least 12 batches (default: 3).")
  double warmUp = 3;

  @Option(names = "--one-epoch", description = "Measure exactly the first epoch, with no warm-up.")
  boolean oneEpoch;

  @Mixin JsonOption output = new JsonOption();

  BenchCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    if (!(seconds > 0 && warmUp >= 0 && Double.isFinite(seconds + warmUp))) {
      throw new IllegalArgumentException("--seconds must be above 0, and --warm-up at least 0.");
    }
    Plan plan = planOptions.plan(console, from.tuned(Plan.nodes()));
    Flow flow = handOff.onGpu.applyTo(from.flow());
    Optional<Gpu> gpu = handOff.gpu();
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
                times(loader, start.apply(loader), gpu, meter)
                    .takeUntil(elapsed -> !oneEpoch && elapsed >= seconds)
                    .blockLast();
            if (measured == null) {
              throw new IllegalArgumentException(
                  "This --rank has no batches. Lower --world-size, or leave out --no-filler.");
            }
            Report report =
                meter
                    .report()
                    .bytes("peak_batch_bytes", "peak batch memory", (double) loader.peakBytes())
                    .text(
                        "gather",
                        "gathered by",
                        from.store == null ? "the workers" : NativeGather.describe())
                    .text("bottleneck", "bottleneck", loader.times().bottleneck());
            (gpu.isPresent() ? meter.withDevice(report) : report).print(console, output.json);
          }
        });
  }

  /** The time that has been measured, after each batch. */
  private Flux<Double> times(Loader loader, Position start, Optional<Gpu> gpu, Meter meter) {
    long endEpoch = oneEpoch ? start.epoch() + 1 : Long.MAX_VALUE;
    if (gpu.isEmpty()) {
      return loader.resume(start, endEpoch).map(batch -> meter.count(batch, loader.times(), true));
    }
    FeatureCache cache = FeatureCache.of(gpu.get(), loader.origin());
    return PullFlux.of(
        () -> cache.open(loader, start, endEpoch),
        arrived -> meter.count(arrived, loader.times(), cache.isSettledFor(arrived.batch())));
  }

  /** Its clock starts before the source is opened. */
  private final class Meter {
    private final long start = System.nanoTime();
    private long warmUpBatches;
    private double firstAt = Double.NaN;
    private double warmFrom;
    private double warmAt = oneEpoch ? 0 : Double.NaN;
    private double elapsed;
    private long batches;
    private long nodes;
    private long edges;
    private long bytes;
    private long deviceBytes;
    private long featureBytes;
    private long hitBytes;
    private SampleOn sampledOn = SampleOn.CPU;

    double count(GpuBatch arrived, Timings times, boolean isSettled) {
      try (Batch batch = arrived.batch()) {
        DeviceSample sample = arrived.onDevice();
        sample.handOver();
        if (!Double.isNaN(warmAt)) {
          deviceBytes += sample.bytesCopied();
          featureBytes += sample.featureBytes();
          hitBytes += sample.hitBytes();
        }
        return count(batch, times, isSettled);
      }
    }

    /**
     * Counts and closes a batch, and returns the seconds measured so far. The warm-up starts once
     * the GPU's feature cache has settled.
     */
    double count(Batch batch, Timings times, boolean isSettled) {
      try (batch) {
        double now = (System.nanoTime() - start) / 1e9;
        firstAt = Double.isNaN(firstAt) ? now : firstAt;
        if (Double.isNaN(warmAt)) {
          times.reset();
          warmFrom = warmUpBatches == 0 ? now : warmFrom;
          warmUpBatches += isSettled ? 1 : 0;
          warmAt = warmUpBatches >= WARM_UP_BATCHES && now - warmFrom >= warmUp ? now : warmAt;
        } else {
          batches++;
          nodes += batch.nodeTypes().stream().mapToLong(type -> batch.nodes(type).length()).sum();
          edges +=
              batch.relations().stream()
                  .mapToLong(relation -> batch.edges(relation).length())
                  .sum();
          bytes += batch.byteSize();
          sampledOn = SampleOn.of(batch);
          elapsed = now - warmAt;
        }
        return elapsed;
      }
    }

    Report withDevice(Report report) {
      return report
          .bytes("device_bytes_per_batch", "to the device a batch", (double) deviceBytes / batches)
          .share(
              "cache_hit_share",
              "share from the device",
              (double) hitBytes / Math.max(1, featureBytes));
    }

    Report report() {
      return new Report()
          .rate("batches_per_s", "batches/s", batches / elapsed)
          .count("edges_per_s", "edges/s", Math.round(edges / elapsed))
          .bytes("bytes_per_s", "bytes/s", bytes / elapsed)
          .count("nodes_per_batch", "nodes a batch", Math.round((double) nodes / batches))
          .count("edges_per_batch", "edges a batch", Math.round((double) edges / batches))
          .seconds("first_batch_s", "first batch after", firstAt)
          .text("sampled_on", "sampled on", sampledOn.toString());
    }
  }
}
