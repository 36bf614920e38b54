package io.graphflux.transport.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.internal.Messages;
import io.graphflux.internal.SettingException;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.transport.internal.wire.Bodies;
import io.graphflux.transport.internal.wire.PlanReceipt;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Refusal;
import io.graphflux.transport.internal.wire.SeedTableIpc;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Gives workers a plan, and its seed table to those that lack it. */
final class PlanSender {
  static final String SAME_CODE =
      "Run the same release on every worker, with the same jars of samplers.";

  /** Other clients' tables may push this one out before the plan that follows it. */
  private static final int MOST_UPLOADS = 3;

  private final byte[] plan;
  private final @Nullable SeedTableIpc table;
  private final Map<WorkerClient, Flux<PlanReceipt>> underWay = new ConcurrentHashMap<>();

  /**
   * Checks what can be checked with no worker.
   *
   * @throws IllegalArgumentException if the plan or its table is past the limit
   */
  PlanSender(Plan plan) {
    this.plan = plan.toJson().getBytes(UTF_8);
    if (this.plan.length > Bodies.LARGEST) {
      throw new IllegalArgumentException(
          "A plan for workers takes at most "
              + Messages.bytes(Bodies.LARGEST)
              + ". Store long lists of seeds as a split.");
    }
    if (plan.spec().has(PlanKey.SEED_TABLE) && plan.table().isEmpty()) {
      throw new SettingException(
          PlanKey.SEED_TABLE + ": The plan holds only its table's hash. Give the table too.");
    }
    table = plan.table().map(SeedTableIpc::new).orElse(null);
  }

  /** Sends the plan for this version of the graph and, unless that is null, of the sampler. */
  Mono<PlanReceipt> send(WorkerClient worker, String graph, @Nullable Integer sampler) {
    Mono<PlanReceipt> post = worker.plan(plan, graph, sampler);
    SeedTableIpc seeds = table;
    if (seeds == null) {
      return post;
    }
    Mono<Void> upload =
        Mono.fromCallable(() -> Bodies.withMemory(seeds::toBytes))
            .subscribeOn(Schedulers.boundedElastic())
            .flatMap(
                stream ->
                    worker.put(
                        Protocol.TABLES + "/" + seeds.hash(), Protocol.ARROW_STREAM, stream));
    return post.retryWhen(
        Refusal.retry(HttpResponseStatus.NOT_FOUND, MOST_UPLOADS)
            .doBeforeRetryAsync(signal -> upload));
  }

  /**
   * All requests in flight learn at once that a worker forgot the plan, and share one sending,
   * which ends with the last of them.
   */
  Mono<Void> sendAgain(WorkerClient worker, PlanReceipt pinned) {
    return underWay
        .computeIfAbsent(
            worker,
            absent ->
                send(worker, pinned.graph(), pinned.sampler())
                    .doOnTerminate(() -> underWay.remove(worker))
                    .doOnCancel(() -> underWay.remove(worker))
                    // As a value, since Reactor logs an error that comes after the last has left.
                    .materialize()
                    .flux()
                    .share()
                    .dematerialize())
        .then();
  }

  /**
   * The plan with the version of its sampler that the workers have, so that one with another
   * refuses it.
   */
  static Plan pinned(Plan plan, @Nullable Integer samplerVersion) {
    return samplerVersion == null ? plan : plan.with(PlanKey.SAMPLER_VERSION, samplerVersion);
  }

  /** What tells apart workers whose samplers differ. */
  static String describe(Plan plan, int samplerVersion) {
    return "version " + samplerVersion + " of the sampler " + plan.spec().get(PlanKey.SAMPLER);
  }
}
