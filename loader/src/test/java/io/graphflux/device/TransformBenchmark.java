package io.graphflux.device;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import io.graphflux.TestDevice;
import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.nn.Aggregation;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Times each transform and aggregation on the {@link TestDevice}. It runs only when it is asked for
 * by name, as {@code examples/gpu/run.sh} does.
 */
class TransformBenchmark {
  private static final int ARXIV_NODES = 169_343;
  private static final int WARM_UP = 3;

  @Test
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void onABatchOfArxivsSize() {
    try (NDManager manager = TestDevice.newManager()) {
      run(manager, ARXIV_NODES, 11, System.out::println);
    }
  }

  /** Prints a heading, and then a line for each operation with its median over so many rounds. */
  static void run(NDManager manager, int nodes, int rounds, Consumer<String> print) {
    try (Graph graph = RandomGraphs.communities(nodes, 14, 128, 40, 1)) {
      Plan plan = Plan.nodes("all").fanout(15, 10, 5).batchSize(1024);
      Batch batch;
      try (Loader loader = Loader.of(graph, plan);
          Batch first = loader.epoch(0).blockFirst()) {
        batch = first.copy();
      }
      NDArray table = DeviceLoader.fetch(SampleSource.of(graph), "node", "x", manager);
      print.accept(
          String.format(
              Locale.ROOT,
              "%s, %,d nodes, %,d edges, 128 features: milliseconds, the median of %d",
              manager.getDevice(),
              batch.nodes().length(),
              batch.edges().length(),
              rounds));
      operations(table)
          .forEach(
              (name, operation) -> {
                double[] millis =
                    IntStream.range(0, WARM_UP + rounds)
                        .mapToDouble(round -> millis(batch, manager, operation))
                        .skip(WARM_UP)
                        .sorted()
                        .toArray();
                print.accept(String.format(Locale.ROOT, "%-32s %9.3f", name, millis[rounds / 2]));
              });
    }
  }

  /** Each prepares a fresh batch, off the clock, and gives what is to be timed. */
  private static Map<String, Function<DeviceBatch, Runnable>> operations(NDArray table) {
    Map<String, Function<DeviceBatch, Runnable>> all = new LinkedHashMap<>();
    all.put("transfer", batch -> () -> made(batch));
    all.put("widenIds", timed(Transform.widenIds()));
    all.put(
        "widenFeatures",
        batch ->
            timed(Transform.widenFeatures())
                .apply(
                    batch.withNodes(
                        "node", "x", batch.nodes("x").toType(DataType.FLOAT16, false))));
    all.put("flip", timed(Transform.flip()));
    all.put("sortByDestination", timed(Transform.sortByDestination()));
    all.put("sortBySource", timed(Transform.sortBySource()));
    all.put("toLocal", timed(Transform.toLocal("input_id", "node")));
    all.put("trimToLayer", timed(Transform.trimToLayer(1)));
    all.put("degrees", timed(Transform.degrees()));
    all.put("symmetricNorm", timed(Transform.symmetricNorm()));
    all.put("selfLoops", timed(Transform.selfLoops()));
    all.put("toHomogeneous", timed(Transform.toHomogeneous()));
    all.put("gather", timed(Transform.gather("node", "x", table)));
    Map<String, Function<DeviceBatch, NDArray>> aggregations = new LinkedHashMap<>();
    for (Aggregation how : Aggregation.values()) {
      aggregations.put(
          how.name().toLowerCase(Locale.ROOT),
          batch -> how.apply(batch.nodes("x"), batch.adjacency()));
    }
    aggregations.put(
        "weightedSum",
        batch -> Aggregation.weightedSum(batch.nodes("x"), batch.adjacency(), batch.edges("norm")));
    aggregations.forEach(
        (name, aggregation) -> {
          all.put(
              name,
              batch -> {
                DeviceBatch ready = withNormAndCsc(batch);
                return () -> aggregation.apply(ready);
              });
          all.put(
              name + ", with backward",
              batch -> {
                DeviceBatch ready = withNormAndCsc(batch);
                ready.nodes("x").setRequiresGradient(true);
                return () -> {
                  try (var gradients = batch.manager().getEngine().newGradientCollector()) {
                    gradients.backward(aggregation.apply(ready).sum());
                  }
                };
              });
        });
    return all;
  }

  private static Function<DeviceBatch, Runnable> timed(Transform transform) {
    return batch -> {
      made(batch);
      return () -> made(transform.apply(batch));
    };
  }

  private static DeviceBatch withNormAndCsc(DeviceBatch batch) {
    return made(Transform.sortByDestination().then(Transform.symmetricNorm()).apply(batch));
  }

  /** Tensors are otherwise made only when they are asked for. */
  private static DeviceBatch made(DeviceBatch batch) {
    batch.graph().make();
    return batch;
  }

  private static double millis(
      Batch batch, NDManager manager, Function<DeviceBatch, Runnable> operation) {
    try (NDManager round = manager.newSubManager()) {
      Runnable work = operation.apply(DeviceBatch.of(batch, round));
      NDArray probe = round.ones(new Shape(1));
      // A GPU works in order, so reading a number back waits for all that was asked of it before.
      probe.toFloatArray();
      long start = System.nanoTime();
      work.run();
      probe.toFloatArray();
      return (System.nanoTime() - start) / 1e6;
    }
  }
}
