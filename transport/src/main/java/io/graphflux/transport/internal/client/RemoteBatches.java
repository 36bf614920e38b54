package io.graphflux.transport.internal.client;

import static java.util.Objects.requireNonNull;

import io.graphflux.feature.GraphFeatures;
import io.graphflux.graph.GraphInfo;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.transport.internal.wire.GraphReport;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/**
 * Asks a pool of workers for samples. Each request names the graph's version, so a worker that
 * loses it says so itself.
 *
 * @param graph describes the version whose rows {@link #features} reads
 */
record RemoteBatches<R>(
    Connections connections,
    WorkerPool pool,
    Supplier<GraphInfo> graph,
    BiFunction<R, Requester, Mono<Answer>> ask)
    implements BatchSource<R> {
  /** Describes the latest version that one of the workers has. */
  static GraphInfo latest(WorkerPool pool) {
    WorkerRequest<GraphReport> request =
        new WorkerRequest<>(
            "the graph's description",
            false,
            (worker, claim) -> worker.graph(OptionalLong.empty()));
    return requireNonNull(pool.fetch(request).block()).info();
  }

  @Override
  public Mono<Answer> sample(R request, Requester requester) {
    return ask.apply(request, requester);
  }

  @Override
  public GraphFeatures features() {
    return RemoteFeatures.of(pool, graph.get());
  }

  @Override
  public int parallelism() {
    return pool.threads();
  }

  @Override
  public void close() {
    pool.close();
    connections.close();
  }
}
