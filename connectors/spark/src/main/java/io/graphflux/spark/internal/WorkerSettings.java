package io.graphflux.spark.internal;

import io.graphflux.stream.Flow;
import io.graphflux.transport.Access;
import io.graphflux.transport.Workers;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** What the user chose for the workers, as it travels to the executors. */
public record WorkerSettings(
    int replicas,
    int threads,
    long memory,
    boolean beyondLoopback,
    int driverPort,
    @Nullable String token,
    @Nullable Pems pems)
    implements Serializable {
  /** The paths of TLS's files. */
  public record Pems(String certificates, String key, String trusted) implements Serializable {}

  Flow flow() {
    return Flow.defaults().threads(threads).memory(memory);
  }

  Access access() {
    Access access = token == null ? Access.defaults() : Access.defaults().token(token);
    return pems == null ? access : access.tls(Path.of(pems.certificates), Path.of(pems.key));
  }

  Workers client(Flux<List<String>> addresses) {
    Workers workers = token == null ? Workers.at(addresses) : Workers.at(addresses).token(token);
    return pems == null ? workers : workers.tls(Path.of(pems.trusted));
  }

  /** As {@link #client}, for one that waits while a lost shard is fetched again. */
  Workers patientClient(Flux<List<String>> addresses) {
    return client(addresses).patience(Duration.ofMinutes(5));
  }

  /** Spark describes a task's fields in some errors, so this leaves out the token. */
  @Override
  public String toString() {
    return "the workers' settings";
  }
}
