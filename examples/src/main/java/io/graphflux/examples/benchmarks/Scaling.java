package io.graphflux.examples.benchmarks;

import io.graphflux.graph.Graph;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Locale;

/**
 * Prints, as JSON, the two figures of {@code peers.py} that {@code bench} does not give: a store's
 * first epoch with no warm-up, and the heap that one more sampling thread takes.
 *
 * <p>From the checkout's root: {@code examples/run benchmarks/Scaling STORE epoch|scratch}.
 */
public final class Scaling {
  private static final Plan PLAN = Plan.nodes("train").fanout(15, 10, 5).shuffle(0).dropLast(true);
  private static final int MORE_THREADS = 2;

  private Scaling() {}

  public static void main(String[] args) {
    long start = System.nanoTime();
    try (Graph graph = Store.open(Path.of(args[0]))) {
      if (args[1].equals("epoch")) {
        firstEpoch(graph, start);
      } else {
        long one = heapWith(graph, 1);
        System.out.printf(
            Locale.ROOT,
            "{\"bytes\": %d}%n",
            (heapWith(graph, 1 + MORE_THREADS) - one) / MORE_THREADS);
      }
    }
  }

  private static void firstEpoch(Graph graph, long start) {
    try (Loader loader = Loader.of(graph, PLAN.columns("x", "y"))) {
      double[] seconds =
          loader
              .map(0, batch -> (System.nanoTime() - start) / 1e9)
              .toStream()
              .mapToDouble(Double::doubleValue)
              .toArray();
      System.out.printf(
          Locale.ROOT,
          "{\"first_batch_s\": %f, \"batches_per_s\": %f}%n",
          seconds[0],
          seconds.length / seconds[seconds.length - 1]);
    }
  }

  /** The live heap after some batches, while the threads still hold their scratch space. */
  private static long heapWith(Graph graph, int threads) {
    try (Loader loader = Loader.of(graph, PLAN.columns(), Flow.defaults().threads(threads))) {
      loader.map(0, batch -> batch.number()).take(16).blockLast();
      ManagementFactory.getMemoryMXBean().gc();
      return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
  }
}
