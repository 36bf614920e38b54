package io.graphflux.transport.internal.server;

import io.graphflux.transport.internal.wire.Bodies;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Refusal;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.http.server.HttpServerRequest;

/** Reads requests' bodies, under one bound on the memory of all that are being read or answered. */
final class Uploads {
  /** A body up to this size is parsed where it arrives, which spares a change of threads. */
  private static final int SMALL_BODY = 16 << 10;

  private static final int MOST_BYTES = 512 << 20;

  private final Semaphore room = new Semaphore(MOST_BYTES);

  /**
   * What a function makes of a request's body, on a thread that may block unless the body is small.
   *
   * @param answerBytes what the function needs beside the body
   * @param tooLarge the error for a body past the limit
   */
  <T> Mono<T> body(
      Call call, int limit, int answerBytes, String tooLarge, Function<byte[], Mono<T>> use) {
    HttpServerRequest request = call.request();
    boolean chunked = request.requestHeaders().contains(HttpHeaderNames.TRANSFER_ENCODING);
    long length =
        Protocol.number(
            "Content-Length", request.requestHeaders().get(HttpHeaderNames.CONTENT_LENGTH, "0"));
    if (length > limit) {
      throw Refusal.tooLarge(tooLarge);
    }
    int bytes = chunked ? limit : (int) length;
    if (!room.tryAcquire(bytes + answerBytes)) {
      throw Refusal.busy(
          "The worker is reading other plans and tables. Ask again.", Duration.ofSeconds(1));
    }
    Mono<byte[]> read =
        Bodies.read(request.receive(), length, limit, () -> Refusal.tooLarge(tooLarge));
    return (bytes <= SMALL_BODY ? read : read.publishOn(Schedulers.boundedElastic()))
        .flatMap(use)
        .doFinally(signal -> room.release(bytes + answerBytes));
  }
}
