package io.graphflux.cli.internal;

import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import io.graphflux.train.internal.Feeding;
import picocli.CommandLine.Option;

/** Where a model runs, and where its features are gathered. */
final class DeviceOptions {
  @Option(
      names = "--device",
      paramLabel = "auto|cpu|gpu:N",
      description = "Where the model runs (auto: a GPU if DJL sees one).")
  String device = "auto";

  @Option(
      names = "--features-on-device",
      description = "Read x once and gather it there, so that batches hold only ids.")
  boolean featuresOnDevice;

  Feeding feeding(SampleSource source, Flow flow) {
    return new Feeding(source, flow, device, featuresOnDevice);
  }
}
