package io.graphflux.examples.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.graphflux.backup.Backup;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import io.graphflux.transport.Workers;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Measures one-seed, two-hop requests to a worker in another process, one at a time, beside a bare
 * round trip to it. It then does so on a copy of the store, at the worker of a feed that takes
 * 10,000 edges a second. It prints Markdown.
 *
 * <p>From the checkout's root: {@code examples/run benchmarks/Requests STORE [REQUESTS]}. The store
 * has one node type and no times, and may be live. The compilers of both JVMs take a core for the
 * first minute, so it measures early and late.
 */
public final class Requests {
  private static final Plan PLAN = Plan.nodes().fanout(15, 10);
  private static final int KEYS = 10_000;
  private static final int EDGES_AT_ONCE = 100;
  private static final long PERIOD_NANOS = 10_000_000;

  private Requests() {}

  public static void main(String[] args) throws IOException {
    int count = args.length > 1 ? Integer.parseInt(args[1]) : 10_000;
    System.out.println("| Request | Median | 90% | 99% | 99.9% |\n| --- | --- | --- | --- | --- |");
    Process worker = start("serve", args[0], "--port", "0", "--exit-with-stdin");
    try {
      String address = addressOf(worker);
      List<String> keys = keys(Workers.at(address));
      measure("One seed, fanout 15 and 10", address, keys, count);
      measureBare(address, count);
      worker.destroyForcibly().onExit().join();
      measureWhileFed(Path.of(args[0]).toAbsolutePath(), keys, count);
    } finally {
      worker.destroyForcibly().onExit().join();
    }
  }

  private static Process start(String... words) throws IOException {
    return new ProcessBuilder(Stream.concat(Stream.of("./graphflux"), Stream.of(words)).toList())
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  private static String addressOf(Process worker) throws IOException {
    String line = worker.inputReader(UTF_8).readLine();
    if (line == null) {
      throw new IOException("The worker ended before it was ready.");
    }
    return line.substring(line.lastIndexOf(' ') + 1);
  }

  private static void measure(String name, String address, List<String> keys, int count) {
    try (OnDemand sampler = OnDemand.of(Workers.at(address), PLAN)) {
      IntConsumer request =
          i -> sampler.get(Query.nodes(keys.get(i % keys.size())).draw(i)).close();
      row(name + ", after " + count, count, count, request);
      row("The same after " + 10 * count, 8 * count, count, request);
    }
  }

  private static void measureBare(String address, int count) throws IOException {
    URI uri = URI.create("http://" + address);
    try (Socket socket = new Socket(uri.getHost(), uri.getPort())) {
      socket.setTcpNoDelay(true);
      InputStream in = new BufferedInputStream(socket.getInputStream());
      row("`GET /healthz` on a bare socket", count, count, i -> askHealth(socket, in));
    }
  }

  private static void measureWhileFed(Path store, List<String> keys, int count) throws IOException {
    Path folder = Files.createTempDirectory(store.getParent(), "requests");
    Backup.create(store, folder.resolve("fed"));
    Process feed = start("feed", folder.resolve("fed").toString(), "-", "--port", "0");
    try {
      Thread source = new Thread(() -> writeEdges(feed, keys));
      source.setDaemon(true);
      source.start();
      measure("While the worker's feed takes 10,000 edges a second", addressOf(feed), keys, count);
    } finally {
      feed.destroyForcibly().onExit().join();
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }

  /** Between the nodes that are asked for, until the feed ends. */
  private static void writeEdges(Process feed, List<String> keys) {
    SplittableRandom random = new SplittableRandom(1);
    PrintWriter out = new PrintWriter(feed.outputWriter(UTF_8));
    out.println("src,dst");
    for (long due = System.nanoTime(); !out.checkError(); due += PERIOD_NANOS) {
      LockSupport.parkNanos(due - System.nanoTime());
      for (int i = 0; i < EDGES_AT_ONCE; i++) {
        out.println(
            keys.get(random.nextInt(keys.size())) + "," + keys.get(random.nextInt(keys.size())));
      }
    }
  }

  /** The keys of some nodes, in a seeded order. */
  private static List<String> keys(Workers workers) {
    boolean named =
        workers.info().nodeTypes().values().iterator().next().columns().containsKey("key");
    Plan plan = Plan.nodes("all").fanout(0).batchSize(KEYS).shuffle(1);
    try (Loader loader = Loader.of(workers, named ? plan.columns("key") : plan.columns("e_id"));
        Batch batch = requireNonNull(loader.epoch(0).blockFirst())) {
      Column keys = batch.nodes().column(named ? "key" : "n_id");
      boolean isText = keys.type().element() == ElementType.TEXT;
      return IntStream.range(0, batch.batchSize())
          .mapToObj(row -> isText ? keys.getText(row) : Long.toString(keys.getLong(row)))
          .toList();
    }
  }

  private static void askHealth(Socket socket, InputStream in) {
    try {
      socket
          .getOutputStream()
          .write("GET /healthz HTTP/1.1\r\nHost: worker\r\n\r\n".getBytes(UTF_8));
      // The answer ends with its one JSON object.
      for (int next = in.read(); next != '}'; next = in.read()) {
        if (next < 0) {
          throw new EOFException();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void row(String name, int warmUp, int count, IntConsumer request) {
    IntStream.range(count, count + warmUp).forEach(request);
    long[] nanos = new long[count];
    for (int i = 0; i < count; i++) {
      long start = System.nanoTime();
      request.accept(i);
      nanos[i] = System.nanoTime() - start;
    }
    Arrays.sort(nanos);
    System.out.println(
        DoubleStream.of(0.5, 0.9, 0.99, 0.999)
            .mapToObj(
                share -> String.format(Locale.ROOT, "%.2f ms", nanos[(int) (share * count)] / 1e6))
            .collect(joining(" | ", "| " + name + " | ", " |")));
  }
}
