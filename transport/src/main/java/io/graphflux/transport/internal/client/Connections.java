package io.graphflux.transport.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.stream.internal.EventLoops;
import io.graphflux.transport.internal.wire.GraphReport;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Refusal;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Collectors;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.netty.resources.ConnectionProvider;
import reactor.util.retry.Retry;

/** One loader's HTTP connections to its workers, and the opening poll of their graph versions. */
public final class Connections implements AutoCloseable {
  /** The loader's window is the real limit. */
  private static final int MOST_CONNECTIONS = 1 << 16;

  /**
   * Once a worker has answered, how long to wait for the others. Those that are later join later.
   */
  private static final Duration GRACE = Duration.ofSeconds(1);

  private static final String SAME_STORE = "Serve the same store on every worker.";

  private final Map<WorkerClient, ConnectionProvider> pools = new ConcurrentHashMap<>();
  private final String clientId = UUID.randomUUID().toString();
  private final ClientSettings settings;

  /**
   * What some workers said.
   *
   * @param chosen the answer that most gave, or of equally many the first listed
   * @param faults why each of those that failed or disagreed is left out
   */
  record Poll<T>(
      T chosen, Map<WorkerClient, T> agreeing, Map<WorkerClient, RuntimeException> faults) {}

  public Connections(ClientSettings settings) {
    this.settings = settings;
  }

  public ClientSettings settings() {
    return settings;
  }

  WorkerClient to(Endpoint endpoint) {
    ConnectionProvider pool =
        ConnectionProvider.builder("graphflux")
            .maxConnections(MOST_CONNECTIONS)
            .maxIdleTime(Protocol.LONGEST_IDLE.dividedBy(2))
            .lifo()
            .build();
    WorkerClient worker = new WorkerClient(endpoint, settings, clientId, pool);
    pools.put(worker, pool);
    return worker;
  }

  /** Closes the connections to a worker that has left. */
  public void drop(WorkerClient worker) {
    Optional.ofNullable(pools.remove(worker)).ifPresent(ConnectionProvider::dispose);
  }

  /** The graph that most workers hold. */
  public GraphInfo graph(Flux<List<Endpoint>> workers) {
    return askForGraphs(first(workers)).chosen().info();
  }

  /** Waits for a list that is not empty. */
  public List<WorkerClient> first(Flux<List<Endpoint>> workers) {
    EventLoops.refuse("Making a loader on workers");
    Mono<List<Endpoint>> none =
        Mono.error(
            () ->
                new GraphFluxException(
                    "No worker's address came. Give one, or raise " + Setting.PATIENCE + "."));
    Duration wait =
        settings.patience().compareTo(settings.timeout()) > 0
            ? settings.patience()
            : settings.timeout();
    List<Endpoint> listed =
        requireNonNull(
            workers
                .filter(list -> !list.isEmpty())
                .next()
                .switchIfEmpty(none)
                .timeout(wait, none)
                .block());
    return listed.stream().map(this::to).toList();
  }

  /**
   * Workers at different commits of one live graph agree at a commit that they all have. The choice
   * is then the latest version among them.
   */
  Poll<GraphReport> askForGraphs(List<WorkerClient> workers) {
    if (settings.commit().isPresent()) {
      return askForGraphs(workers, settings.commit());
    }
    Map<WorkerClient, GraphReport> latest = new ConcurrentHashMap<>();
    Poll<GraphReport> first =
        poll(
            workers,
            worker ->
                worker.graph(OptionalLong.empty()).doOnNext(report -> latest.put(worker, report)),
            Connections::versionOf,
            SAME_STORE);
    Map<WorkerClient, GraphReport> reports = Map.copyOf(latest);
    List<WorkerClient> live =
        workers.stream()
            .filter(
                worker ->
                    reports.containsKey(worker)
                        && (reports.get(worker).live() || first.agreeing().containsKey(worker)))
            .toList();
    if (!first.chosen().live() || live.size() == first.agreeing().size()) {
      return first;
    }
    long common =
        Math.max(
            live.stream().map(reports::get).mapToLong(GraphReport::latest).min().orElseThrow(),
            live.stream().map(reports::get).mapToLong(GraphReport::oldest).max().orElseThrow());
    Poll<GraphReport> second = askForGraphs(live, OptionalLong.of(common));
    Map<WorkerClient, RuntimeException> faults = new LinkedHashMap<>(first.faults());
    faults.keySet().removeAll(live);
    faults.putAll(second.faults());
    GraphReport newest =
        second.agreeing().keySet().stream()
            .map(reports::get)
            .max(Comparator.comparingLong(GraphReport::latest))
            .orElseThrow();
    return new Poll<>(newest, second.agreeing(), faults);
  }

  private Poll<GraphReport> askForGraphs(List<WorkerClient> workers, OptionalLong commit) {
    return poll(workers, worker -> worker.graph(commit), Connections::versionOf, SAME_STORE);
  }

  private static String versionOf(GraphReport report) {
    return "graph version " + report.version();
  }

  /**
   * Asks all at once, and waits.
   *
   * @throws IllegalArgumentException if one finds the request malformed, which is the caller's
   *     fault
   * @throws GraphFluxException with each one's error, if none answers
   */
  <T> Poll<T> poll(
      Collection<WorkerClient> workers,
      Function<WorkerClient, Mono<T>> request,
      Function<T, String> version,
      String remedy) {
    Map<WorkerClient, T> answers = new ConcurrentHashMap<>();
    Map<WorkerClient, RuntimeException> failures = new ConcurrentHashMap<>();
    Sinks.One<Throwable> wrongCall = Sinks.one();
    AtomicReference<Throwable> refusal = new AtomicReference<>();
    Flux.fromIterable(workers)
        .flatMap(
            worker ->
                Mono.defer(() -> request.apply(worker))
                    .retryWhen(whileOverloaded())
                    .doOnNext(answer -> answers.put(worker, answer))
                    .onErrorResume(
                        failure -> {
                          if (Refusal.has(HttpResponseStatus.BAD_REQUEST, failure)) {
                            refusal.set(failure);
                            wrongCall.tryEmitValue(failure);
                          }
                          failures.put(worker, worker.explain(failure));
                          return Mono.empty();
                        }),
            workers.size())
        .publish(answered -> answered.takeUntilOther(answered.next().delayElement(GRACE)))
        .takeUntilOther(wrongCall.asMono())
        .blockLast();
    Throwable refused = refusal.get();
    if (refused != null) {
      throw new SettingException(Messages.marked(refused), refused);
    }
    Map<WorkerClient, T> inOrder = new LinkedHashMap<>();
    Map<WorkerClient, RuntimeException> faults = new LinkedHashMap<>();
    for (WorkerClient worker : workers) {
      Optional.ofNullable(answers.get(worker)).ifPresent(answer -> inOrder.put(worker, answer));
      Optional.ofNullable(failures.get(worker)).ifPresent(failure -> faults.put(worker, failure));
    }
    Map<String, Long> votes =
        inOrder.values().stream().collect(Collectors.groupingBy(version, Collectors.counting()));
    T chosen =
        inOrder.values().stream()
            .max(Comparator.comparing(answer -> requireNonNull(votes.get(version.apply(answer)))))
            .orElseThrow(
                () ->
                    new GraphFluxException(
                        faults.values().stream().map(Messages::reason).collect(joining(" ")),
                        faults.values().iterator().next()));
    inOrder.forEach(
        (worker, answer) -> {
          if (!version.apply(answer).equals(version.apply(chosen))) {
            faults.put(
                worker,
                worker.explain(
                    Refusal.conflict(
                        "It has "
                            + version.apply(answer)
                            + ", not "
                            + version.apply(chosen)
                            + ". "
                            + remedy)));
          }
        });
    inOrder.keySet().removeAll(faults.keySet());
    return new Poll<>(chosen, inOrder, faults);
  }

  /** Asks an overloaded worker again when it says so, for as long as the patience lasts. */
  private Retry whileOverloaded() {
    long start = System.nanoTime();
    return Retry.from(
        signals ->
            signals
                .map(Retry.RetrySignal::failure)
                .concatMap(
                    failure ->
                        failure instanceof Refusal refusal
                                && Refusal.has(HttpResponseStatus.SERVICE_UNAVAILABLE, refusal)
                                && !Refusal.isPending(refusal)
                                && System.nanoTime() - start < settings.patience().toNanos()
                            ? Mono.delay(WorkerConnection.limit(refusal.retryAfter()))
                            : Mono.error(failure)));
  }

  @Override
  public void close() {
    pools.keySet().forEach(this::drop);
  }
}
