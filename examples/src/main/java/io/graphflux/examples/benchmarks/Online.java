package io.graphflux.examples.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.graphflux.batch.Batch;
import io.graphflux.feed.Feeder;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/**
 * Measures a live graph: how fast a file is fed, how soon an event can be sampled, and what the log
 * costs a sampler. It prints Markdown, and works in a temporary folder beside the store, so that it
 * syncs to that disk.
 *
 * <p>From the checkout's root: {@code examples/run benchmarks/Online STORE [SCALE]}. The store is
 * homogeneous, and is only read. A scale below 1 shortens every part.
 */
public final class Online {
  private static final int KEYS = 1_000_000;
  private static final int COMMIT_SIZE = 10_000;
  private static final int PACE = 50_000;
  private static final int ROUNDS = 3;
  private static final Plan PLAN = Plan.nodes("all").fanout(15, 10, 5).batchSize(1024).columns();

  private final Path folder;
  private final double scale;

  private Online(Path folder, double scale) {
    this.folder = folder;
    this.scale = scale;
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Path store = Path.of(args[0]).toAbsolutePath();
    Path folder = Files.createTempDirectory(store.getParent(), "online");
    Online online = new Online(folder, args.length > 1 ? Double.parseDouble(args[1]) : 1);
    System.out.println("| Case | Measure | Result |\n| --- | --- | --- |");
    try {
      online.ingest(KEYS / 10);
      online.ingest(KEYS);
      online.latency();
      online.sampling(store);
    } finally {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }

  private int scaled(int count) {
    return Math.max(2, (int) (count * scale));
  }

  private String key(SplittableRandom random, int keys) {
    return "user-" + random.nextInt(scaled(keys));
  }

  /** The time is the whole process's, from the JVM's start to its end. */
  private void ingest(int keys) throws IOException, InterruptedException {
    int events = scaled(10_000_000);
    Path file = folder.resolve("events.csv");
    SplittableRandom random = new SplittableRandom(1);
    try (Writer out = Files.newBufferedWriter(file)) {
      out.write("src,dst,time\n");
      for (int i = 0; i < events; i++) {
        out.write(key(random, keys) + "," + key(random, keys) + "," + (1_700_000_000L + i) + "\n");
      }
    }
    List<String> rates = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      Path store = folder.resolve("fed" + keys + "-" + round);
      long start = System.nanoTime();
      Process feed =
          new ProcessBuilder(
                  "./graphflux",
                  "feed",
                  store.toString(),
                  file.toString(),
                  "--json",
                  "--commit-size",
                  Integer.toString(COMMIT_SIZE))
              .redirectErrorStream(true)
              .start();
      String printed = new String(feed.getInputStream().readAllBytes(), UTF_8);
      if (feed.waitFor() != 0 || !printed.contains("\"edges\":" + events + ",")) {
        throw new IOException("The feed failed: " + printed);
      }
      rates.add(text("%,.0f", events * 1e9 / (System.nanoTime() - start)));
    }
    row(
        text(
            "`feed` of %,d CSV edges with a time, %,d text keys, synced commits of %,d",
            events, scaled(keys), COMMIT_SIZE),
        "Events a second, with the JVM's start, in each run",
        String.join("; ", rates));
  }

  private Path saved(String name, Column keys, int[] sources, int[] destinations) {
    try (Graph graph =
        Graph.builder().nodeColumn("key", keys).edges(sources, destinations).build()) {
      Store.save(graph, folder.resolve(name));
    }
    return folder.resolve(name);
  }

  /** A wait counts from when the event was due, so a stalled source hides nothing. */
  private void latency() {
    int warm = scaled(2 * PACE);
    int events = warm + scaled(30 * PACE);
    long period = 1_000_000_000L / PACE;
    long[] waits = new long[events];
    SplittableRandom random = new SplittableRandom(2);
    try (LiveGraph graph =
        LiveGraph.open(saved("paced", Column.of(List.of()), new int[0], new int[0]))) {
      long start = System.nanoTime();
      AtomicInteger held = new AtomicInteger();
      Flux<Event> paced =
          Flux.range(0, events)
              .map(
                  i -> {
                    while (System.nanoTime() - start < i * period) {
                      LockSupport.parkNanos(500_000);
                    }
                    return Event.edge(key(random, KEYS), key(random, KEYS));
                  })
              .subscribeOn(Schedulers.boundedElastic());
      Feeder.of(graph)
          .onProgress(
              counts -> {
                int edges = (int) graph.info().edgeCount();
                long now = System.nanoTime() - start;
                for (int i = held.getAndSet(edges); i < edges; i++) {
                  waits[i] = now - i * period;
                }
              })
          .record(paced)
          .block();
    }
    Arrays.sort(waits, warm, events);
    row(
        text("%,d events at %,d a second, synced, default linger", events - warm, PACE),
        "From due until a version holds it: median, 99%, 99.9%, most",
        DoubleStream.of(0.5, 0.99, 0.999, 1)
                .mapToObj(
                    share -> text("%.0f", waits[warm + (int) (share * (events - warm - 1))] / 1e6))
                .collect(joining(", "))
            + " ms");
  }

  /** The edges of the log are a random tenth, so they lie all over the graph. */
  private void sampling(Path store) {
    int[] sources;
    int[] destinations;
    Column keys;
    try (Graph given = Store.open(store)) {
      Relation relation = given.info().relations().keySet().iterator().next();
      sources = given.sources(relation).toIntArray();
      destinations = given.destinations(relation).toIntArray();
      keys =
          Column.of(
              LongStream.range(0, given.info().nodeCount()).mapToObj(Long::toString).toList());
    }
    SplittableRandom random = new SplittableRandom(3);
    BitSet logged = new BitSet();
    IntStream.range(0, sources.length).forEach(edge -> logged.set(edge, random.nextInt(10) == 0));
    UnaryOperator<int[]> stored =
        ids ->
            IntStream.range(0, ids.length)
                .filter(edge -> !logged.get(edge))
                .map(edge -> ids[edge])
                .toArray();
    try (Graph fixed = Store.open(saved("static", keys, sources, destinations));
        LiveGraph live =
            LiveGraph.open(
                saved("live", keys, stored.apply(sources), stored.apply(destinations)))) {
      Feeder.of(live)
          .record(
              Flux.fromStream(
                  logged.stream()
                      .mapToObj(
                          edge ->
                              Event.edge(
                                  Integer.toString(sources[edge]),
                                  Integer.toString(destinations[edge])))))
          .block();
      compare(
          SampleSource.of(fixed),
          SampleSource.of(live),
          text("%,d edges, %,d of them in the log", sources.length, logged.cardinality()));
    }
  }

  private void compare(SampleSource fixed, SampleSource live, String name) {
    double[][] rates = new double[2][ROUNDS];
    try (Loader first = Loader.of(fixed, PLAN);
        Loader second = Loader.of(live, PLAN)) {
      rate(first);
      rate(second);
      for (int round = 0; round < ROUNDS; round++) {
        rates[0][round] = rate(first);
        rates[1][round] = rate(second);
      }
    }
    Arrays.stream(rates).forEach(Arrays::sort);
    double still = rates[0][ROUNDS / 2];
    double growing = rates[1][ROUNDS / 2];
    row(
        name,
        "Batches a second, static and live, median of " + ROUNDS + " in turn",
        text("%.1f and %.1f: %.0f%%", still, growing, 100 * growing / still));
  }

  private double rate(Loader loader) {
    int batches = scaled(500);
    long start = System.nanoTime();
    loader.epochs(0, Long.MAX_VALUE).take(batches).doOnNext(Batch::close).blockLast();
    return batches * 1e9 / (System.nanoTime() - start);
  }

  private static void row(String name, String measure, String result) {
    System.out.println("| " + name + " | " + measure + " | " + result + " |");
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String text(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
