package io.graphflux.cli.internal;

import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleOn;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a GPU holds, and whether it samples. */
final class GpuFlowOptions {
  @Option(
      names = "--device-memory",
      paramLabel = "SIZE",
      converter = FlowOptions.Size.class,
      description =
          "GPU memory for edges and node columns; 0 holds none (a third of what is free).")
  @Nullable Long bytes;

  @Option(
      names = "--sample-on",
      paramLabel = "auto|cpu|gpu",
      description = "Where hops are drawn; the batches are the same (auto: the GPU if it can).")
  SampleOn sampleOn = SampleOn.AUTO;

  Flow applyTo(Flow flow) {
    return (bytes == null ? flow : flow.deviceMemory(bytes)).sampleOn(sampleOn);
  }
}
