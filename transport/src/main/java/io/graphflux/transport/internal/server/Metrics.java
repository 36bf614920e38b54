package io.graphflux.transport.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.feed.internal.FeedMeters;
import io.graphflux.live.internal.History;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.http.server.HttpServerResponse;

/** Prometheus text over HTTP. */
final class Metrics {
  private Metrics() {}

  /** Those of a live graph as of now, and none of a fixed one. It reads the log's folder. */
  static String ofFeed(History history) {
    if (!history.isLive() || !history.isOpen()) {
      return "";
    }
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    FeedMeters meters = new FeedMeters(registry, history, Tags.empty());
    try {
      return registry.scrape();
    } finally {
      meters.close();
      registry.close();
    }
  }

  static Mono<Void> send(HttpServerResponse response, Supplier<String> text) {
    return response
        .header(HttpHeaderNames.CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")
        .sendByteArray(
            Mono.fromSupplier(() -> text.get().getBytes(UTF_8))
                .subscribeOn(Schedulers.boundedElastic()))
        .then();
  }
}
