package io.graphflux.transport.internal.server;

import io.graphflux.GraphFluxException;
import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.internal.Json;
import io.graphflux.internal.Startup;
import io.graphflux.live.internal.History;
import io.graphflux.memory.internal.FreeMemory;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.Samplers;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.SeedTable;
import io.graphflux.shard.internal.HeldShards;
import io.graphflux.stream.Flow;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.FeedState;
import io.graphflux.stream.internal.source.QueryPlan;
import io.graphflux.stream.internal.source.SampleJob;
import io.graphflux.stream.internal.source.SamplerThreads;
import io.graphflux.stream.internal.source.Stage;
import io.graphflux.stream.internal.window.Meters;
import io.graphflux.transport.internal.wire.GraphReport;
import io.graphflux.transport.internal.wire.PlanReceipt;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Refusal;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.http.server.HttpServerResponse;

/**
 * What a worker does, apart from routing: it remembers a few plans and seed tables, and makes their
 * samples.
 */
public final class SampleService implements AutoCloseable {
  private static final long WORTH_A_COLLECTION = 64 << 20;
  private static final AtomicInteger SERVICES = new AtomicInteger();

  private final SamplerThreads threads;
  private final List<Sampler> samplers;
  private final PlanCache cache;
  private final PrometheusMeterRegistry prometheus =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Meters meters;
  private final Turns turns;
  private final Segments segments;

  /** {@code tableBytes} bounds the seed tables that are remembered. */
  public SampleService(ServedGraphs graphs, Flow flow, long tableBytes) {
    Startup.checkJvm();
    // Two samplers of one name are told at the start, and not to the first client.
    Samplers.byName(flow.samplers());
    // Copies of edges count against the limit on direct memory, which by default is the heap's.
    cache = new PlanCache(tableBytes, Runtime.getRuntime().maxMemory() / 2);
    graphs.onFree(this::forget);
    threads = new SamplerThreads(flow.threads());
    samplers = flow.samplers();
    CompositeMeterRegistry registries = new CompositeMeterRegistry().add(prometheus);
    flow.registry().ifPresent(registries::add);
    meters =
        new Meters(
            registries,
            "graphflux.worker",
            Tags.of("worker", Integer.toString(SERVICES.getAndIncrement())));
    turns = new Turns(flow.threads(), flow.memory(), meters);
    // At a container's limit the kernel kills a process sooner than it refuses memory.
    segments = new Segments(Math.min(flow.memory(), FreeMemory.bytes() / 4), meters);
  }

  /** Only a collection frees the copies of the edges, and an idle JVM runs none. */
  private void forget(History freed) {
    if (cache.forgetPlans(freed::equals) >= WORTH_A_COLLECTION) {
      Schedulers.boundedElastic().schedule(System::gc);
    }
  }

  GraphReport graph(Versions.Found found) {
    HeldShards held = found.graph().shards();
    History history = found.history();
    return new GraphReport(
        found.snapshot().info(),
        history.isLive(),
        history.latest().commit(),
        history.oldest().commit(),
        held == null || held.numbers().size() == held.layout().shardCount()
            ? 0
            : held.layout().shardCount());
  }

  public Meters meters() {
    return meters;
  }

  int threads() {
    return threads.count();
  }

  /** Checks a plan, which may block while its columns are preloaded. */
  PlanReceipt accept(Plan plan, Versions.Found found) {
    Optional<SeedTable> table = plan.spec().find(PlanKey.SEED_TABLE).map(cache::table);
    Plan whole = table.map(plan::with).orElse(plan);
    EdgeCopies copies = new EdgeCopies();
    Snapshot snapshot = found.snapshot().telling(copies::add);
    CheckedPlan checked =
        withRoom(() -> CheckedPlan.of(whole, snapshot, Samplers.find(plan, samplers)));
    cache.add(checked, found, table, copies);
    meters.count("plans", 1);
    return new PlanReceipt(
        checked.id(),
        checked.batchCount(),
        checked.schema(),
        found.version().text(),
        checked.identity().reads(),
        DrawKeys.SAMPLER_VERSION,
        checked.samplerVersion(),
        threads.count(),
        checked.notices());
  }

  /** A plan that does not fit beside those that are remembered may fit without them. */
  private <T> T withRoom(Supplier<T> check) {
    try {
      return check.get();
    } catch (GraphFluxException e) {
      if (!(e.getCause() instanceof OutOfMemoryError)) {
        throw e;
      }
      cache.forgetPlans(history -> true);
      return check.get();
    }
  }

  void accept(SeedTable table) {
    cache.add(table);
  }

  void accept(HeldRows held) {
    cache.add(held);
  }

  /** Checks a plan for seeds on demand, which may block too, and gives its receipt. */
  String acceptForQueries(Plan plan, Versions.Found found) {
    EdgeCopies copies = new EdgeCopies();
    Snapshot snapshot = found.snapshot().telling(copies::add);
    QueryPlan checked =
        withRoom(() -> new QueryPlan(plan, snapshot, Samplers.find(plan, samplers)));
    cache.add(checked, found.history(), copies);
    meters.count("plans", 1);
    return Json.newObject()
        .put("id", checked.id())
        .put("graph", found.version().text())
        .put("sampler", DrawKeys.SAMPLER_VERSION)
        .put("sampler_version", checked.samplerVersion())
        .put("threads", threads.count())
        .toString();
  }

  void checkKnown(String id) {
    cache.checkKnown(id);
  }

  CheckedPlan plan(String id, Versions.Found found) {
    return cache.plan(id, found);
  }

  QueryPlan queryPlan(String id, History history) {
    return cache.queryPlan(id, history);
  }

  /**
   * Makes a sample in a client's turn, and sends it, or a notice of it if the client gave a {@code
   * ticket} for shared memory. Its block closes when the sending ends, however it ends. Samples of
   * one {@code kind} are expected to be of like size.
   */
  Mono<Void> sample(
      Call call, @Nullable String ticket, Object kind, long queuedNanos, Supplier<SampleJob> job) {
    HeldRows held = cache.heldRows(call.request().requestHeaders().get(Protocol.HELD_HEADER, ""));
    return turns.take(
        call.client(),
        held.isEmpty() ? kind : held,
        turn ->
            Mono.using(
                () -> new SharingRequester(turn, segments, ticket, held),
                requester -> {
                  requester.spent(Stage.QUEUE, queuedNanos);
                  return threads
                      .sample(job, requester)
                      .switchIfEmpty(Mono.error(this::full))
                      .flatMap(answer -> send(answer, turn, requester, call));
                },
                SharingRequester::close));
  }

  private Mono<Void> send(Answer answer, Turns.Turn turn, SharingRequester requester, Call call) {
    SampleBlock sample = answer.block();
    HttpServerResponse response =
        call.response().header(Protocol.GRAPH_HEADER, answer.graphVersion());
    Answer.InFeed inFeed = answer.inFeed();
    if (inFeed != null) {
      FeedState state = inFeed.state();
      response
          .header(Protocol.SEEDS_HEADER, inFeed.seedsBefore() + "," + inFeed.recordedSeeds())
          .header(
              Protocol.FEED_HEADER, state.batches() + "," + state.oldest() + "," + state.seeds());
    }
    long start = System.nanoTime();
    long bytes = sample.message().size();
    response.header(Protocol.TIMING_HEADER, SampleSender.timing(turn.made()));
    if (!requester.held().isEmpty()) {
      response.header(Protocol.HELD_HEADER, requester.held().hash());
    }
    return requester
        .lend(bytes)
        .map(
            notice -> {
              meters.count("shared.batches", 1);
              return call.sendJson(notice.toJson());
            })
        .orElseGet(() -> SampleSender.send(response, sample, turn))
        .doOnSuccess(
            sent -> {
              meters.time(Stage.TRANSFER, System.nanoTime() - start);
              meters.count("batches", 1);
              meters.count("bytes", bytes);
            });
  }

  private Refusal full() {
    meters.count("refusals", "memory");
    return Refusal.busy(
        "The worker's memory budget is full. Ask again, or raise its --memory.", Duration.ZERO);
  }

  void checkNotDraining() {
    turns.checkNotDraining();
  }

  /** Prometheus text. */
  String metrics() {
    return prometheus.scrape();
  }

  public void drain(Duration patience) throws InterruptedException {
    turns.drain(patience);
  }

  public int blocksInUse() {
    return turns.blocksInUse();
  }

  @Override
  public void close() {
    turns.close();
    threads.close();
    segments.close();
    meters.close();
    prometheus.close();
  }
}
