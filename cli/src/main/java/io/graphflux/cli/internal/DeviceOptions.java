package io.graphflux.cli.internal;

import io.graphflux.device.Devices;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import io.graphflux.train.internal.Feeding;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where a model runs, and where its features are gathered. */
final class DeviceOptions {
  @Option(
      names = "--device",
      paramLabel = "auto|cpu|gpu:N",
      description = "Where the model runs (default: auto, a GPU if there is one).")
  String device = "auto";

  @Mixin GpuFlowOptions onGpu = new GpuFlowOptions();

  @Option(
      names = "--libtorch",
      paramLabel = "DIR",
      description =
          "The folder of a CUDA build of PyTorch (default: that of the active Python "
              + "environment).")
  @Nullable Path libtorch;

  @Option(
      names = "--features-on-device",
      description = "Copy all of x to the device once, so that batches carry ids and no features.")
  boolean featuresOnDevice;

  Feeding feeding(SampleSource source, Flow flow) {
    if (libtorch != null) {
      Devices.useLibtorch(libtorch);
    }
    return new Feeding(source, onGpu.applyTo(flow), device, featuresOnDevice);
  }
}
