package io.graphflux.examples.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.transport.Workers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import reactor.core.Disposable;
import reactor.core.Disposables;

/**
 * Measures streams from worker processes under strain: a slow trainer, a killed worker, many
 * clients, and a late resume. It prints Markdown, and needs Linux for resident memory.
 *
 * <p>From the checkout's root: {@code examples/run benchmarks/Streams STORE [SCALE]}. A scale below
 * 1 shortens every part.
 */
public final class Streams {
  private static final Plan SMALL = Plan.nodes("all").fanout(3, 3).batchSize(2);
  private static final Plan USUAL = Plan.nodes("all").fanout(15, 10).batchSize(256);
  private static final long BUDGET = 1 << 20;
  private static final int CLIENTS = 32;

  /** Keeps 10,000 steps within 10 minutes. */
  private static final long LONGEST_STEP = Duration.ofMillis(60).toNanos();

  private final String store;
  private final double scale;

  /** A worker in a process of its own, which ends with this one. */
  private record Served(Process process, String address) implements AutoCloseable {
    @Override
    public void close() {
      process.destroyForcibly().onExit().join();
    }
  }

  private Streams(String store, double scale) {
    this.store = store;
    this.scale = scale;
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Streams streams = new Streams(args[0], args.length > 1 ? Double.parseDouble(args[1]) : 1);
    System.out.println("| Case | Measure | Result |\n| --- | --- | --- |");
    try (Served worker = streams.serve(2)) {
      streams.slowTrainer(worker);
      streams.resume(worker);
      streams.kills(worker);
    }
    try (Served worker = streams.serve(1)) {
      streams.shares(worker);
    }
  }

  private Served serve(int threads) throws IOException {
    Process process =
        new ProcessBuilder(
                "./graphflux",
                "serve",
                store,
                "--port",
                "0",
                "--exit-with-stdin",
                "--threads",
                Integer.toString(threads))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    String line = process.inputReader(UTF_8).readLine();
    if (line == null) {
      throw new IOException("The worker ended before it was ready.");
    }
    return new Served(process, line.substring(line.lastIndexOf(' ') + 1));
  }

  private int scaled(int count) {
    return Math.max(2, (int) (count * scale));
  }

  /** The window is far wider than the budget, so that only the budget holds the worker back. */
  private void slowTrainer(Served worker) {
    int batches = scaled(10_000);
    try (Loader loader =
        Loader.of(
            Workers.at(worker.address()), SMALL, Flow.defaults().memory(BUDGET).window(256))) {
      run(loader, 2L * batches, count -> {});
      long start = System.nanoTime();
      run(loader, batches, count -> {});
      double period = (double) (System.nanoTime() - start) / batches;
      long step = Math.min((long) (100 * period), LONGEST_STEP);
      List<String> trainer = new ArrayList<>();
      List<String> served = new ArrayList<>();
      List<Long> marks = List.of(batches / 10L, batches / 2L, (long) batches);
      run(
          loader,
          batches,
          count -> {
            LockSupport.parkNanos(step);
            if (marks.contains(count)) {
              trainer.add(resident(ProcessHandle.current().pid()));
              served.add(resident(worker.process().pid()));
            }
          });
      String name =
          text(
              "A step of %.1f ms, %.0f times the stream's time for a batch",
              step / 1e6, step / period);
      row(
          name,
          "Peak batch memory",
          text("%,d bytes of a budget of %,d", loader.peakBytes(), BUDGET));
      String after = text("after %,d, %,d and %,d batches", marks.toArray());
      row("", "Trainer's resident MiB " + after, String.join(", ", trainer));
      row("", "Worker's resident MiB " + after, String.join(", ", served));
    }
  }

  /** Takes so many batches, and tells after each how many have come. */
  private static void run(Loader loader, long batches, LongConsumer step) {
    loader
        .epochs(0, Long.MAX_VALUE)
        .take(batches)
        .index()
        .doOnNext(
            numbered -> {
              step.accept(numbered.getT1() + 1);
              numbered.getT2().close();
            })
        .blockLast();
  }

  private static String resident(long pid) {
    try (Stream<String> lines = Files.lines(Path.of("/proc/" + pid + "/status"))) {
      String line = lines.filter(each -> each.startsWith("VmRSS:")).findFirst().orElseThrow();
      return text("%.0f", Long.parseLong(line.replaceAll("\\D", "")) / 1024.0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Each start is of a new loader, on a plan that the worker has not seen. */
  private void resume(Served worker) {
    int rounds = scaled(50);
    long[] starts = {0, 100_000};
    double[][] millis = new double[2][rounds];
    for (int i = 0; i < 2 * rounds; i++) {
      long start = System.nanoTime();
      try (Loader loader = Loader.of(Workers.at(worker.address()), SMALL.batchSize(1).shuffle(i))) {
        long batch = starts[i % 2];
        Position position =
            loader.position(batch / loader.batchCount(), batch % loader.batchCount());
        loader.resume(position, Long.MAX_VALUE).take(1).doOnNext(Batch::close).blockLast();
        millis[i % 2][i / 2] = (System.nanoTime() - start) / 1e6;
      }
    }
    for (int i = 0; i < 2; i++) {
      Arrays.sort(millis[i]);
      row(
          text("Resuming at batch %,d", starts[i]),
          text("From a new loader to its first batch, median of %d", rounds),
          text("%.1f ms", millis[i][rounds / 2]));
    }
  }

  /**
   * The survivor of each round is the victim of the next, so the one killed is warm, and has most
   * of the requests.
   */
  private void kills(Served first) throws IOException, InterruptedException {
    int kills = scaled(5);
    List<String> gaps = new ArrayList<>();
    Served victim = first;
    for (int kill = 0; kill < kills; kill++) {
      Served survivor = serve(2);
      warm(victim);
      warm(survivor);
      try (Loader loader = Loader.of(Workers.at(victim.address(), survivor.address()), USUAL)) {
        AtomicLong last = new AtomicLong(System.nanoTime());
        AtomicLong longest = new AtomicLong();
        Disposable stream =
            loader
                .epochs(0, Long.MAX_VALUE)
                .subscribe(
                    batch -> {
                      batch.close();
                      long now = System.nanoTime();
                      longest.accumulateAndGet(now - last.getAndSet(now), Math::max);
                    });
        Thread.sleep(1500);
        longest.set(0);
        victim.close();
        Thread.sleep(1500);
        gaps.add(text("%.0f", Math.max(longest.get(), System.nanoTime() - last.get()) / 1e6));
        stream.dispose();
      }
      victim = survivor;
    }
    victim.close();
    row(
        "SIGKILL of one of two workers",
        text("Longest gap between batches, for each of %d kills", kills),
        String.join(", ", gaps) + " ms");
  }

  private static void warm(Served worker) {
    try (Loader loader = Loader.of(Workers.at(worker.address()), USUAL)) {
      run(loader, 50, count -> {});
    }
  }

  /**
   * The batches have no features, so that the worker's one thread is what the clients compete for.
   */
  private void shares(Served worker) throws InterruptedException {
    Plan plan = USUAL.fanout(15, 10, 5).batchSize(128).columns("e_id");
    List<Loader> loaders = new ArrayList<>();
    List<AtomicLong> counts = Stream.generate(AtomicLong::new).limit(CLIENTS).toList();
    Disposable.Composite streams = Disposables.composite();
    for (int i = 0; i < CLIENTS; i++) {
      Loader loader =
          Loader.of(
              Workers.at(worker.address()), plan.shuffle(i), Flow.defaults().window(1 << (i % 6)));
      AtomicLong count = counts.get(i);
      loaders.add(loader);
      streams.add(
          loader
              .epochs(0, Long.MAX_VALUE)
              .subscribe(
                  batch -> {
                    batch.close();
                    count.incrementAndGet();
                  }));
    }
    Thread.sleep(3000);
    counts.forEach(count -> count.set(0));
    Thread.sleep(scaled(10_000));
    LongSummaryStatistics shares = counts.stream().mapToLong(AtomicLong::get).summaryStatistics();
    streams.dispose();
    loaders.forEach(Loader::close);
    row(
        CLIENTS + " clients of one worker, with windows of 1 to 32",
        "Least and greatest share",
        text(
            "%,d and %,d batches, %.1f%% apart",
            shares.getMin(),
            shares.getMax(),
            100.0 * (shares.getMax() - shares.getMin()) / shares.getMin()));
  }

  private static void row(String name, String measure, String result) {
    System.out.println("| " + name + " | " + measure + " | " + result + " |");
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String text(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
