package io.graphflux.transport.internal.client;

import io.graphflux.GraphFluxException;
import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.internal.Json;
import io.graphflux.transport.internal.wire.Bodies;
import io.graphflux.transport.internal.wire.ChecksumReader;
import io.graphflux.transport.internal.wire.GraphReport;
import io.graphflux.transport.internal.wire.PlanReceipt;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Refusal;
import io.graphflux.transport.internal.wire.ShareNotice;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringEncoder;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.timeout.WriteTimeoutHandler;
import io.netty.resolver.NoopAddressResolverGroup;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;
import reactor.util.context.Context;
import reactor.util.retry.Retry;

/** The HTTP client for one worker. */
public final class WorkerClient {
  /**
   * Large enough to spare system calls. A read passes through the kernel's buffer, Netty's and the
   * block, and all three should fit in a core's cache of 512 KiB.
   */
  private static final int LARGEST_READ = 128 << 10;

  private static final int PIECE = 16 << 10;

  /** A worker that is never silent, and yet not done after so many timeouts, has failed too. */
  private static final int TIMEOUTS_TO_DEADLINE = 30;

  /**
   * A request that has ended or was cancelled may still fail, which Reactor would log as an error.
   */
  static final Context QUIET =
      Context.of(
          "reactor.onErrorDropped.local",
          (Consumer<Throwable>)
              late ->
                  LoggerFactory.getLogger(WorkerClient.class)
                      .debug("A request failed after its end", late));

  /** For what is asked before a loader has its failover. */
  private static final Retry ONCE_MORE =
      Retry.max(2)
          .filter(ChecksumReader.Damaged.class::isInstance)
          .onRetryExhaustedThrow((spec, signal) -> signal.failure());

  private final Endpoint endpoint;
  private final Duration timeout;
  private final HttpClient http;
  private final SampleClient samples;

  @SuppressWarnings(
      "deprecation") // The decoder still cuts bodies at maxChunkSize, 8 KiB by default.
  WorkerClient(
      Endpoint endpoint, ClientSettings settings, String clientId, ConnectionProvider connections) {
    this.endpoint = endpoint;
    timeout = settings.timeout();

    HttpClient plain =
        HttpClient.create(connections)
            .remoteAddress(endpoint::socket)
            .doOnChannelInit((observer, channel, peer) -> ChecksumReader.addTo(channel))
            .headers(
                headers -> {
                  headers.set(Protocol.CLIENT_HEADER, clientId);
                  // So that a worker that waits for a commit is not taken for a silent one.
                  headers.set(Protocol.WAIT_HEADER, timeout.toMillis() / 2);
                  Optional.ofNullable(settings.token())
                      .ifPresent(
                          token -> headers.set(HttpHeaderNames.AUTHORIZATION, token.header()));
                })
            // Endpoint looks names up. Doing so here would block a thread that other workers'
            // answers need.
            .resolver(NoopAddressResolverGroup.INSTANCE)
            .option(
                ChannelOption.CONNECT_TIMEOUT_MILLIS,
                (int) Math.min(timeout.toMillis(), Integer.MAX_VALUE))
            .option(
                // The older spelling, which Netty 4.1 in Spring Boot 3 has too.
                ChannelOption.RCVBUF_ALLOCATOR,
                new AdaptiveRecvByteBufAllocator(64, 64 << 10, LARGEST_READ))
            .httpResponseDecoder(decoder -> decoder.maxChunkSize(LARGEST_READ))
            .responseTimeout(timeout);
    SslContext tls = settings.tls();
    http =
        tls == null ? plain : plain.secure(spec -> spec.sslContext(tls).handshakeTimeout(timeout));
    samples =
        new SampleClient(
            this,
            http,
            settings.sharedMemory() && ShareNotice.canReach(endpoint.socket().getAddress()));
  }

  SampleClient samples() {
    return samples;
  }

  public Endpoint endpoint() {
    return endpoint;
  }

  public Mono<GraphReport> graph(OptionalLong commit) {
    return get(Protocol.GRAPH + (commit.isPresent() ? "?commit=" + commit.getAsLong() : ""))
        .map(GraphReport::read);
  }

  public Mono<Json> get(String uri) {
    return get(uri, Bodies.LARGEST).map(Json::parse);
  }

  public Mono<byte[]> get(String uri, int limit) {
    return http.get()
        .uri(uri)
        .response((response, body) -> Answers.read(response, body, limit))
        .single()
        .retryWhen(ONCE_MORE)
        .transform(this::inTime);
  }

  /** A body of any size, in pieces. */
  public Flux<byte[]> download(String uri) {
    return http.get()
        .uri(uri)
        .response(
            (response, body) ->
                response.status().equals(HttpResponseStatus.OK)
                    ? body.asByteArray()
                    : Answers.read(response, body, Bodies.LARGEST))
        .contextWrite(QUIET);
  }

  Mono<Json> post(String uri, byte[] json) {
    return posting(uri, Protocol.JSON, json)
        .response(Answers::readJson)
        .single()
        .retryWhen(ONCE_MORE)
        .transform(this::inTime);
  }

  HttpClient.ResponseReceiver<?> posting(String uri, String type, byte[] body) {
    return posting(http, uri, type, body);
  }

  static HttpClient.ResponseReceiver<?> posting(
      HttpClient client, String uri, String type, byte[] body) {
    return client
        .post()
        .uri(uri)
        .send(
            (request, out) -> {
              request.header(HttpHeaderNames.CONTENT_TYPE, type);
              return out.sendByteArray(Mono.just(body));
            });
  }

  /** Sends a plan for this version of the graph and, unless that is null, of the sampler. */
  Mono<PlanReceipt> plan(byte[] plan, String graph, @Nullable Integer sampler) {
    return post(versioned(Protocol.PLANS, graph, sampler), plan).map(PlanReceipt::read);
  }

  /** Sends a body in pieces, so that a worker that stops reading counts as silent. */
  Mono<Void> put(String uri, String type, byte[] stream) {
    Flux<ByteBuf> pieces =
        Flux.range(0, (stream.length + PIECE - 1) / PIECE)
            .map(
                i ->
                    Unpooled.wrappedBuffer(
                        stream, i * PIECE, Math.min(PIECE, stream.length - i * PIECE)));
    return http.headers(
            headers ->
                headers
                    .set(HttpHeaderNames.CONTENT_TYPE, type)
                    .setInt(HttpHeaderNames.CONTENT_LENGTH, stream.length))
        .doOnRequest(
            (request, connection) ->
                connection.addHandlerFirst(
                    new WriteTimeoutHandler(timeout.toMillis(), TimeUnit.MILLISECONDS)))
        .put()
        .uri(uri)
        .send(pieces)
        .response(Answers::readJson)
        .then()
        .transform(this::inTime);
  }

  Duration deadline() {
    return timeout.multipliedBy(TIMEOUTS_TO_DEADLINE);
  }

  /** A pool watches the deadline itself, since a timer for each sample would wake a thread. */
  <T> Mono<T> inTime(Mono<T> answer) {
    return answer.timeout(deadline()).contextWrite(QUIET);
  }

  /** A failure of this worker's, as one line that names it. The loader's own pass unchanged. */
  public RuntimeException explain(Throwable failure) {
    if (failure instanceof GraphFluxException own && !(failure instanceof Refusal)) {
      return own;
    }
    return new GraphFluxException(
        "Worker " + endpoint + ": " + Failures.describe(failure, timeout), failure);
  }

  static String versioned(String path, String graph, @Nullable Integer sampler) {
    QueryStringEncoder uri = new QueryStringEncoder(path);
    uri.addParam(Protocol.GRAPH_VERSION, graph);
    if (sampler != null) {
      uri.addParam(Protocol.SAMPLER_VERSION, sampler.toString());
    }
    return uri.toString();
  }

  /** The parameters of requests for any version that follows this one, and for this sampler. */
  static String since(String version) {
    QueryStringEncoder uri = new QueryStringEncoder("");
    uri.addParam(Protocol.SINCE, version);
    uri.addParam(Protocol.SAMPLER_VERSION, Integer.toString(DrawKeys.SAMPLER_VERSION));
    return uri.toString();
  }
}
