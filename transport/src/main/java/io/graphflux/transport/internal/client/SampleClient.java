package io.graphflux.transport.internal.client;

import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Json;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.stream.internal.source.Adopter;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.stream.internal.source.Stage;
import io.graphflux.transport.internal.wire.PlanReceipt;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.ShareNotice;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.client.HttpClientResponse;

/** Asks one worker for samples, and receives each into a block, or adopts it in shared memory. */
final class SampleClient {
  /** A segment may have been out of reach only because its worker had just ended. */
  private static final Duration UNSHARED = Duration.ofSeconds(30);

  private static final Pattern TIMING =
      Pattern.compile("(queue|sample|gather);dur=([0-9]{1,9}(?:\\.[0-9]{1,9})?)");

  private final WorkerClient worker;
  private final HttpClient http;
  private final boolean mayShare;
  private final HeldSender heldSender;
  private volatile @Nullable Parsed lastSchema;
  private volatile long shareFrom = System.nanoTime();

  SampleClient(WorkerClient worker, HttpClient http, boolean mayShare) {
    this.worker = worker;
    this.http = http;
    this.mayShare = mayShare;
    heldSender = new HeldSender(worker);
  }

  private record Parsed(byte[] message, SampleSchema schema) {}

  /** A batch, whose block is claimed once its size is known. */
  Mono<SampleBlock> sample(Request request) {
    return heldSender
        .naming(request.requester.held(), http)
        .flatMap(client -> sample(client, request));
  }

  private Mono<SampleBlock> sample(HttpClient client, Request request) {
    return Mono.defer(
            () ->
                (mayShare && System.nanoTime() - shareFrom >= 0
                        ? request.requester.adopter()
                        : Optional.<Adopter>empty())
                    .map(
                        adopter ->
                            Mono.using(
                                () -> new ShareOffer(adopter, worker),
                                offer -> ask(client, request, offer),
                                ShareOffer::close))
                    .orElseGet(() -> ask(client, request, null)))
        .onErrorResume(
            ShareOffer.Unreachable.class,
            failure -> {
              shareFrom = System.nanoTime() + UNSHARED.toNanos();
              LoggerFactory.getLogger(SampleClient.class)
                  .debug(
                      "Worker {} cannot share memory with this process",
                      worker.endpoint(),
                      failure);
              return ask(client, request, null);
            });
  }

  record Request(
      PlanReceipt plan,
      GraphInfo graph,
      long epoch,
      long number,
      Requester requester,
      WorkerRequest.Claim claim) {}

  /** A sample of epoch 0 that comes with its own schema, and the answer's headers by name. */
  <T> Mono<T> sampleWithSchema(
      String uri,
      byte @Nullable [] json,
      long number,
      Requester requester,
      WorkerRequest.Claim claim,
      BiFunction<SampleBlock, UnaryOperator<String>, T> finish) {
    return heldSender
        .naming(requester.held(), http)
        .flatMapMany(
            client ->
                (json == null
                        ? client.get().uri(uri)
                        : WorkerClient.posting(client, uri, Protocol.JSON, json))
                    .responseConnection(
                        (response, connection) -> {
                          if (!response.status().equals(HttpResponseStatus.OK)) {
                            return Answers.readJson(response, connection.inbound().receive())
                                .then(Mono.<T>empty());
                          }
                          long start = System.nanoTime();
                          UnaryOperator<String> headers =
                              name -> response.responseHeaders().get(name, "");
                          HeldRows leftOut =
                              heldSender.leftOut(requester.held(), response.responseHeaders());
                          return receive(
                                  requester,
                                  claim,
                                  response,
                                  connection,
                                  receiver ->
                                      receiver.finish(
                                          message -> schema(message).holding(leftOut), number))
                              .doOnNext(
                                  whole ->
                                      report(
                                          headers.apply(Protocol.TIMING_HEADER),
                                          System.nanoTime() - start,
                                          requester))
                              .map(whole -> finish.apply(whole, headers));
                        }))
        .single();
  }

  private SampleSchema schema(byte[] message) {
    Parsed known = lastSchema;
    if (known == null || !Arrays.equals(known.message, message)) {
      known = new Parsed(message, SampleSchema.parse(message));
      lastSchema = known;
    }
    return known.schema;
  }

  private Mono<SampleBlock> ask(HttpClient client, Request request, @Nullable ShareOffer offer) {
    PlanReceipt plan = request.plan;

    String path =
        Protocol.PLANS
            + "/"
            + plan.id()
            + "/epochs/"
            + request.epoch
            + "/batches/"
            + request.number;
    return (offer == null
            ? client
            : client.headers(all -> all.set(ShareNotice.HEADER, offer.ticket())))
        .get()
        .uri(WorkerClient.versioned(path, plan.graph(), plan.sampler()))
        .responseConnection(
            (response, connection) -> {
              Flux<ByteBuf> body = connection.inbound().receive();
              if (!response.status().equals(HttpResponseStatus.OK)) {
                return Answers.readJson(response, body).then(Mono.<SampleBlock>empty());
              }
              long start = System.nanoTime();
              HttpHeaders headers = response.responseHeaders();
              String timing = headers.get(Protocol.TIMING_HEADER, "");
              SampleSchema schema =
                  plan.schema().holding(heldSender.leftOut(request.requester.held(), headers));
              Mono<SampleBlock> sample =
                  offer != null
                          && headers.contains(HttpHeaderNames.CONTENT_TYPE, Protocol.JSON, true)
                      ? Answers.readJson(response, body)
                          .map(json -> adopt(request, schema, offer, json))
                      : receive(
                          request.requester,
                          request.claim,
                          response,
                          connection,
                          receiver ->
                              receiver.finish(
                                  schema, request.graph, request.epoch, request.number));
              return sample.doOnNext(
                  whole -> report(timing, System.nanoTime() - start, request.requester));
            })
        .single();
  }

  private static SampleBlock adopt(
      Request request, SampleSchema schema, ShareOffer offer, Json json) {
    ShareNotice notice = ShareNotice.read(json);
    return request
        .claim
        .receiver(() -> offer.accept(notice))
        .finishShared(schema, request.graph, request.epoch, request.number);
  }

  private static Mono<SampleBlock> receive(
      Requester requester,
      WorkerRequest.Claim claim,
      HttpClientResponse response,
      Connection connection,
      Function<SampleReceiver, SampleBlock> finish) {
    SampleReceiver receiver;
    try {
      long length = Answers.blockLength(response);
      receiver = claim.receiver(() -> requester.reserve(length));
    } catch (RuntimeException e) {
      // The body has nowhere to go, and unread it would hold the connection and the worker's block.
      connection.dispose();
      throw e;
    }
    return connection
        .inbound()
        .receive()
        .doOnNext(receiver::accept)
        .then(Mono.fromCallable(() -> finish.apply(receiver)));
  }

  private static void report(String timing, long transferNanos, Requester requester) {
    TIMING
        .matcher(timing)
        .results()
        .forEach(
            time ->
                requester.spent(
                    Stage.valueOf(time.group(1).toUpperCase(Locale.ROOT)),
                    (long) (Double.parseDouble(time.group(2)) * 1e6)));
    requester.spent(Stage.TRANSFER, transferNanos);
  }
}
