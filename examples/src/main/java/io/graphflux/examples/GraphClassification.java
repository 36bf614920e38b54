package io.graphflux.examples;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.nn.Activation;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.Devices;
import io.graphflux.graph.GraphList;
import io.graphflux.nn.Adam;
import io.graphflux.nn.Aggregation;
import io.graphflux.nn.Dense;
import io.graphflux.nn.Gnn;
import io.graphflux.nn.LayerKind;
import io.graphflux.sample.Plan;
import io.graphflux.split.GraphSplit;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** Classifies whole graphs with GIN, and judges it by stratified 10-fold cross-validation. */
public final class GraphClassification {
  private static final int FOLDS = 10;

  private GraphClassification() {}

  public static void main(String[] arguments) {
    try (GraphList graphs = Store.openList(Path.of(arguments[0]))) {
      double sum = 0;
      for (int fold = 0; fold < FOLDS; fold++) {
        sum += trainAndScore(GraphSplit.kFold(FOLDS).fold(fold).stratified().applyTo(graphs));
      }
      System.out.printf(Locale.ROOT, "mean accuracy over the folds %.3f%n", sum / FOLDS);
    }
  }

  private static double trainAndScore(GraphList graphs) {
    try (Loader train = Loader.of(graphs, Plan.graphs("train").batchSize(32).shuffle(0));
        Loader val = Loader.of(graphs, Plan.graphs("val"));
        NDManager manager = Devices.newManager("auto")) {
      int features = graphs.union().nodes().column("x").type().width();
      Gnn gin = Gnn.of(manager, LayerKind.GIN, 0, features, 32, 32, 32);
      Dense head = new Dense(manager, 32, graphs.columns().column("y").type().classes().size());
      Function<DeviceBatch, NDArray> logits =
          batch ->
              head.forward(
                  Aggregation.SUM.pool(
                      Activation.relu(gin.forward(batch.nodes("x"), batch, false)),
                      batch.batchIndex()));

      Adam adam = new Adam(0.01, 0, gin, head);
      for (int epoch = 0; epoch < 30; epoch++) {
        DeviceLoader.of(train, manager)
            .forEach(
                epoch,
                batch ->
                    adam.step(
                        () ->
                            logits
                                .apply(batch)
                                .logSoftmax(1)
                                .gather(batch.seeds("y").expandDims(1), 1)
                                .mean()
                                .neg()));
      }
      AtomicLong right = new AtomicLong();
      DeviceLoader.of(val, manager)
          .forEach(
              0,
              batch ->
                  right.addAndGet(
                      logits.apply(batch).argMax(1).eq(batch.seeds("y")).sum().getLong()));
      return (double) right.get() / graphs.split("val").length();
    }
  }
}
