package io.graphflux.transport.internal.server;

import io.graphflux.internal.DamagedException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.shard.internal.HeldShards;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Refusal;
import io.graphflux.transport.internal.wire.Token;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.function.BiFunction;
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

/**
 * A worker's HTTP handler: it checks the token, dispatches to a route, and turns a failure into an
 * error response.
 */
public final class Routes
    implements BiFunction<HttpServerRequest, HttpServerResponse, Publisher<Void>> {

  private static final Pattern BATCH =
      Pattern.compile(Protocol.PLANS + "/([^/]+)/epochs/([^/]+)/batches/([^/]+)");
  private static final Pattern TABLE = Pattern.compile(Protocol.TABLES + "/([^/]+)");
  private static final Pattern SAMPLES = Pattern.compile(Protocol.PLANS + "/([^/]+)/samples");

  private static final Pattern PROGRAM =
      Pattern.compile(Protocol.PLANS + "/([^/]+)/program(?:/pieces/([^/]+))?");

  private final SampleService service;
  private final ServedGraphs graphs;
  private final PlanRoutes plans;
  private final FeatureRoutes features;
  private final FeedRoutes feed;
  private final LogRoutes log;
  private final ShardRoutes shards;
  private final @Nullable Token token;
  private final boolean onlyMetrics;

  public Routes(
      SampleService service,
      ServedGraphs graphs,
      ShardRoutes shards,
      @Nullable Token token,
      boolean onlyMetrics) {
    this.onlyMetrics = onlyMetrics;
    this.shards = shards;
    this.graphs = graphs;
    Uploads uploads = new Uploads();
    plans = new PlanRoutes(service, uploads);
    features = new FeatureRoutes(service, uploads);
    feed = new FeedRoutes(service);
    log = new LogRoutes();
    this.service = service;
    this.token = token;
  }

  @Override
  public Publisher<Void> apply(HttpServerRequest request, HttpServerResponse response) {
    QueryStringDecoder uri = new QueryStringDecoder(request.uri());
    return Mono.using(
            graphs::pin,
            versions -> route(new Call(request, response, uri, versions)),
            Versions::close)
        .onErrorResume(failure -> refuse(response, failure));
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
              + " with "
              + Setting.TOKEN_FILE
              + " or GRAPHFLUX_TOKEN.");
    }
  }

  private Mono<Void> route(Call call) {
    String path = call.uri().path();
    service.checkNotDraining();
    checkToken(call);
    if (onlyMetrics && !path.equals("/metrics") && !path.equals("/healthz")) {
      throw new Refusal(
          HttpResponseStatus.FORBIDDEN,
          "It serves only /metrics and /healthz. Start it without " + Setting.METRICS_ONLY + ".");
    }
    return switch (path) {
      case Protocol.PLANS -> plans.plan(call.allow(HttpMethod.POST)).flatMap(call::sendJson);
      case Protocol.GRAPH -> graph(call.allow(HttpMethod.GET));
      case Protocol.ROWS -> features.rows(call.allow(HttpMethod.POST));
      case Protocol.FEED -> feed.state(call.allow(HttpMethod.GET));
      case Protocol.LOG -> log.records(call.allow(HttpMethod.GET));
      case Protocol.FILES -> log.list(call.allow(HttpMethod.GET));
      case "/metrics" -> metrics(call.allow(HttpMethod.GET));
      case "/healthz" -> health(call.allow(HttpMethod.GET));
      default -> routeByPattern(call, path);
    };
  }

  private Mono<Void> metrics(Call call) {
    return Metrics.send(
        call.response(), () -> service.metrics() + Metrics.ofFeed(graphs.current().history()));
  }

  /** Anybody may ask, so a worker that needs a token names the damaged file only in its log. */
  private Mono<Void> health(Call call) {
    return Mono.fromRunnable(() -> call.versions().history().checkFiles(FileCheck.READ))
        .subscribeOn(Schedulers.boundedElastic())
        // A replica closes its graph for a while to make a fresh copy, and is well.
        .onErrorComplete(failure -> !(failure instanceof DamagedException))
        .onErrorMap(
            damage -> token != null,
            damage -> {
              LoggerFactory.getLogger(Routes.class).warn("{}", Messages.reason(damage));
              return new DamagedException("The store is damaged. See the worker's log.", damage);
            })
        .then(Mono.defer(() -> call.sendJson("{\"status\":\"ok\"}")));
  }

  private Mono<Void> routeByPattern(Call call, String path) {
    Matcher samples = SAMPLES.matcher(path);
    if (samples.matches()) {
      return plans.query(call.allow(HttpMethod.POST), samples.group(1));
    }
    Matcher batch = BATCH.matcher(path);
    if (batch.matches()) {
      long epoch = Protocol.number("epoch", batch.group(2));
      long number = Protocol.number("batch number", batch.group(3));
      return call.request().method().equals(HttpMethod.POST)
          ? plans.batchOfSeeds(call, batch.group(1), epoch, number)
          : plans.batch(call.allow(HttpMethod.GET), batch.group(1), epoch, number);
    }
    Matcher program = PROGRAM.matcher(path);
    if (program.matches()) {
      return plans.program(call.allow(HttpMethod.GET), program.group(1), program.group(2));
    }
    Matcher table = TABLE.matcher(path);
    if (table.matches()) {
      return plans.table(table.group(1), call.allow(HttpMethod.PUT)).flatMap(call::sendJson);
    }

    if (path.equals(Protocol.SHARDS) || path.startsWith(Protocol.SHARDS + "/")) {
      return call.versions()
          .toSample(call)
          .flatMap(
              found -> {
                HeldShards held = found.graph().shards();
                if (held == null) {
                  throw Refusal.conflict(
                      "Its store is not sharded. Serve the same store on every worker.");
                }
                return shards.route(call, held);
              });
    }
    if (path.startsWith(Protocol.HELD)) {
      return features.held(call.allow(HttpMethod.PUT), path.substring(Protocol.HELD.length()));
    }
    if (path.startsWith(Protocol.FEED_BATCHES)) {
      return feed.batch(
          call.allow(HttpMethod.GET),
          Protocol.number("batch number", path.substring(Protocol.FEED_BATCHES.length())));
    }
    if (path.startsWith(Protocol.FEED_PLANS)) {
      return feed.plan(
          call.allow(HttpMethod.GET),
          Protocol.number("batch number", path.substring(Protocol.FEED_PLANS.length())));
    }
    if (path.startsWith(Protocol.FILES + "/")) {
      return log.file(call.allow(HttpMethod.GET), path.substring(Protocol.FILES.length() + 1));
    }
    throw new Refusal(
        HttpResponseStatus.NOT_FOUND, "There is no route " + Messages.quote(path) + ".");
  }

  private Mono<Void> graph(Call call) {
    return call.parameter("commit")
        .map(commit -> call.versions().at(call, Protocol.number("commit", commit)))
        .orElseGet(() -> call.versions().named(call))
        .publishOn(Schedulers.boundedElastic())
        .flatMap(found -> call.sendJson(service.graph(found).toJson()));
  }

  private static Mono<Void> refuse(HttpServerResponse response, Throwable failure) {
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
    return Call.sendJson(response, refusal.toJson());
  }

  private static Mono<Void> hangUp(HttpServerResponse response) {
    return Mono.create(
        sink ->
            response.withConnection(
                connection -> connection.channel().close().addListener(closed -> sink.success())));
  }
}
