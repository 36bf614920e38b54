package io.graphflux.transport.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Refusal;
import io.graphflux.transport.internal.wire.ShareNotice;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** One HTTP request to a worker, with its response and the graph versions that it may read. */
record Call(
    HttpServerRequest request,
    HttpServerResponse response,
    QueryStringDecoder uri,
    Versions versions) {
  private static final int LONGEST_CLIENT = 64;

  /** This call, if it has the route's method. */
  Call allow(HttpMethod method) {
    if (!request.method().equals(method)) {
      response.header(HttpHeaderNames.ALLOW, method.name());
      throw new Refusal(HttpResponseStatus.METHOD_NOT_ALLOWED, "This route takes " + method + ".");
    }
    return this;
  }

  Optional<String> parameter(String name) {
    return uri.parameters().getOrDefault(name, List.of()).stream().findFirst();
  }

  /** Whose turn it takes: the name that it gives, or else its host. */
  String client() {
    String name = request.requestHeaders().get(Protocol.CLIENT_HEADER, "");
    InetSocketAddress peer = request.remoteAddress();
    return name.isEmpty() && peer != null
        ? peer.getHostString()
        : name.substring(0, Math.min(name.length(), LONGEST_CLIENT));
  }

  /** What it says of shared memory, if it came from this machine. */
  @Nullable String ticket() {
    String ticket = request.requestHeaders().get(ShareNotice.HEADER);
    InetSocketAddress peer = request.remoteAddress();
    return ticket != null && peer != null && ShareNotice.canReach(peer.getAddress())
        ? ticket
        : null;
  }

  /** How long it may wait for a commit, if the worker allows so long. */
  Duration patience(Duration most) {
    String millis = request.requestHeaders().get(Protocol.WAIT_HEADER);
    return millis == null
        ? most
        : Collections.min(
            List.of(most, Duration.ofMillis(Protocol.number(Protocol.WAIT_HEADER, millis))));
  }

  /** A request that names no sampler version takes this worker's. */
  void checkSampler() {
    long sampler = sampler();
    if (sampler != DrawKeys.SAMPLER_VERSION) {
      throw Refusal.conflict(
          "It has sampler version "
              + DrawKeys.SAMPLER_VERSION
              + ", not "
              + sampler
              + ". Run the same release on every worker.");
    }
  }

  long sampler() {
    return parameter(Protocol.SAMPLER_VERSION)
        .map(version -> Protocol.number("sampler version", version))
        .orElse((long) DrawKeys.SAMPLER_VERSION);
  }

  Mono<Void> sendJson(String json) {
    return sendJson(response, json);
  }

  static Mono<Void> sendJson(HttpServerResponse response, String json) {
    return response
        .header(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON)
        .sendByteArray(Mono.just((json + "\n").getBytes(UTF_8)))
        .then();
  }

  Mono<Void> sendBytes(byte[] bytes) {
    return response
        .header(HttpHeaderNames.CONTENT_TYPE, Protocol.BYTES)
        .sendByteArray(Mono.just(bytes))
        .then();
  }
}
