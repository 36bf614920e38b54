package io.graphflux.examples.spark;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.Devices;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.nn.Adam;
import io.graphflux.nn.Gnn;
import io.graphflux.nn.LayerKind;
import io.graphflux.sample.Plan;
import io.graphflux.spark.SparkImport;
import io.graphflux.spark.SparkTable;
import io.graphflux.spark.SparkWorkers;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import org.apache.spark.sql.SparkSession;

/**
 * Imports two Parquet tables as a sharded store, serves it from the executors, and trains GraphSAGE
 * on the driver.
 *
 * <p>The nodes have the columns {@code id}, {@code features}, {@code label} and {@code split},
 * which is {@code train} or {@code test}. The edges have {@code src} and {@code dst}.
 */
public final class ParquetToModel {
  private static final int EPOCHS = 10;
  private static final Plan TRAIN = Plan.nodes("train").fanout(10, 10).batchSize(256);
  private static final Plan TEST = Plan.nodes("test").fanout(10, 10).batchSize(256);

  private ParquetToModel() {}

  public static void main(String[] arguments) throws IOException {
    if (arguments.length != 5 || !arguments[3].matches("[0-9]{1,6}")) {
      System.err.println("Usage: ParquetToModel NODES EDGES STORE SHARDS MODEL_FILE");
      System.exit(2);
    }
    String store = arguments[2];
    try (SparkSession spark = SparkSession.builder().appName("ParquetToModel").getOrCreate()) {
      GraphInfo graph =
          SparkImport.of(
                  SparkTable.nodes(spark.read().parquet(arguments[0]))
                      .key("id")
                      .features("features")
                      .label("label")
                      .splitColumn("split"),
                  SparkTable.edges(spark.read().parquet(arguments[1]))
                      .source("src")
                      .destination("dst"))
              .shards(Integer.parseInt(arguments[3]))
              .overwrite(true)
              .into(store);

      SparkWorkers.Builder settings = SparkWorkers.builder(spark, store);
      if (!spark.sparkContext().master().startsWith("local")) {
        // Only this program talks to the workers, so nobody else needs to know the token.
        settings.beyondLoopback().token(UUID.randomUUID().toString());
      }
      try (SparkWorkers workers = settings.start()) {
        train(workers.source(), graph, Path.of(arguments[4]));
      }
    }
  }

  private static void train(SampleSource source, GraphInfo graph, Path file) throws IOException {
    Map<String, ColumnType> columns =
        requireNonNull(graph.nodeTypes().get(Graph.DEFAULT_TYPE)).columns();
    int features = requireNonNull(columns.get("x")).width();
    int classes = requireNonNull(columns.get("y")).classes().size();
    try (NDManager manager = Devices.newManager("auto");
        Loader train = Loader.of(source, TRAIN);
        Loader test = Loader.of(source, TEST)) {
      Gnn model = Gnn.of(manager, LayerKind.SAGE, 0.5f, features, 64, classes);
      Adam adam = new Adam(0.01, 5e-4, model);
      for (int epoch = 0; epoch < EPOCHS; epoch++) {
        DeviceLoader.of(train, manager)
            .forEach(epoch, batch -> adam.step(() -> loss(model, batch)));
      }
      try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(file))) {
        model.saveParameters(out);
      }
      System.out.printf(Locale.ROOT, "test accuracy %.3f%n", accuracy(model, test, manager));
    }
  }

  private static NDArray loss(Gnn model, DeviceBatch batch) {
    return model
        .forward(batch.nodes("x"), batch, true)
        .logSoftmax(1)
        .gather(seedLabels(batch).expandDims(1), 1)
        .mean()
        .neg();
  }

  private static double accuracy(Gnn model, Loader test, NDManager manager) {
    LongAdder right = new LongAdder();
    LongAdder all = new LongAdder();
    DeviceLoader.of(test, manager)
        .forEach(
            0,
            batch -> {
              NDArray predicted = model.forward(batch.nodes("x"), batch, false).argMax(1);
              right.add(predicted.eq(seedLabels(batch)).countNonzero().getLong());
              all.add(predicted.size());
            });
    return right.doubleValue() / all.doubleValue();
  }

  private static NDArray seedLabels(DeviceBatch batch) {
    return batch.nodes("y").get(":{}", batch.batch().batchSize());
  }
}
