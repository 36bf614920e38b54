package io.graphflux.cli.internal;

import io.graphflux.internal.Messages;
import io.graphflux.internal.Sizes;
import io.graphflux.store.Preload;
import io.graphflux.stream.Flow;
import io.graphflux.tune.Settings;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The flags that a worker and a loader share. */
final class FlowOptions {
  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "Threads that sample a local graph, one batch each (default: one per core).")
  @Nullable Integer threads;

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      converter = Size.class,
      description =
          "The memory limit for batches, such as 512MiB (default: 2GiB). Threads idle "
              + "unless it fits one batch each, plus the trainer's.")
  @Nullable Long memory;

  @Option(
      names = "--preload",
      paramLabel = "auto|yes|no",
      description =
          "Copy the data that a plan reads into huge pages. The default, auto, does so in "
              + "the background on Linux if that takes under a quarter of free memory.")
  Preload preload = Preload.AUTO;

  @Option(
      names = "--settings",
      paramLabel = "FILE",
      description = "A file that tune wrote. Other flags override it.")
  @Nullable Path settingsFile;

  private @Nullable Settings settings;

  /** Read once, since the file may be a pipe. */
  Settings settings() {
    if (settings == null) {
      settings = settingsFile == null ? Settings.of(Map.of()) : Settings.read(settingsFile);
    }
    return settings;
  }

  Flow flow() {
    Flow tuned = settings().applyTo(Flow.defaults());
    Flow flow = threads == null ? tuned : tuned.threads(threads);
    return memory == null ? flow : flow.memory(memory);
  }

  static final class Size implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      try {
        return Sizes.parse(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(Messages.reason(e));
      }
    }
  }
}
