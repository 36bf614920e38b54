package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.transport.Workers;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that name workers, and say how to reach them. */
final class WorkerOptions {
  @Option(
      names = "--workers",
      split = ",",
      paramLabel = "HOST:PORT",
      description = "Workers to stream from.")
  @Nullable List<String> addresses;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "How long a worker may be silent (10).")
  @Nullable Double timeout;

  @Option(
      names = "--patience",
      paramLabel = "SECONDS",
      description = "How long all workers may be gone (30).")
  @Nullable Double patience;

  @Option(names = "--tls", description = "Speak TLS, and trust the JVM's certificates.")
  boolean tls;

  @Option(
      names = "--tls-ca",
      paramLabel = "FILE",
      description = "Speak TLS, and trust the certificates in this PEM file.")
  @Nullable Path trusted;

  @Option(
      names = "--no-shared-memory",
      description = "Take every batch through the socket, even on this machine.")
  boolean noSharedMemory;

  @Mixin RowCacheOption rowCache = new RowCacheOption();

  @Mixin TokenOptions tokenOptions = new TokenOptions();

  Workers workers() {
    Workers workers = Workers.at(requireNonNull(addresses)).sharedMemory(!noSharedMemory);
    workers = rowCache.applyTo(workers);
    workers = timeout == null ? workers : workers.timeout(Seconds.of(timeout));
    workers = patience == null ? workers : workers.patience(Seconds.of(patience));
    workers = tokenOptions.token().map(workers::token).orElse(workers);
    if (trusted != null) {
      return workers.tls(trusted);
    }
    return tls ? workers.tls() : workers;
  }
}
