package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.transport.Workers;
import java.nio.file.Files;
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
      description = "Get batches from these workers instead of a STORE.")
  @Nullable List<String> addresses;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description =
          "A worker has failed if it is silent this long, or takes 30 times as long to "
              + "answer (default: 10). Raise it for slow batches or plans.")
  @Nullable Double timeout;

  @Option(
      names = "--patience",
      paramLabel = "SECONDS",
      description =
          "Fail, with each worker's last error, if none serves a batch for this long "
              + "(default: 30).")
  @Nullable Double patience;

  @Option(names = "--tls", description = "Use TLS, trusting the JVM's certificates.")
  boolean tls;

  @Option(names = "--tls-ca", paramLabel = "FILE", description = "Use TLS, trusting this PEM file.")
  @Nullable Path trusted;

  @Option(
      names = "--no-shared-memory",
      description = "Use the socket even for workers on this machine.")
  boolean noSharedMemory;

  @Mixin RowCacheOption rowCache = new RowCacheOption();

  @Mixin TokenOptions tokenOptions = new TokenOptions();

  void checkEitherThisOr(@Nullable Path store) {
    if ((store == null) == (addresses == null)) {
      throw new IllegalArgumentException("Give either a STORE or --workers HOST:PORT.");
    }
    if (store != null && store.toString().matches("[^/]+:[0-9]+") && !Files.exists(store)) {
      throw new IllegalArgumentException(
          "There is no store at " + store + ". If that names workers, put --workers before it.");
    }
  }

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
