package io.graphflux.cli.internal;

import io.graphflux.transport.Workers;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag that sizes the cache of rows fetched from other workers' shards. */
final class RowCacheOption {
  @Option(
      names = "--row-cache",
      paramLabel = "SIZE",
      converter = FlowOptions.Size.class,
      description =
          "Memory for caching rows fetched from shards; 0 caches nothing (default: 512MiB).")
  @Nullable Long bytes;

  Workers applyTo(Workers workers) {
    return bytes == null ? workers : workers.rowCache(bytes);
  }
}
