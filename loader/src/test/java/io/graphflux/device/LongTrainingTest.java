package io.graphflux.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import io.graphflux.TestDevice;
import io.graphflux.device.internal.Torch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.nn.Adam;
import io.graphflux.nn.Gnn;
import io.graphflux.nn.LayerKind;
import io.graphflux.nn.NodeEmbedding;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Trains in a process of its own, whose heap is resident from the start, and watches what else
 * grows.
 */
@Tag("device")
@Tag("slow")
class LongTrainingTest {
  private static final int STEPS_IN_EPOCH = 500;
  private static final int EPOCHS = 20;
  private static final Path STATUS = Path.of("/proc/self/status");

  @Test
  void tenThousandStepsLeaveManagersAndResidentMemoryFlat(@TempDir Path folder) throws Exception {
    assumeTrue(Files.exists(STATUS), "Resident memory is read from /proc");
    Path output = folder.resolve("output");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-Xms48m",
                "-Xmx48m",
                "-XX:+AlwaysPreTouch",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-DOPT_OUT_TRACKING=true",
                "-Dai.djl.offline=true",
                "-Dai.djl.pytorch.num_threads=1",
                "-Dgraphflux.device=" + TestDevice.NAME,
                "-cp",
                System.getProperty("java.class.path"),
                LongTrainingTest.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      int status = child.waitFor();
      assertThat(status).as(Files.readString(output)).isZero();
    } finally {
      child.destroyForcibly();
    }
    List<String[]> epochs =
        Files.readAllLines(output).stream()
            .filter(line -> line.startsWith("epoch;"))
            .map(line -> line.split(";"))
            .toList();
    assertThat(epochs).hasSize(EPOCHS);
    assertThat(epochs.stream().map(epoch -> epoch[1]).distinct())
        .as("The managers' resources")
        .hasSize(1);
    List<Long> kibibytes = epochs.stream().map(epoch -> Long.valueOf(epoch[2])).toList();
    assertThat(
            Collections.min(kibibytes.subList(EPOCHS - 3, EPOCHS))
                - Collections.max(kibibytes.subList(1, 4)))
        .as("The growth of %s", kibibytes)
        .isLessThan(4096);
  }

  public static void main(String[] arguments) throws Exception {
    int nodes = 2 * STEPS_IN_EPOCH;
    try (Graph graph = RandomGraphs.communities(nodes, 4, 16, 2, 1);
        Loader loader =
            Loader.of(
                graph,
                Plan.nodes("all").fanout(3).batchSize(2).columns("y"),
                Flow.defaults().threads(1));
        NDManager manager = TestDevice.newManager()) {
      NDArray table = DeviceLoader.fetch(SampleSource.of(graph), "node", "x", manager);
      NodeEmbedding embedding = new NodeEmbedding(manager, nodes, 16);
      List<Gnn> models =
          Stream.of(LayerKind.values()).map(kind -> Gnn.of(manager, kind, 0, 16, 2)).toList();
      List<Adam> adams =
          models.stream().map(model -> new Adam(0.01, 1e-4, model, embedding)).toList();
      DeviceLoader batches = DeviceLoader.of(loader, manager, Transform.gather("node", "x", table));
      List<NDManager> longLived = List.of(manager, manager.getParentManager(), scriptManager());
      for (int epoch = 0; epoch < EPOCHS; epoch++) {
        batches.forEach(
            epoch,
            batch -> {
              int kind = (int) batch.batch().number() % models.size();
              NDArray y = batch.nodes("y").get(":{}", batch.batch().batchSize()).expandDims(1);
              adams
                  .get(kind)
                  .step(
                      () -> {
                        NDArray x = embedding.forward(batch.nodes("n_id")).add(batch.nodes("x"));
                        return models
                            .get(kind)
                            .forward(x, batch, true)
                            .logSoftmax(1)
                            .gather(y, 1)
                            .mean()
                            .neg();
                      });
            });
        System.gc();
        String resident =
            Files.readAllLines(STATUS).stream()
                .filter(line -> line.startsWith("VmRSS"))
                .findFirst()
                .orElseThrow();
        System.out.println(
            "epoch;"
                + longLived.stream()
                    .map(each -> TestDevice.resources(each) + "/" + each.getManagedArrays().size())
                    .toList()
                + ";"
                + resident.replaceAll("\\D", ""));
      }
    }
  }

  /** The manager of the TorchScript module, in which each call makes its numbers. */
  private static NDManager scriptManager() throws ReflectiveOperationException {
    Field loaded = Torch.class.getDeclaredField("loaded");
    Field host = Torch.class.getDeclaredField("host");
    loaded.setAccessible(true);
    host.setAccessible(true);
    return (NDManager) host.get(loaded.get(null));
  }
}
