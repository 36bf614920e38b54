package io.graphflux.cli.internal;

import io.graphflux.device.internal.DeviceName;
import io.graphflux.gpu.internal.Gpu;
import java.util.Optional;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The GPU that a command with no model sends its batches to. That needs only the CUDA driver. */
final class HandOffOptions {
  @Option(
      names = "--device",
      paramLabel = "auto|cpu|gpu:N",
      description = "Copy each batch to this device, as training does (default: cpu).")
  String device = "cpu";

  @Mixin GpuFlowOptions onGpu = new GpuFlowOptions();

  /** None for the CPU. */
  Optional<Gpu> gpu() {
    int number = DeviceName.gpuNumber(device);
    return number < 0 ? Optional.empty() : Optional.of(Gpu.of(number));
  }
}
