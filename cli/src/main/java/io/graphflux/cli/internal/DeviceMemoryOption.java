package io.graphflux.cli.internal;

import io.graphflux.stream.Flow;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How much of a GPU's memory may hold features. */
final class DeviceMemoryOption {
  @Option(
      names = "--device-memory",
      paramLabel = "SIZE",
      converter = FlowOptions.Size.class,
      description = "GPU memory for node columns; 0 holds none (a third of what is free).")
  @Nullable Long bytes;

  Flow applyTo(Flow flow) {
    return bytes == null ? flow : flow.deviceMemory(bytes);
  }
}
