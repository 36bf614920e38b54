package io.graphflux.transport.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.GraphInfoJson;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Region;
import io.graphflux.sample.internal.SampleBlock;
import io.graphflux.stream.internal.Adopter;
import io.graphflux.stream.internal.Order;
import io.graphflux.stream.internal.Stage;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringEncoder;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.timeout.TimeoutException;
import io.netty.handler.timeout.WriteTimeoutHandler;
import io.netty.resolver.NoopAddressResolverGroup;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.client.HttpClientResponse;
import reactor.netty.http.client.PrematureCloseException;
import reactor.netty.resources.ConnectionProvider;
import reactor.util.context.Context;

/** The requests that one worker answers. */
final class WorkerClient {
  /** Large enough to spare system calls, small enough to be copied to the block from the cache. */
  private static final int LARGEST_READ = 256 << 10;

  /** A segment may have been out of reach only because its worker had just ended. */
  private static final Duration UNSHARED = Duration.ofSeconds(30);

  private static final int PIECE = 16 << 10;
  private static final String JSON = "application/json";

  /** A worker that is never silent, and yet not done after so many timeouts, has failed too. */
  private static final int TIMEOUTS_TO_DEADLINE = 30;

  private static final Pattern TIMING =
      Pattern.compile("(queue|sample|gather);dur=([0-9]{1,9}(?:\\.[0-9]{1,9})?)");

  /**
   * A request that has ended or was cancelled may still fail, which Reactor would log as an error.
   */
  private static final Context QUIET =
      Context.of(
          "reactor.onErrorDropped.local",
          (Consumer<Throwable>)
              late ->
                  LoggerFactory.getLogger(WorkerClient.class)
                      .debug("A request failed after its end", late));

  private final Endpoint endpoint;
  private final Duration timeout;
  private final HttpClient http;
  private final boolean mayShare;
  private volatile long shareFrom = System.nanoTime();

  @SuppressWarnings(
      "deprecation") // The decoder still cuts bodies at maxChunkSize, 8 KiB by default.
  WorkerClient(
      Endpoint endpoint, ClientSettings settings, String clientId, ConnectionProvider connections) {
    this.endpoint = endpoint;
    timeout = settings.timeout();
    mayShare = settings.sharedMemory() && ShareNotice.canReach(endpoint.socket().getAddress());
    HttpClient plain =
        HttpClient.create(connections)
            .remoteAddress(endpoint::socket)
            .headers(
                headers -> {
                  headers.set(Routes.CLIENT, clientId);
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
                ChannelOption.RECVBUF_ALLOCATOR,
                new AdaptiveRecvByteBufAllocator(64, 64 << 10, LARGEST_READ))
            .httpResponseDecoder(decoder -> decoder.maxChunkSize(LARGEST_READ))
            .responseTimeout(timeout);
    SslContext tls = settings.tls();
    http =
        tls == null ? plain : plain.secure(spec -> spec.sslContext(tls).handshakeTimeout(timeout));
  }

  Endpoint endpoint() {
    return endpoint;
  }

  Mono<GraphInfo> graph() {
    return http.get()
        .uri(Routes.GRAPH)
        .response(WorkerClient::readJson)
        .single()
        .map(GraphInfoJson::read)
        .transform(this::inTime);
  }

  /** Sends a plan for this version of the graph and, unless that is null, of the sampler. */
  Mono<PlanReceipt> plan(byte[] plan, String graph, @Nullable Integer sampler) {
    return http.headers(headers -> headers.set(HttpHeaderNames.CONTENT_TYPE, JSON))
        .post()
        .uri(versioned(Routes.PLANS, graph, sampler))
        .send((request, out) -> out.sendByteArray(Mono.just(plan)))
        .response(WorkerClient::readJson)
        .single()
        .map(PlanReceipt::read)
        .transform(this::inTime);
  }

  /** Sends a seed table in pieces, so that a worker that stops reading counts as silent. */
  Mono<Void> table(String hash, byte[] stream) {
    Flux<ByteBuf> pieces =
        Flux.range(0, (stream.length + PIECE - 1) / PIECE)
            .map(
                i ->
                    Unpooled.wrappedBuffer(
                        stream, i * PIECE, Math.min(PIECE, stream.length - i * PIECE)));
    return http.headers(
            headers ->
                headers
                    .set(HttpHeaderNames.CONTENT_TYPE, Routes.ARROW_STREAM)
                    .setInt(HttpHeaderNames.CONTENT_LENGTH, stream.length))
        .doOnRequest(
            (request, connection) ->
                connection.addHandlerFirst(
                    new WriteTimeoutHandler(timeout.toMillis(), TimeUnit.MILLISECONDS)))
        .put()
        .uri(Routes.TABLES + "/" + hash)
        .send(pieces)
        .response(WorkerClient::readJson)
        .then()
        .transform(this::inTime);
  }

  /** A batch, whose block is claimed once its size is known. */
  Mono<SampleBlock> sample(PlanReceipt plan, GraphInfo graph, Fetch fetch, Fetch.Claim claim) {
    Request request = new Request(plan, graph, fetch, claim);
    return Mono.defer(
            () ->
                (mayShare && System.nanoTime() - shareFrom >= 0
                        ? fetch.order.adopter()
                        : Optional.<Adopter>empty())
                    .map(
                        adopter ->
                            Mono.using(
                                () -> new ShareOffer(adopter, this),
                                offer -> ask(request, offer),
                                ShareOffer::close))
                    .orElseGet(() -> ask(request, null)))
        .onErrorResume(
            ShareOffer.Unreachable.class,
            failure -> {
              shareFrom = System.nanoTime() + UNSHARED.toNanos();
              LoggerFactory.getLogger(WorkerClient.class)
                  .debug("Worker {} cannot share memory with this process", endpoint, failure);
              return ask(request, null);
            })
        .transform(this::inTime);
  }

  private record Request(PlanReceipt plan, GraphInfo graph, Fetch fetch, Fetch.Claim claim) {}

  private Mono<SampleBlock> ask(Request request, @Nullable ShareOffer offer) {
    PlanReceipt plan = request.plan;
    Fetch fetch = request.fetch;
    String path =
        Routes.PLANS + "/" + plan.id() + "/epochs/" + fetch.epoch + "/batches/" + fetch.number;
    return (offer == null ? http : http.headers(all -> all.set(ShareNotice.HEADER, offer.ticket())))
        .get()
        .uri(versioned(path, plan.graph(), plan.sampler()))
        .responseConnection(
            (response, connection) -> {
              Flux<ByteBuf> body = connection.inbound().receive();
              if (!response.status().equals(HttpResponseStatus.OK)) {
                return readJson(response, body).then(Mono.<SampleBlock>empty());
              }
              long start = System.nanoTime();
              HttpHeaders headers = response.responseHeaders();
              String timing = headers.get(SampleSender.TIMING, "");
              Mono<SampleBlock> sample =
                  offer != null && headers.contains(HttpHeaderNames.CONTENT_TYPE, JSON, true)
                      ? readJson(response, body).map(json -> adopt(request, offer, json))
                      : receive(request, response, connection);
              return sample.doOnNext(
                  whole -> report(timing, System.nanoTime() - start, fetch.order));
            })
        .single();
  }

  private static SampleBlock adopt(Request request, ShareOffer offer, Json json) {
    ShareNotice notice = ShareNotice.read(json);
    return request
        .claim
        .receiver(() -> offer.accept(notice))
        .finishShared(request.plan.schema(), request.graph, request.fetch);
  }

  private static Mono<SampleBlock> receive(
      Request request, HttpClientResponse response, Connection connection) {
    SampleReceiver receiver;
    try {
      long length = sampleLength(response);
      receiver = request.claim.receiver(() -> request.fetch.order.reserve(length));
    } catch (RuntimeException e) {
      // The body has nowhere to go, and unread it would hold the connection and the worker's block.
      connection.dispose();
      throw e;
    }
    return connection
        .inbound()
        .receive()
        .doOnNext(receiver::accept)
        .then(
            Mono.fromCallable(
                () -> receiver.finish(request.plan.schema(), request.graph, request.fetch)));
  }

  private <T> Mono<T> inTime(Mono<T> answer) {
    return answer.timeout(timeout.multipliedBy(TIMEOUTS_TO_DEADLINE)).contextWrite(QUIET);
  }

  private static void report(String timing, long transferNanos, Order order) {
    TIMING
        .matcher(timing)
        .results()
        .forEach(
            time ->
                order.spent(
                    Stage.valueOf(time.group(1).toUpperCase(Locale.ROOT)),
                    (long) (Double.parseDouble(time.group(2)) * 1e6)));
    order.spent(Stage.TRANSFER, transferNanos);
  }

  /** A failure of this worker's, as one line that names it. The loader's own pass unchanged. */
  RuntimeException explain(Throwable failure) {
    if (failure instanceof GraphFluxException own && !(failure instanceof Refusal)) {
      return own;
    }
    return new GraphFluxException("Worker " + endpoint + ": " + describe(failure), failure);
  }

  private String describe(Throwable failure) {
    if (failure instanceof Refusal) {
      return Messages.reason(failure);
    }
    if (failure instanceof TimeoutException || failure instanceof ConnectTimeoutException) {
      return "it was silent for "
          + timeout.toMillis() / 1000.0
          + " s. Check that it runs, or raise --timeout.";
    }
    if (failure instanceof java.util.concurrent.TimeoutException) {
      return "it took far too long over an answer. Check the network, or raise --timeout.";
    }
    if (failure instanceof SSLException || failure.getCause() instanceof SSLException) {
      boolean isPlain =
          failure instanceof NotSslRecordException
              || failure.getCause() instanceof NotSslRecordException;
      return isPlain
          ? "it does not speak TLS. Leave out --tls and --tls-ca, or serve with --tls-cert."
          : "TLS failed: "
              + Messages.printable(
                  Messages.clause(
                      failure instanceof SSLException
                          ? failure
                          : requireNonNull(failure.getCause())))
              + ". Check its certificate, its name and --tls-ca.";
    }
    if (failure instanceof UnresolvedAddressException) {
      return "the host is unknown. Check the address.";
    }
    if (failure instanceof ConnectException) {
      return "it cannot be reached. Check the address, and that graphflux serve runs there.";
    }
    if (failure instanceof PrematureCloseException || failure instanceof IOException) {
      return "the connection was lost. Check that it still runs, and whether it needs --tls.";
    }
    return "its answer is not valid: "
        + Messages.printable(Messages.clause(failure))
        + ". Check the address.";
  }

  private static long sampleLength(HttpClientResponse response) {
    long length = contentLength(response);
    if (length < 0 || length > Region.LARGEST) {
      throw new IllegalArgumentException("a sample needs a Content-Length of at most 2 GiB");
    }
    return length;
  }

  private static long contentLength(HttpClientResponse response) {
    return Long.parseLong(response.responseHeaders().get(HttpHeaderNames.CONTENT_LENGTH, "-1"));
  }

  private static Mono<Json> readJson(HttpClientResponse response, Flux<ByteBuf> body) {
    return Bodies.read(
            body,
            contentLength(response),
            Bodies.LARGEST,
            () ->
                new IllegalArgumentException("it is larger than " + Messages.bytes(Bodies.LARGEST)))
        .map(
            bytes -> {
              if (!response.status().equals(HttpResponseStatus.OK)) {
                throw Refusal.read(response.status(), bytes);
              }
              return Json.parse(bytes);
            });
  }

  private static String versioned(String path, String graph, @Nullable Integer sampler) {
    QueryStringEncoder uri = new QueryStringEncoder(path);
    uri.addParam(Routes.GRAPH_VERSION, graph);
    if (sampler != null) {
      uri.addParam(Routes.SAMPLER_VERSION, sampler.toString());
    }
    return uri.toString();
  }
}
