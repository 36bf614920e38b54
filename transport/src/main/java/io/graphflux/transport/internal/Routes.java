package io.graphflux.transport.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.IpcFraming;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.SampleBlock;
import io.graphflux.sample.internal.SeedTable;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** A worker's HTTP face. */
public final class Routes
    implements BiFunction<HttpServerRequest, HttpServerResponse, Publisher<Void>> {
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

  private final SampleService service;

  public Routes(SampleService service) {
    this.service = service;
  }

  @Override
  public Publisher<Void> apply(HttpServerRequest request, HttpServerResponse response) {
    return Mono.defer(() -> route(request, response))
        .onErrorResume(failure -> refuse(response, failure));
  }

  private Mono<Void> route(HttpServerRequest request, HttpServerResponse response) {

    QueryStringDecoder uri = new QueryStringDecoder(request.uri());
    Matcher batch = BATCH.matcher(uri.path());
    if (batch.matches()) {
      allow(HttpMethod.GET, request, response);
      return batch(
          uri,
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
                        + ". Store long lists of seeds as a split."))
        .map(
            body -> {
              Plan plan = Plan.fromJson(new String(body, UTF_8));
              checkVersions(uri);
              return Bodies.withMemory(() -> service.accept(plan));
            });
  }

  private Mono<String> table(String hash, HttpServerRequest request) {
    return body(request, SeedTableIpc.LARGEST, UploadedTable::tooLarge)
        .map(
            body -> {
              SeedTable table = Bodies.withMemory(() -> UploadedTable.read(body, hash));
              service.accept(table);
              return Json.newObject()
                  .put("hash", table.hash())
                  .put("rows", table.frame().length())
                  .toString();
            });
  }

  /** A request's body, on a thread that may block. */
  private static Mono<byte[]> body(
      HttpServerRequest request, int limit, Supplier<RuntimeException> tooLarge) {
    String length = request.requestHeaders().get(HttpHeaderNames.CONTENT_LENGTH, "0");
    return Bodies.read(request.receive(), number("Content-Length", length), limit, tooLarge)
        .publishOn(Schedulers.boundedElastic());
  }

  private Mono<Void> batch(
      QueryStringDecoder uri, String planId, long epoch, long number, HttpServerResponse response) {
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
    return service.sample(plan, epoch, number, sample -> sendSample(response, sample));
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

  private static Mono<Void> sendSample(HttpServerResponse response, SampleBlock sample) {
    byte[] schema = sample.schema().message();
    byte[] end = IpcFraming.endOfStream();
    response
        .header(HttpHeaderNames.CONTENT_TYPE, ARROW_STREAM)
        .header(
            HttpHeaderNames.CONTENT_LENGTH,
            Long.toString(schema.length + sample.message().size() + end.length));
    return response
        .sendHeaders()
        .then(
            Mono.<Void>create(
                sink ->
                    response.withConnection(
                        connection -> {
                          Channel channel = connection.channel();
                          // Netty reads the block until the write's future ends, which may be after
                          // a cancellation.
                          if (sample.lifetime().tryPin()) {
                            channel
                                .write(Unpooled.wrappedBuffer(schema))
                                .addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
                            channel
                                .write(Unpooled.wrappedBuffer(sample.message().buffer()))
                                .addListener(written -> sample.lifetime().unpin());
                            channel
                                .writeAndFlush(Unpooled.wrappedBuffer(end))
                                .addListener(written -> sink.success());
                          }
                        })))
        .then();
  }

  private static Mono<Void> refuse(HttpServerResponse response, Throwable failure) {
    if (response.hasSentHeaders()) {
      return hangUp(response);
    }
    HttpResponseStatus status =
        failure instanceof IllegalArgumentException
            ? HttpResponseStatus.BAD_REQUEST
            : HttpResponseStatus.INTERNAL_SERVER_ERROR;
    Refusal refusal =
        failure instanceof Refusal known ? known : new Refusal(status, Messages.reason(failure));
    return sendJson(response.status(refusal.status()), refusal.toJson());
  }

  private static Mono<Void> hangUp(HttpServerResponse response) {
    return Mono.create(
        sink ->
            response.withConnection(
                connection -> connection.channel().close().addListener(closed -> sink.success())));
  }

  private static Mono<Void> sendJson(HttpServerResponse response, String json) {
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
