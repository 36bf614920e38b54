package io.graphflux.cli.internal;

import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleOn;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how much a GPU caches, and whether it samples. */
final class GpuFlowOptions {
  @Option(
      names = "--device-memory",
      paramLabel = "SIZE",
      converter = FlowOptions.Size.class,
      description =
          "GPU memory for caching edges and node features; 0 caches nothing (default: a "
              + "third of what is free).")
  @Nullable Long bytes;

  @Option(
      names = "--sample-on",
      paramLabel = "auto|cpu|gpu",
      description =
          "Where neighbours are sampled, with identical batches (default: auto, the GPU if "
              + "it can).")
  SampleOn sampleOn = SampleOn.AUTO;

  Flow applyTo(Flow flow) {
    return (bytes == null ? flow : flow.deviceMemory(bytes)).sampleOn(sampleOn);
  }
}
