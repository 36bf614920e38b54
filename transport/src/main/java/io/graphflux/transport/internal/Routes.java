package io.graphflux.transport.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.SeedTable;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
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
  static final String GRAPH = "/v1/graph";
  static final String PLANS = "/v1/plans";
  static final String TABLES = "/v1/tables";
  static final String GRAPH_VERSION = "graph";
  static final String SAMPLER_VERSION = "sampler";

  static final String ARROW_STREAM = "application/vnd.apache.arrow.stream";
  private static final Pattern BATCH =
      Pattern.compile(PLANS + "/([^/]+)/epochs/([^/]+)/batches/([^/]+)");
  private static final Pattern TABLE = Pattern.compile(TABLES + "/([^/]+)");
  private static final Pattern NUMBER = Pattern.compile("[0-9]{1,18}");

  private static final int LONGEST_CLIENT = 64;

  /** The bytes of all plans and tables that are being read or checked at once. */
  private static final int MOST_UPLOADING = 512 << 20;

  private final SampleService service;
  private final @Nullable Token token;
  private final Semaphore uploading = new Semaphore(MOST_UPLOADING);

  public Routes(SampleService service, @Nullable Token token) {
    this.service = service;
    this.token = token;
  }

  @Override
  public Publisher<Void> apply(HttpServerRequest request, HttpServerResponse response) {
    return Mono.defer(() -> route(request, response))
        .onErrorResume(failure -> refuse(response, failure));
  }

  private Mono<Void> route(HttpServerRequest request, HttpServerResponse response) {
    QueryStringDecoder uri = new QueryStringDecoder(request.uri());
    service.checkNotDraining();
    String authorization = request.requestHeaders().get(HttpHeaderNames.AUTHORIZATION);
    if (token != null && !uri.path().equals("/healthz") && !token.isIn(authorization)) {
      response.header(HttpHeaderNames.WWW_AUTHENTICATE, "Bearer").keepAlive(false);
      throw new Refusal(
          HttpResponseStatus.UNAUTHORIZED,
          (authorization == null
                  ? "It needs its token. Give that"
                  : "The token is wrong. Give the worker's own")
              + " with --token-file or GRAPHFLUX_TOKEN.");
    }
    Matcher batch = BATCH.matcher(uri.path());
    if (batch.matches()) {
      allow(HttpMethod.GET, request, response);
      return batch(
          uri,
          request,
          batch.group(1),
          number("epoch", batch.group(2)),
          number("batch number", batch.group(3)),
          response);
    }
    Matcher table = TABLE.matcher(uri.path());
    if (table.matches()) {
      allow(HttpMethod.PUT, request, response);
      return table(table.group(1), request).flatMap(json -> sendJson(response, json));
    }
    return switch (uri.path()) {
      case PLANS -> {
        allow(HttpMethod.POST, request, response);
        yield plan(uri, request).flatMap(receipt -> sendJson(response, receipt.toJson()));
      }
      case GRAPH -> {
        allow(HttpMethod.GET, request, response);
        yield sendJson(response, service.graph().toJson());
      }
      case "/metrics" -> {
        allow(HttpMethod.GET, request, response);
        yield response
            .header(HttpHeaderNames.CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")
            .sendByteArray(Mono.just(service.metrics().getBytes(UTF_8)))
            .then();
      }
      case "/healthz" -> {
        allow(HttpMethod.GET, request, response);
        yield sendJson(response, "{\"status\":\"ok\"}");
      }
      default ->
          throw new Refusal(
              HttpResponseStatus.NOT_FOUND,
              "There is no route " + Messages.quote(uri.path()) + ".");
    };
  }

  private Mono<PlanReceipt> plan(QueryStringDecoder uri, HttpServerRequest request) {
    return body(
        request,
        Bodies.LARGEST,
        () ->
            new Refusal(
                HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE,
                "A plan takes at most "
                    + Messages.bytes(Bodies.LARGEST)
                    + ". Store long lists of seeds as a split."),
        body -> {
          Plan plan = Plan.fromJson(new String(body, UTF_8));
          checkVersions(uri);
          return Bodies.withMemory(() -> service.accept(plan));
        });
  }

  private Mono<String> table(String hash, HttpServerRequest request) {
    return body(
        request,
        SeedTableIpc.LARGEST,
        UploadedTable::tooLarge,
        body -> {
          SeedTable table = Bodies.withMemory(() -> UploadedTable.read(body, hash));
          service.accept(table);
          return Json.newObject()
              .put("hash", table.hash())
              .put("rows", table.frame().length())
              .toString();
        });
  }

  /** What a function makes of a request's body, on a thread that may block. */
  private <T> Mono<T> body(
      HttpServerRequest request,
      int limit,
      Supplier<RuntimeException> tooLarge,
      Function<byte[], T> use) {
    boolean chunked = request.requestHeaders().contains(HttpHeaderNames.TRANSFER_ENCODING);
    long length =
        number("Content-Length", request.requestHeaders().get(HttpHeaderNames.CONTENT_LENGTH, "0"));
    if (length > limit) {
      throw tooLarge.get();
    }
    int bytes = chunked ? limit : (int) length;
    if (!uploading.tryAcquire(bytes)) {
      throw Refusal.busy(
          "The worker is reading other plans and tables. Ask again.", Duration.ofSeconds(1));
    }
    return Bodies.read(request.receive(), length, limit, tooLarge)
        .publishOn(Schedulers.boundedElastic())
        .map(use)
        .doFinally(signal -> uploading.release(bytes));
  }

  /** Whose turn a request takes: the name that it gives, or else its host. */
  private static String clientOf(HttpServerRequest request) {
    String name = request.requestHeaders().get(CLIENT, "");
    InetSocketAddress peer = request.remoteAddress();
    return name.isEmpty() && peer != null
        ? peer.getHostString()
        : name.substring(0, Math.min(name.length(), LONGEST_CLIENT));
  }

  /** What a request says of shared memory, if it came from this machine. */
  private static @Nullable String ticketOf(HttpServerRequest request) {
    String ticket = request.requestHeaders().get(ShareNotice.HEADER);
    InetSocketAddress peer = request.remoteAddress();
    return ticket != null && peer != null && ShareNotice.canReach(peer.getAddress())
        ? ticket
        : null;
  }

  private Mono<Void> batch(
      QueryStringDecoder uri,
      HttpServerRequest request,
      String planId,
      long epoch,
      long number,
      HttpServerResponse response) {
    parameter(uri, SAMPLER_VERSION).ifPresent(version -> number("sampler version", version));
    CheckedPlan plan = service.plan(planId);
    checkVersions(uri);
    if (number >= plan.batchCount()) {
      throw new IllegalArgumentException(
          "There is no batch "
              + number
              + ": the plan has "
              + plan.batchCount()
              + " in an epoch, counted from 0.");
    }
    return service.sample(clientOf(request), ticketOf(request), plan, epoch, number, response);
  }

  /** A request that names no version takes this worker's. */
  private void checkVersions(QueryStringDecoder uri) {
    String graph = parameter(uri, GRAPH_VERSION).orElse(service.graph().version());
    long sampler =
        parameter(uri, SAMPLER_VERSION)
            .map(version -> number("sampler version", version))
            .orElse((long) DrawKeys.SAMPLER_VERSION);
    if (!graph.equals(service.graph().version())) {
      throw new Refusal(
          HttpResponseStatus.CONFLICT,
          "It has graph version "
              + service.graph().version()
              + ", not "
              + Messages.quote(graph)
              + ". Serve the same store on every worker.");
    }
    if (sampler != DrawKeys.SAMPLER_VERSION) {
      throw new Refusal(
          HttpResponseStatus.CONFLICT,
          "It has sampler version "
              + DrawKeys.SAMPLER_VERSION
              + ", not "
              + sampler
              + ". Run the same release on every worker.");
    }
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
    return sendJson(response.status(refusal.status()), refusal.toJson());
  }

  private static Mono<Void> hangUp(HttpServerResponse response) {
    return Mono.create(
        sink ->
            response.withConnection(
                connection -> connection.channel().close().addListener(closed -> sink.success())));
  }

  static Mono<Void> sendJson(HttpServerResponse response, String json) {
    return response
        .header(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON)
        .sendByteArray(Mono.just((json + "\n").getBytes(UTF_8)))
        .then();
  }

  private static void allow(
      HttpMethod method, HttpServerRequest request, HttpServerResponse response) {
    if (!request.method().equals(method)) {
      response.header(HttpHeaderNames.ALLOW, method.name());
      throw new Refusal(HttpResponseStatus.METHOD_NOT_ALLOWED, "This route takes " + method + ".");
    }
  }

  private static Optional<String> parameter(QueryStringDecoder uri, String name) {
    return uri.parameters().getOrDefault(name, List.of()).stream().findFirst();
  }

  private static long number(String what, String text) {
    if (!NUMBER.matcher(text).matches()) {
      throw new IllegalArgumentException(
          "The "
              + what
              + " must be a whole number of at most 18 digits, not "
              + Messages.quote(text)
              + ".");
    }
    return Long.parseLong(text);
  }
}
