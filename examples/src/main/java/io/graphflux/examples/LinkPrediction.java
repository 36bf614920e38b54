package io.graphflux.examples;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.nn.Activation;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.Devices;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.nn.Adam;
import io.graphflux.nn.Gnn;
import io.graphflux.nn.LayerKind;
import io.graphflux.sample.Plan;
import io.graphflux.split.EdgeSplit;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Learns to tell held-out links from other pairs, by the dot product of a GCN's states. */
public final class LinkPrediction {
  private LinkPrediction() {}

  public static void main(String[] arguments) {
    try (Graph graph = EdgeSplit.byRatio(0.85, 0.05).applyTo(Store.open(Path.of(arguments[0])));
        Loader train = Loader.of(graph, plan("train").batchSize(512));
        Loader test = Loader.of(graph, plan("test").fanout(-1, -1));
        NDManager manager = Devices.newManager("auto")) {
      Gnn model =
          Gnn.of(manager, LayerKind.GCN, 0, graph.nodes().column("x").type().width(), 64, 64);
      Adam adam = new Adam(0.01, 0, model);
      for (int epoch = 0; epoch < 3; epoch++) {
        DeviceLoader.of(train, manager)
            .forEach(
                epoch,
                batch ->
                    adam.step(
                        () -> {
                          NDArray sign = batch.links("edge_label").mul(2).sub(1);
                          NDArray valid = batch.links("edge_label").gte(0);
                          return Activation.softPlus(scores(model, batch, true).mul(sign).neg())
                              .mul(valid)
                              .mean();
                        }));
      }

      // The links of a batch come first, and then their negatives in the same order.
      List<Boolean> wins = new ArrayList<>();
      DeviceLoader.of(test, manager)
          .forEach(
              0,
              batch -> {
                float[] scores = scores(model, batch, false).toFloatArray();
                IntStream.range(0, scores.length / 2)
                    .forEach(link -> wins.add(scores[link] > scores[scores.length / 2 + link]));
              });
      System.out.printf(
          Locale.ROOT,
          "test links that beat their negative %.3f%n",
          (double) Collections.frequency(wins, true) / wins.size());
    }
  }

  /** Train seeds see the train edges but their own, and test seeds see train and val. */
  private static Plan plan(String split) {
    return Plan.links(Relation.DEFAULT, split).negatives(1).columns("x");
  }

  private static NDArray scores(Gnn model, DeviceBatch batch, boolean training) {
    NDArray states = model.forward(batch.nodes("x"), batch, training);
    NDArray pairs = batch.links("edge_label_index").toType(DataType.INT64, false);
    return states.get(pairs.get(0)).mul(states.get(pairs.get(1))).sum(new int[] {1});
  }
}
