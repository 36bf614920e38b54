package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.djl.ndarray.NDManager;
import com.sun.jna.NativeLibrary;
import io.graphflux.device.Devices;
import io.graphflux.device.internal.DeviceName;
import io.graphflux.gpu.internal.Cuda;
import io.graphflux.gpu.internal.FeatureCache;
import io.graphflux.gpu.internal.Gpu;
import io.graphflux.gpu.internal.GpuBatch;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleOn;
import io.graphflux.stream.SampleSource;
import io.graphflux.stream.internal.Pull;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The GPU of {@code -Dgraphflux.device}, or else the stand-in driver. After each test on the
 * stand-in, nothing may be held and no call may have been wrong.
 */
final class TestGpu implements BeforeEachCallback, AfterEachCallback {
  static final boolean IS_REAL =
      System.getProperty("graphflux.device", "cpu").startsWith("gpu")
          && System.getenv(Cuda.DRIVER_SETTING) == null;
  static final String NAME = IS_REAL ? System.getProperty("graphflux.device") : "gpu:0";

  private static Path standIn;

  private final Map<String, Long> changed = new HashMap<>();
  private long faults;

  /** Builds the stand-in once. The test is skipped without a compiler. */
  static synchronized Path standIn() {
    if (standIn == null && System.getenv(Cuda.DRIVER_SETTING) != null) {
      standIn = Path.of(System.getenv(Cuda.DRIVER_SETTING));
    }
    if (standIn == null) {
      try {
        assumeTrue(
            Call.run(new ProcessBuilder("sh", "-c", "command -v g++")).status() == 0,
            "there is no g++");
        Path library = Files.createTempFile("stand-in", ".so");
        library.toFile().deleteOnExit();
        Call.run(
                new ProcessBuilder(
                    "bash",
                    Call.CHECKOUT.resolve("examples/gpu/stand-in.sh").toString(),
                    library.toString()))
            .out();
        standIn = library;
      } catch (IOException | InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
    return standIn;
  }

  /** Runs a process that has this GPU. */
  static Call run(ProcessBuilder process) throws IOException, InterruptedException {
    if (!IS_REAL) {
      process.environment().put(Cuda.DRIVER_SETTING, standIn().toString());
    }
    return Call.run(process);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    if (!IS_REAL) {
      System.setProperty(Cuda.DRIVER_SETTING, standIn().toString());
      assumeTrue(Cuda.find().orElseThrow().isStandIn(), "this JVM has loaded the real driver");
      faults = count("faults");
    }
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (!IS_REAL && standIn != null) {
      changed.forEach(TestGpu::write);
      assertNothingIsHeld();
      assertThat(count("faults")).as("wrong calls of the driver").isEqualTo(faults);
    }
  }

  void assertNothingIsHeld() {
    if (!IS_REAL) {
      Awaitility.await()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(5))
          .untilAsserted(
              () ->
                  assertThat(
                          Stream.of(
                                  "device_bytes",
                                  "locked_bytes",
                                  "shared_bytes",
                                  "events",
                                  "graphs")
                              .collect(Collectors.toMap(name -> name, this::count)))
                      .allSatisfy((name, count) -> assertThat(count).as(name).isZero()));
    }
  }

  Gpu gpu() {
    return Gpu.of(DeviceName.gpuNumber(NAME));
  }

  NDManager newManager() {
    return Devices.newManager(NAME);
  }

  /** One of the stand-in's counts. The test is skipped on a real GPU. */
  long count(String name) {
    return function("graphflux_stand_in_get").invokeLong(new Object[] {name});
  }

  /** Changes a setting of the stand-in until the test ends. */
  void set(String name, long value) {
    changed.putIfAbsent(name, count(name));
    write(name, value);
  }

  /** The stand-in has seen the wrong calls that this test provokes. */
  void forgiveFaults() {
    faults = count("faults");
  }

  private static void write(String name, long value) {
    assertThat(function("graphflux_stand_in_set").invokeInt(new Object[] {name, value})).isZero();
  }

  /** Calls the stand-in as a trainer would. */
  static void call(String name, Object... arguments) {
    long[] context = new long[1];
    function("cuDevicePrimaryCtxRetain").invokeInt(new Object[] {context, 0});
    function("cuCtxSetCurrent").invokeInt(new Object[] {context[0]});
    assertThat(function(name).invokeInt(arguments)).as(name).isZero();
    function("cuCtxSetCurrent").invokeInt(new Object[] {0L});
  }

  private static com.sun.jna.Function function(String name) {
    assumeTrue(!IS_REAL, "only the stand-in can show this");
    return NativeLibrary.getInstance(standIn().toString()).getFunction(name);
  }

  /**
   * Two epochs as the device has them, how many of their feature bytes came from tables, and where
   * they were sampled.
   */
  record Seen(List<String> digests, double hitShare, Set<SampleOn> sampledOn) {}

  Seen stream(SampleSource source, Plan plan, long deviceMemory) {
    return stream(source, plan, Flow.defaults().deviceMemory(deviceMemory).sampleOn(SampleOn.CPU));
  }

  Seen stream(SampleSource source, Plan plan, Flow flow) {
    try (Loader loader = Loader.of(source, plan, flow.threads(2))) {
      return stream(loader);
    }
  }

  Seen stream(Loader loader) {
    return stream(loader, arrived -> {});
  }

  Seen stream(Loader loader, Consumer<GpuBatch> observer) {
    List<String> digests = new ArrayList<>();
    long[] bytes = new long[2];
    Set<SampleOn> sampledOn = new HashSet<>();
    FeatureCache cache = FeatureCache.of(gpu(), loader.origin());
    cache.awaitTables();
    Pull.forEach(
        () -> cache.open(loader, loader.position(0, 0), 2),
        arrived -> {
          observer.accept(arrived);
          bytes[0] += arrived.onDevice().hitBytes();
          bytes[1] += arrived.onDevice().featureBytes();
          sampledOn.add(SampleOn.of(arrived.batch()));
          digests.add(arrived.readBack().digest());
        });
    return new Seen(digests, (double) bytes[0] / bytes[1], sampledOn);
  }

  static List<String> onTheCpu(SampleSource source, Plan plan) {
    List<String> digests = new ArrayList<>();
    try (Loader loader = Loader.of(source, plan)) {
      loader.forEach(0, 2, batch -> digests.add(batch.digest()));
    }
    return digests;
  }
}
