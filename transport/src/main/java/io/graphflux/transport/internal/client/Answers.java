package io.graphflux.transport.internal.client;

import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Region;
import io.graphflux.transport.internal.wire.Bodies;
import io.graphflux.transport.internal.wire.Refusal;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClientResponse;

/** Reads the length of a worker's HTTP response, and the body of a small one. */
final class Answers {
  private Answers() {}

  static long blockLength(HttpClientResponse response) {
    long length = contentLength(response);
    if (length < 0 || length > Region.LARGEST) {
      throw new IllegalArgumentException("a sample needs a Content-Length of at most 2 GiB");
    }
    return length;
  }

  private static long contentLength(HttpClientResponse response) {
    return Long.parseLong(response.responseHeaders().get(HttpHeaderNames.CONTENT_LENGTH, "-1"));
  }

  static Mono<Json> readJson(HttpClientResponse response, Flux<ByteBuf> body) {
    return read(response, body, Bodies.LARGEST).map(Json::parse);
  }

  static Mono<byte[]> read(HttpClientResponse response, Flux<ByteBuf> body, int limit) {
    return Bodies.read(
            body,
            contentLength(response),
            limit,
            () -> new IllegalArgumentException("it is larger than " + Messages.bytes(limit)))
        .map(
            bytes -> {
              if (!response.status().equals(HttpResponseStatus.OK)) {
                throw Refusal.read(response.status(), bytes);
              }
              return bytes;
            });
  }
}
