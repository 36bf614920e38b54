package io.graphflux.transport.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.GraphInfo;
import io.graphflux.stream.internal.EventLoops;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import reactor.core.Exceptions;
import reactor.core.publisher.Mono;
import reactor.netty.resources.ConnectionProvider;

/** One loader's connections to its workers. */
public final class WorkerGroup implements AutoCloseable {
  /** The loader's window is the real limit. */
  private static final int MOST_CONNECTIONS = 1 << 16;

  private final ConnectionProvider connections =
      ConnectionProvider.builder("graphflux").maxConnections(MOST_CONNECTIONS).lifo().build();
  private final List<WorkerClient> workers;
  private final Duration timeout;
  private final int[] inFlight;
  private int turn;

  public WorkerGroup(List<Address> addresses, Duration timeout) {
    this.timeout = timeout;
    workers =
        addresses.stream().map(address -> new WorkerClient(address, timeout, connections)).toList();
    inFlight = new int[workers.size()];
  }

  /** The graph that all workers hold. */
  public GraphInfo commonGraph() {
    List<GraphInfo> graphs = askAll(WorkerClient::graph);
    for (int i = 1; i < graphs.size(); i++) {
      if (!graphs.get(i).version().equals(graphs.get(0).version())) {
        throw new GraphFluxException(
            "Worker "
                + workers.get(0).address()
                + " has graph version "
                + graphs.get(0).version()
                + ", but "
                + workers.get(i).address()
                + " has "
                + graphs.get(i).version()
                + ". Serve the same store on every worker.");
      }
    }
    return graphs.get(0);
  }

  Duration timeout() {
    return timeout;
  }

  /**
   * Asks every worker at once, and waits. A request that they find malformed is the caller's fault.
   */
  <T> List<T> askAll(Function<WorkerClient, Mono<T>> request) {
    EventLoops.refuse("Making a loader on workers");
    List<CompletableFuture<T>> answers =
        workers.stream()
            .map(
                worker ->
                    request
                        .apply(worker)
                        .onErrorMap(
                            failure ->
                                Refusal.has(HttpResponseStatus.BAD_REQUEST, failure)
                                    ? new IllegalArgumentException(failure.getMessage(), failure)
                                    : worker.explain(failure))
                        .toFuture())
            .toList();
    try {
      return answers.stream().map(CompletableFuture::join).toList();
    } catch (CompletionException e) {
      throw Exceptions.propagate(requireNonNull(e.getCause()));
    } finally {
      answers.forEach(answer -> answer.cancel(true));
    }
  }

  /** Asks the worker with the fewest requests in flight; those that tie take turns. */
  <T> Mono<T> askOne(Function<WorkerClient, Mono<T>> request) {
    return Mono.using(
        this::take,
        index -> request.apply(workers.get(index)).onErrorMap(workers.get(index)::explain),
        this::giveBack);
  }

  private synchronized int take() {
    int best = turn;
    for (int i = 1; i < inFlight.length; i++) {
      int other = (turn + i) % inFlight.length;
      best = inFlight[other] < inFlight[best] ? other : best;
    }
    inFlight[best]++;
    turn = (best + 1) % inFlight.length;
    return best;
  }

  private synchronized void giveBack(int index) {
    inFlight[index]--;
  }

  @Override
  public void close() {
    connections.dispose();
  }
}
