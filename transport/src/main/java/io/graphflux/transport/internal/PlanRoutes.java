package io.graphflux.transport.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.History;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.SeedTable;
import io.graphflux.stream.internal.QueryPlan;
import io.graphflux.stream.internal.QuerySource;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.http.server.HttpServerRequest;

/** The routes that take plans and seed tables, and give their samples. */
final class PlanRoutes {
  /** A body up to this size is parsed where it arrives, which spares a change of threads. */
  private static final int SMALL_BODY = 16 << 10;

  /** The bytes of all plans and tables that are being read or checked at once. */
  private static final int MOST_UPLOADING = 512 << 20;

  private final SampleService service;
  private final Versions versions;
  private final Semaphore uploading = new Semaphore(MOST_UPLOADING);

  PlanRoutes(SampleService service, Versions versions) {
    this.service = service;
    this.versions = versions;
  }

  Mono<String> plan(Call call) {
    Optional<String> seeds = call.parameter("seeds");
    if (!seeds.orElse("none").equals("none")) {
      throw new IllegalArgumentException("The parameter seeds can only be none.");
    }
    return body(
        call,
        Bodies.LARGEST,
        () ->
            new Refusal(
                HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE,
                "A plan takes at most "
                    + Messages.bytes(Bodies.LARGEST)
                    + ". Store long lists of seeds as a split."),
        body -> {
          Plan plan = Plan.fromJson(new String(body, UTF_8));
          return versions
              .toSample(call)
              .publishOn(Schedulers.boundedElastic())
              .map(
                  version ->
                      Bodies.withMemory(
                          () ->
                              seeds.isPresent()
                                  ? service.acceptForQueries(plan, version)
                                  : service.accept(plan, version).toJson()));
        });
  }

  Mono<Void> query(Call call, String planId) {
    return body(
            call,
            Bodies.LARGEST,
            () -> new Refusal(HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE, QueryJson.tooLarge()),
            body -> Mono.just(Bodies.withMemory(() -> QueryJson.read(body))))
        .flatMap(
            query -> {
              QueryPlan plan = service.queryPlan(planId);
              return versions
                  .toSample(call)
                  .flatMap(
                      named ->
                          query.commit().isPresent()
                              ? versions.at(call, query.commit().getAsLong())
                              : Mono.just(named))
                  .flatMap(
                      version ->
                          service.sample(
                              call,
                              null,
                              plan,
                              order -> {
                                call.response().header(Routes.GRAPH_HEADER, version.text());
                                return plan.sample(
                                        versions.history(),
                                        query.withCommit(version.commit()),
                                        service.threads(),
                                        order)
                                    .map(QuerySource.Answer::block);
                              }));
            });
  }

  Mono<String> table(String hash, Call call) {
    return body(
        call,
        SeedTableIpc.LARGEST,
        UploadedTable::tooLarge,
        body -> {
          SeedTable table = Bodies.withMemory(() -> UploadedTable.read(body, hash));
          service.accept(table);
          return Mono.just(
              Json.newObject()
                  .put("hash", table.hash())
                  .put("rows", table.frame().length())
                  .toString());
        });
  }

  /**
   * What a function makes of a request's body, on a thread that may block unless the body is small.
   */
  private <T> Mono<T> body(
      Call call, int limit, Supplier<RuntimeException> tooLarge, Function<byte[], Mono<T>> use) {
    HttpServerRequest request = call.request();
    boolean chunked = request.requestHeaders().contains(HttpHeaderNames.TRANSFER_ENCODING);
    long length =
        Call.number(
            "Content-Length", request.requestHeaders().get(HttpHeaderNames.CONTENT_LENGTH, "0"));
    if (length > limit) {
      throw tooLarge.get();
    }
    int bytes = chunked ? limit : (int) length;
    if (!uploading.tryAcquire(bytes)) {
      throw Refusal.busy(
          "The worker is reading other plans and tables. Ask again.", Duration.ofSeconds(1));
    }
    Mono<byte[]> read = Bodies.read(request.receive(), length, limit, tooLarge);
    return (bytes <= SMALL_BODY ? read : read.publishOn(Schedulers.boundedElastic()))
        .flatMap(use)
        .doFinally(signal -> uploading.release(bytes));
  }

  Mono<Void> batch(Call call, String planId, long epoch, long number) {
    call.sampler();
    History history = versions.history();
    if (!history.isLive()) {
      // An unknown plan is told before another version.
      service.plan(planId, history.latest());
    }
    return versions
        .toSample(call)
        .flatMap(
            version -> {
              CheckedPlan plan = service.plan(planId, version);
              if (number >= plan.batchCount()) {
                throw new IllegalArgumentException(
                    "There is no batch "
                        + number
                        + ": the plan has "
                        + plan.batchCount()
                        + " in an epoch, counted from 0.");
              }
              return service.sample(
                  call,
                  call.ticket(),
                  plan,
                  order -> service.threads().sample(plan, epoch, number, order));
            });
  }
}
