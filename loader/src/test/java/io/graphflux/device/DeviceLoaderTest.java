package io.graphflux.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.djl.Device;
import ai.djl.Model;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.EasyTrain;
import ai.djl.training.Trainer;
import ai.djl.training.dataset.Dataset;
import ai.djl.training.evaluator.Accuracy;
import ai.djl.training.listener.TrainingListener;
import ai.djl.training.loss.Loss;
import ai.djl.training.optimizer.Optimizer;
import ai.djl.training.tracker.Tracker;
import io.graphflux.Fixtures;
import io.graphflux.GraphFluxException;
import io.graphflux.TestDevice;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.gpu.internal.Cuda;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.nn.Aggregation;
import io.graphflux.nn.Gnn;
import io.graphflux.nn.LayerKind;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("device")
class DeviceLoaderTest {
  private static final Function<DeviceBatch, NDList> LABELS =
      batch -> new NDList(batch.nodes("y").get(":{}", batch.batch().batchSize()));

  private final NDManager manager = TestDevice.newManager();

  @AfterEach
  void closeManager() {
    manager.close();
  }

  @ParameterizedTest
  @EnumSource
  void djlsOwnTrainerAndListenersLearnFromADataset(LayerKind kind) throws Exception {
    manager.getEngine().setRandomSeed(1);
    Plan plan = Plan.nodes("all").fanout(5, 5).batchSize(64);
    // The basic listeners write no file.
    DefaultTrainingConfig config =
        new DefaultTrainingConfig(Loss.softmaxCrossEntropyLoss())
            .optDevices(new Device[] {manager.getDevice()})
            .optOptimizer(Optimizer.adam().optLearningRateTracker(Tracker.fixed(0.02f)).build())
            .addEvaluator(new Accuracy())
            .addTrainingListeners(TrainingListener.Defaults.basic());
    try (Graph graph = RandomGraphs.communities(384, 10, 8, 3, 1);
        Loader loader = Loader.of(graph, plan);
        Model model = Model.newInstance("gnn", manager.getDevice());
        DeviceLoader batches = DeviceLoader.of(loader, manager)) {
      model.setBlock(Gnn.of(model.getNDManager(), kind, 0.1f, 8, 16, 3));
      try (Trainer trainer = model.newTrainer(config)) {
        trainer.initialize(new Shape(64));
        Dataset dataset = batches.dataset(DeviceBatch::toInputs, LABELS);
        EasyTrain.evaluateDataset(trainer, dataset);
        EasyTrain.fit(trainer, 1, dataset, dataset);
        float firstLoss = trainer.getTrainingResult().getTrainLoss();
        int arrays = model.getNDManager().getManagedArrays().size();
        EasyTrain.fit(trainer, 3, dataset, dataset);

        assertThat(trainer.getTrainingResult().getEpoch()).isEqualTo(4);
        assertThat(trainer.getTrainingResult().getTrainLoss()).isLessThan(firstLoss);
        assertThat(trainer.getTrainingResult().getValidateEvaluation("Accuracy"))
            .isGreaterThan(kind == LayerKind.GIN ? 0.5f : 0.75f);
        assertThat(model.getNDManager().getManagedArrays().size()).isEqualTo(arrays);
        assertThat(TestDevice.resources(manager)).isZero();
      }
    }
  }

  @Test
  void eachPassOverADatasetIsTheNextEpochAndEndsThePassBefore() throws Exception {
    try (Graph graph = Fixtures.ring(5);
        Loader loader = Loader.of(graph, Plan.nodes().fanout(1).batchSize(2));
        DeviceLoader batches = DeviceLoader.of(loader, manager)) {
      Dataset dataset = batches.dataset(DeviceBatch::toInputs, LABELS);
      List<String> digests = new ArrayList<>();
      List<String> progress = new ArrayList<>();
      for (int pass = 0; pass < 2; pass++) {
        for (var batch : dataset.getData(manager)) {
          digests.add(DeviceBatch.from(batch.getData()).batch().digest());
          progress.add(
              batch.getSize() + " in " + batch.getProgress() + "/" + batch.getProgressTotal());
          batch.close();
        }
      }
      assertThat(digests).isEqualTo(Fixtures.digests(loader));
      assertThat(progress).startsWith("2 in 1/3", "2 in 2/3", "1 in 3/3", "2 in 1/3");

      NDArray left = dataset.getData(manager).iterator().next().getLabels().head();
      var next = dataset.getData(manager).iterator();
      assertThatThrownBy(left::toLongArray).isInstanceOf(IllegalStateException.class);
      next.forEachRemaining(batch -> batch.close());
      assertThatThrownBy(next::next).isInstanceOf(NoSuchElementException.class);
    }
  }

  @ParameterizedTest
  @EnumSource(value = ElementType.class, mode = EnumSource.Mode.EXCLUDE, names = "TEXT")
  void aFetchedColumnGathersToWhatTheLoaderWouldHaveSent(ElementType element) {
    try (Graph graph = Fixtures.everyType()) {
      for (String column : List.of(element + "_scalar", element + "_tensor")) {
        NDArray table = DeviceLoader.fetch(SampleSource.of(graph), "node", column, manager);
        assertThat(TestDevice.resources(manager)).isOne();
        assertThat(table.size(0)).isEqualTo(40);
        try (table;
            Loader loader =
                Loader.of(graph, Plan.nodes().fanout(3, 3).batchSize(8).columns(column))) {
          DeviceLoader.of(loader, manager, Transform.gather("node", "gathered", table))
              .forEach(
                  0,
                  batch -> {
                    NDArray gathered = batch.nodes("gathered");
                    assertThat(gathered.getShape()).isEqualTo(batch.nodes(column).getShape());
                    assertThat(gathered.getDataType()).isEqualTo(batch.nodes(column).getDataType());
                    assertThat(gathered.toByteArray()).isEqualTo(batch.nodes(column).toByteArray());
                    assertThat(gathered.toType(DataType.FLOAT32, false).toFloatArray())
                        .isEqualTo(batch.batch().nodes().column(column).toFloatArray());
                  });
        }
      }
    }
  }

  @Test
  void aColumnOfManyPiecesOrNoRowsOrOfAListIsFetchedWhole() {
    int[] values = IntStream.range(0, 1100 * 4096).toArray();
    try (Graph graph =
        Graph.builder()
            .nodeColumn("wide", "x", Column.of(values, 4096))
            .nodeColumn("none", "x", Column.of(new float[0], 3))
            .split("wide", "train", 5, 2)
            .edges(new Relation("wide", "to", "wide"), new int[] {1}, new int[] {0})
            .build()) {
      assertThat(
              Arrays.mismatch(
                  DeviceLoader.fetch(SampleSource.of(graph), "wide", "x", manager).toIntArray(),
                  values))
          .isEqualTo(-1);
      assertThat(DeviceLoader.fetch(SampleSource.of(graph), "none", "x", manager).getShape())
          .isEqualTo(new Shape(0, 3));
    }
    Graph list = GraphList.of(List.of(Fixtures.ring(2), Fixtures.ring(3))).union();
    assertThat(DeviceLoader.fetch(SampleSource.of(list), "node", "y", manager).toLongArray())
        .containsExactly(100, 101, 100, 101, 102);
  }

  @ParameterizedTest
  @CsvSource({"node, key, text column", "node, z, z", "paper, x, paper"})
  void whatCannotBeFetchedIsRefusedByName(String type, String column, String cause) {
    try (Graph graph = Fixtures.everyType()) {
      assertThatThrownBy(() -> DeviceLoader.fetch(SampleSource.of(graph), type, column, manager))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining(cause);
      assertThat(TestDevice.resources(manager)).isZero();
    }
  }

  @Test
  void resultsOfTransformsAndIndicesThrowOnceTheBatchIsClosed() {
    try (Graph graph = RandomGraphs.communities(50, 4, 2, 2, 1);
        Loader loader = Loader.of(graph, Plan.nodes("all").fanout(2, 2).batchSize(8))) {
      NDArray table = DeviceLoader.fetch(SampleSource.of(graph), "node", "x", manager);
      Gnn model = Gnn.of(manager, LayerKind.GCN, 0, 2, 2);
      int longLived = TestDevice.resources(manager);
      for (Transform transform :
          List.of(
              Transform.of(batch -> batch),
              Transform.widenIds(),
              Transform.flip(),
              Transform.sortByDestination(),
              Transform.sortBySource(),
              Transform.trimToLayer(1),
              Transform.degrees(),
              Transform.symmetricNorm(),
              Transform.selfLoops(),
              Transform.toHomogeneous(),
              Transform.gather("node", "x", table))) {
        List<Runnable> uses = new ArrayList<>();
        DeviceLoader.of(loader, manager, transform)
            .forEach(
                0,
                batch -> {
                  if (batch.batch().number() == 0) {
                    uses.addAll(uses(batch, table, model));
                    uses.forEach(Runnable::run);
                  }
                });
        assertThat(uses).isNotEmpty();
        for (int use = 0; use < uses.size(); use++) {
          assertThatThrownBy(uses.get(use)::run, "Use %d", use)
              .isInstanceOf(IllegalStateException.class);
        }
        assertThat(TestDevice.resources(manager)).isEqualTo(longLived);
      }
    }
  }

  private static List<Runnable> uses(DeviceBatch batch, NDArray table, Gnn model) {
    DeviceEdges edges = batch.adjacency();
    DeviceIndex sorted = edges.sources().sort().index();
    DeviceIndex part = edges.destinations().narrow(1, 2);
    List<Runnable> uses =
        new ArrayList<>(
            List.of(
                () -> batch.nodes("x"),
                batch::adjacency,
                batch::toInputs,
                edges::inDegrees,
                edges::symmetricNorm,
                () -> edges.csr().indptr().toByteArray(),
                sorted::toArray,
                sorted::toArrow,
                part::validate,
                part::copy,
                () -> part.add(1),
                () -> Transform.selfLoops().apply(batch),
                () -> Aggregation.SUM.apply(table, edges),
                () -> model.forward(table, batch, false)));
    Stream.of(
            batch.nodes("x"),
            batch.nodes("n_id"),
            batch.edges("e_id"),
            batch.edgeIndex(),
            edges.csc().indptr(),
            sorted.indptr(),
            part.values(),
            Aggregation.MAX.apply(table, edges),
            model.forward(table, batch, false))
        .forEach(tensor -> uses.add(tensor::toByteArray));
    return uses;
  }

  @Test
  void aDeviceIsFoundByItsNameAndAMissingGpuIsAClearError() {
    int gpus = manager.getEngine().getGpuCount();
    try (NDManager cpu = Devices.newManager("CPU");
        NDManager auto = Devices.newManager("auto")) {
      assertThat(cpu.getDevice()).isEqualTo(Device.cpu());
      assertThat(auto.getDevice()).isEqualTo(gpus == 0 ? Device.cpu() : Device.gpu(0));
    }
    int missing = Cuda.find().map(Cuda::deviceCount).orElse(0);
    assertThatThrownBy(() -> Devices.newManager("gpu:" + missing))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageStartingWith("There is no gpu:" + missing)
        .hasMessageContaining(missing == 0 ? "Devices.newManager(\"cpu\")" : "gpu:0 to");
    for (String name : List.of("", "cuda", "gpu:", "gpu:-1", "gpu:99999999999")) {
      assertThatThrownBy(() -> Devices.newManager(name))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("auto, cpu or gpu:N");
    }
  }
}
