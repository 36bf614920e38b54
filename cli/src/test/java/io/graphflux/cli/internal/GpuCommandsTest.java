package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Json;
import io.graphflux.split.NodeSplit;
import io.graphflux.store.Store;
import io.graphflux.transport.Worker;
import java.nio.file.Files;
import java.nio.file.Path;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands, as processes that find the driver by themselves. */
@Tag("gpu")
@Tag("slow")
class GpuCommandsTest {
  private static final String DEVICE = "--device " + TestGpu.NAME;

  @TempDir static Path folder;
  private static Path store;

  @BeforeAll
  static void saveGraph() {
    store = folder.resolve("store");
    Store.save(
        NodeSplit.byRatio(0.5, 0.2).applyTo(RandomGraphs.communities(3000, 8, 64, 4, 1)), store);
  }

  @Test
  void sampleReadsBackTheCpusStreamAndLoadsNoLibtorch() throws Exception {
    String plan = "--format arrow --fanout 4,4 --batch-size 400 --world-size 3 --rank 2";
    ProcessBuilder noEngine =
        Call.process("sample", store, plan, DEVICE, "--device-memory 200KB --sample-on gpu");
    noEngine.command().add(1, "-Xlog:class+load:file=" + folder.resolve("classes"));

    Call call = TestGpu.run(noEngine);

    assertThat(call.err())
        .hasLineCount(2)
        .contains(
            "samples the batches, from 304.8 KiB of edges in page-locked host memory",
            "holds 195",
            "all of \"y\"",
            "% of \"x\"");
    assertThat(call.bytes()).isNotEmpty().isEqualTo(Call.of("sample", store, plan).bytes());
    assertThat(Files.readAllLines(folder.resolve("classes")))
        .filteredOn(line -> line.matches(".*(ai.djl.pytorch|DeviceSample ).*"))
        .singleElement()
        .asString()
        .contains("DeviceSample");
  }

  @Test
  void benchTellsWhatCrossesToTheDevice() throws Exception {
    Json none = bench("--device-memory 0");
    Json whole = bench("");

    assertThat(none.get("sampled_on").text()).isEqualTo("cpu");
    assertThat(whole.get("sampled_on").text()).isEqualTo("gpu");
    assertThat(none.get("cache_hit_share").float64()).isZero();
    assertThat(whole.get("cache_hit_share").float64()).isEqualTo(1);
    assertThat(none.get("device_bytes_per_batch").int64())
        .isGreaterThan(none.get("nodes_per_batch").int64() * 256);
    assertThat(whole.get("device_bytes_per_batch").int64())
        .isLessThan(none.get("device_bytes_per_batch").int64() / 10);
  }

  private static Json bench(String flags) throws Exception {
    Call call =
        TestGpu.run(
            Call.process(
                "bench",
                store,
                DEVICE,
                flags,
                "--columns x,y --batch-size 100 --seconds 0.1 --warm-up 0 --json"));
    return Json.parse(call.out().getBytes(UTF_8));
  }

  @Test
  void aModelLearnsTheSameFromBatchesThatTheGpuSamples() throws Exception {
    String flags = "--batch-size 256 --epochs 3 --json";
    Call call = TestGpu.run(Call.process("train", store, flags, DEVICE, "--sample-on gpu"));
    Json result = Json.parse(call.out().getBytes(UTF_8));
    Json onCpu = Call.json("train", store, flags, "--device cpu");

    assertThat(result.get("sampled_on").text()).isEqualTo("gpu");
    assertThat(onCpu.get("sampled_on").text()).isEqualTo("cpu");
    assertThat(call.err()).containsOnlyOnce("samples the batches");
    assertThat(result.get("test_accuracy").float64())
        .isGreaterThan(0.8)
        .isCloseTo(onCpu.get("test_accuracy").float64(), Offset.offset(TestGpu.IS_REAL ? 0.05 : 0));
  }

  @Test
  void aKeyedGraphWithATypeThatHasNoFeaturesIsLearntAndPredicted() throws Exception {
    Path movies = folder.resolve("movies");
    Path model = folder.resolve("movies.model");
    Path scores = folder.resolve("scores.csv");
    Store.save(Learnable.movies(), movies);
    String onGpu = DEVICE + " --sample-on gpu";

    TestGpu.run(
            Call.process(
                "train", movies, "--links", Learnable.RATES, "--epochs 1 --save", model, onGpu))
        .out();
    TestGpu.run(Call.process("predict", movies, "--model", model, "--out", scores, onGpu)).out();

    assertThat(Files.readAllLines(scores)).hasSizeGreaterThan(10);
  }

  @Test
  void sampleOnGpuNeedsADevice() {
    Call call = Call.of("sample", store, "--sample-on gpu");

    assertThat(call.status()).isEqualTo(2);
    assertThat(call.err()).contains("do not go to a GPU");
  }

  @Test
  void aModelLearnsFromWorkers() throws Exception {
    try (Graph graph = Store.open(store);
        Worker a = Worker.start(graph, 0);
        Worker b = Worker.start(graph, 0)) {
      String flags =
          "train --workers "
              + a.address()
              + ","
              + b.address()
              + " --batch-size 64 --epochs 6 --json";
      Call call = TestGpu.run(Call.process(flags, DEVICE));
      Json result = Json.parse(call.out().getBytes(UTF_8));

      assertThat(result.get("test_accuracy").float64()).isGreaterThan(0.8);
      assertThat(call.err()).containsOnlyOnce("holds").contains("all of \"x\"");
      if (!TestGpu.IS_REAL) {
        Json onCpu = Call.json(flags, "--device cpu");
        assertThat(result.get("test_accuracy").float64())
            .isEqualTo(onCpu.get("test_accuracy").float64());
        assertThat(result.get("bytes_per_batch").int64())
            .isLessThan(onCpu.get("bytes_per_batch").int64());
      }
    }
  }
}
