package io.graphflux.examples;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDArrays;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.Devices;
import io.graphflux.device.Transform;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.nn.Adam;
import io.graphflux.nn.Gnn;
import io.graphflux.nn.LayerKind;
import io.graphflux.sample.Plan;
import io.graphflux.split.NodeSplit;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;

/**
 * Trains GraphSAGE on sampled neighbourhoods, and then labels every node from all its neighbours,
 * layer by layer.
 */
public final class NodeClassification {
  private static final String NODE = Graph.DEFAULT_TYPE;

  private NodeClassification() {}

  public static void main(String[] arguments) {
    try (Graph graph =
            NodeSplit.perClass(20)
                .valCount(500)
                .testCount(1000)
                .applyTo(Store.open(Path.of(arguments[0])));
        NDManager manager = Devices.newManager("auto")) {
      Column y = graph.nodes().column("y");
      int features = graph.nodes().column("x").type().width();
      Gnn model = Gnn.of(manager, LayerKind.SAGE, 0.5f, features, 64, y.type().classes().size());
      train(model, graph, manager);

      NDArray states = DeviceLoader.fetch(SampleSource.of(graph), NODE, "x", manager);
      for (int layer = 0; layer < model.layerCount(); layer++) {
        states = infer(model, layer, states, graph, manager);
      }
      long[] predicted = states.argMax(1).toLongArray();
      int[] test = graph.split("test").toIntArray();
      long right = Arrays.stream(test).filter(node -> predicted[node] == y.getLong(node)).count();
      System.out.printf(Locale.ROOT, "test accuracy %.3f%n", (double) right / test.length);
    }
  }

  private static void train(Gnn model, Graph graph, NDManager manager) {
    Adam adam = new Adam(0.01, 5e-4, model);
    try (Loader loader = Loader.of(graph, Plan.nodes("train").fanout(10, 10).batchSize(64))) {
      for (int epoch = 0; epoch < 20; epoch++) {
        DeviceLoader.of(loader, manager)
            .forEach(epoch, batch -> adam.step(() -> loss(model, batch)));
      }
    }
  }

  private static NDArray loss(Gnn model, DeviceBatch batch) {
    NDArray seedLabels = batch.nodes("y").get(":{}", batch.batch().batchSize()).expandDims(1);
    return model
        .forward(batch.nodes("x"), batch, true)
        .logSoftmax(1)
        .gather(seedLabels, 1)
        .mean()
        .neg();
  }

  /** One layer for all nodes. Batches hold only ids, and the states are gathered on the device. */
  private static NDArray infer(
      Gnn model, int layer, NDArray states, Graph graph, NDManager manager) {
    try (Loader loader = Loader.of(graph, Plan.nodes("all").fanout(-1).columns().noShuffle());
        NDList parts = new NDList();
        states) {
      DeviceLoader.of(loader, manager, Transform.gather(NODE, "state", states))
          .forEach(
              0,
              batch -> {
                NDArray next =
                    requireNonNull(
                        model
                            .forwardLayer(layer, Map.of(NODE, batch.nodes("state")), batch)
                            .get(NODE));
                NDArray kept = next.stopGradient().duplicate();
                kept.attach(manager);
                parts.add(kept);
              });
      return parts.size() == 1 ? parts.remove(0) : NDArrays.concat(parts);
    }
  }
}
