package io.graphflux.transport.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.History;
import io.graphflux.live.internal.Version;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.SeedTable;
import io.graphflux.stream.internal.QueryPlan;
import io.graphflux.stream.internal.QuerySource;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.channel.AbortedException;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** A worker's HTTP face. */
public final class Routes
    implements BiFunction<HttpServerRequest, HttpServerResponse, Publisher<Void>> {
  /** How long a connection may lie unused, or a request take to arrive. */
  public static final Duration LONGEST_IDLE = Duration.ofMinutes(5);

  static final String CLIENT = "GraphFlux-Client";
  static final String WAIT = "GraphFlux-Wait";
  static final String GRAPH_HEADER = "GraphFlux-Graph";
  static final String SINCE = "since";
  static final String GRAPH = "/v1/graph";
  static final String PLANS = "/v1/plans";
  static final String TABLES = "/v1/tables";
  static final String GRAPH_VERSION = "graph";
  static final String SAMPLER_VERSION = "sampler";

  static final String ARROW_STREAM = "application/vnd.apache.arrow.stream";
  private static final Pattern BATCH =
      Pattern.compile(PLANS + "/([^/]+)/epochs/([^/]+)/batches/([^/]+)");
  private static final Pattern TABLE = Pattern.compile(TABLES + "/([^/]+)");
  private static final Pattern SAMPLES = Pattern.compile(PLANS + "/([^/]+)/samples");

  /** A body up to this size is parsed where it arrives, which spares a change of threads. */
  private static final int SMALL_BODY = 16 << 10;

  /** The bytes of all plans and tables that are being read or checked at once. */
  private static final int MOST_UPLOADING = 512 << 20;

  private final SampleService service;
  private final Versions versions;
  private final FeedRoutes feed;
  private final LogRoutes log;
  private final @Nullable ShardRoutes shards;
  private final @Nullable Token token;
  private final Semaphore uploading = new Semaphore(MOST_UPLOADING);

  public Routes(
      SampleService service,
      Versions versions,
      @Nullable ShardRoutes shards,
      @Nullable Token token) {
    this.shards = shards;
    this.versions = versions;
    feed = new FeedRoutes(service, versions);
    log = new LogRoutes(versions);
    this.service = service;
    this.token = token;
  }

  @Override
  public Publisher<Void> apply(HttpServerRequest request, HttpServerResponse response) {
    Call call = new Call(request, response, new QueryStringDecoder(request.uri()));
    return Mono.defer(() -> route(call)).onErrorResume(failure -> refuse(call, failure));
  }

  private void checkToken(Call call) {
    String authorization = call.request().requestHeaders().get(HttpHeaderNames.AUTHORIZATION);
    if (token != null && !call.uri().path().equals("/healthz") && !token.isIn(authorization)) {
      call.response().header(HttpHeaderNames.WWW_AUTHENTICATE, "Bearer").keepAlive(false);
      throw new Refusal(
          HttpResponseStatus.UNAUTHORIZED,
          (authorization == null
                  ? "It needs its token. Give that"
                  : "The token is wrong. Give the worker's own")
              + " with --token-file or GRAPHFLUX_TOKEN.");
    }
  }

  private Mono<Void> route(Call call) {
    String path = call.uri().path();
    service.checkNotDraining();
    checkToken(call);
    return switch (path) {
      case PLANS -> plan(call.allow(HttpMethod.POST)).flatMap(call::sendJson);
      case GRAPH -> graph(call.allow(HttpMethod.GET));
      case FeedRoutes.FEED -> feed.state(call.allow(HttpMethod.GET));
      case LogRoutes.LOG -> log.records(call.allow(HttpMethod.GET));
      case LogRoutes.FILES -> log.list(call.allow(HttpMethod.GET));
      case "/metrics" ->
          call.allow(HttpMethod.GET)
              .response()
              .header(HttpHeaderNames.CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")
              .sendByteArray(Mono.just(service.metrics().getBytes(UTF_8)))
              .then();
      case "/healthz" -> call.allow(HttpMethod.GET).sendJson("{\"status\":\"ok\"}");
      default -> routeByPattern(call, path);
    };
  }

  private Mono<Void> routeByPattern(Call call, String path) {
    Matcher samples = SAMPLES.matcher(path);
    if (samples.matches()) {
      return query(call.allow(HttpMethod.POST), samples.group(1));
    }
    Matcher batch = BATCH.matcher(path);
    if (batch.matches()) {
      return batch(
          call.allow(HttpMethod.GET),
          batch.group(1),
          Call.number("epoch", batch.group(2)),
          Call.number("batch number", batch.group(3)));
    }
    Matcher table = TABLE.matcher(path);
    if (table.matches()) {
      return table(table.group(1), call.allow(HttpMethod.PUT)).flatMap(call::sendJson);
    }

    if (path.equals(ShardRoutes.SHARDS) || path.startsWith(ShardRoutes.SHARDS + "/")) {
      return version(call)
          .flatMap(
              version -> {
                if (shards == null) {
                  throw Refusal.conflict(
                      "Its store is not sharded. Serve the same store on every worker.");
                }
                return shards.route(call);
              });
    }
    if (path.startsWith(FeedRoutes.BATCHES)) {
      return feed.batch(
          call.allow(HttpMethod.GET),
          Call.number("batch number", path.substring(FeedRoutes.BATCHES.length())));
    }
    if (path.startsWith(LogRoutes.FILES + "/")) {
      return log.file(call.allow(HttpMethod.GET), path.substring(LogRoutes.FILES.length() + 1));
    }
    throw new Refusal(
        HttpResponseStatus.NOT_FOUND, "There is no route " + Messages.quote(path) + ".");
  }

  private Mono<Void> graph(Call call) {
    return call.parameter("commit")
        .map(commit -> versions.at(call, Call.number("commit", commit)))
        .orElseGet(() -> versions.named(call))
        .publishOn(Schedulers.boundedElastic())
        .flatMap(version -> call.sendJson(service.graph(version).toJson()));
  }

  private Mono<String> plan(Call call) {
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
          return version(call)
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

  private Mono<Version> version(Call call) {
    call.sampler();
    return versions
        .since(call)
        .then(Mono.defer(() -> versions.named(call)))
        .doOnNext(version -> call.checkSampler());
  }

  private Mono<Void> query(Call call, String planId) {
    return body(
            call,
            Bodies.LARGEST,
            () -> new Refusal(HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE, QueryJson.tooLarge()),
            body -> Mono.just(Bodies.withMemory(() -> QueryJson.read(body))))
        .flatMap(
            query -> {
              QueryPlan plan = service.queryPlan(planId);
              return version(call)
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
                                call.response().header(GRAPH_HEADER, version.text());
                                return plan.sample(
                                        versions.history(),
                                        query.withCommit(version.commit()),
                                        service.threads(),
                                        order)
                                    .map(QuerySource.Answer::block);
                              }));
            });
  }

  private Mono<String> table(String hash, Call call) {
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

  private Mono<Void> batch(Call call, String planId, long epoch, long number) {
    call.sampler();
    History history = versions.history();
    if (!history.isLive()) {
      // An unknown plan is told before another version.
      service.plan(planId, history.latest());
    }
    return version(call)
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

  private static Mono<Void> refuse(Call call, Throwable failure) {
    HttpServerResponse response = call.response();
    if (response.hasSentHeaders() || failure instanceof AbortedException) {
      return hangUp(response);
    }
    Refusal refusal = Refusal.of(failure);
    if (Refusal.has(HttpResponseStatus.SERVICE_UNAVAILABLE, refusal)) {
      response.header(
          HttpHeaderNames.RETRY_AFTER,
          Long.toString(refusal.retryAfter().plusMillis(999).toSeconds()));
    }
    if (Refusal.has(HttpResponseStatus.INTERNAL_SERVER_ERROR, refusal)) {
      LoggerFactory.getLogger(Routes.class).warn("A request failed: {}", refusal.getMessage());
    }
    response.status(refusal.status()).responseHeaders().remove(HttpHeaderNames.CONTENT_LENGTH);
    return call.sendJson(refusal.toJson());
  }

  private static Mono<Void> hangUp(HttpServerResponse response) {
    return Mono.create(
        sink ->
            response.withConnection(
                connection -> connection.channel().close().addListener(closed -> sink.success())));
  }
}
