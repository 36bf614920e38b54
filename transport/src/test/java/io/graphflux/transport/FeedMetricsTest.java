package io.graphflux.transport;

import static io.graphflux.transport.Rolling.eventually;
import static io.graphflux.transport.Rolling.metric;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.feed.Feeder;
import io.graphflux.feed.Follower;
import io.graphflux.graph.Relation;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

class FeedMetricsTest {
  private static final Plan LINKS = Plan.links(Relation.DEFAULT).fanout(2).batchSize(2);

  @TempDir Path folder;

  private static Flux<Event> edges(int count) {
    return Flux.range(0, count).map(i -> Event.edge("n" + i, "a").with("time", 9));
  }

  @Test
  void aWorkerShowsTheFeedAndEachReadersLag() throws IOException {
    try (LiveGraph graph = Growing.create(folder.resolve("g"), Retention.defaults());
        Worker worker = Worker.start(graph, 0)) {
      Feeder.of(graph)
          .plan(LINKS)
          .linger(Duration.ofMinutes(1))
          .onReject(reject -> {})
          .record(edges(10).concatWithValues(Event.node("a").with("unknown", 1)))
          .block();
      Request.answer(worker, "GET /v1/feed/batches/1", "", "GraphFlux-Client: trainer");
      Request.answer(
          worker, "GET /v1/log?after=" + graph.info(2).version(), "", "GraphFlux-Client: copy");

      assertThat(metric(worker, "feeder_events_total")).isEqualTo(10);
      assertThat(metric(worker, "feeder_rejects_total")).isEqualTo(1);
      assertThat(metric(worker, "feeder_commit_seconds_count")).isEqualTo(6);
      assertThat(metric(worker, "feeder_commit_seconds_sum")).isPositive();
      assertThat(metric(worker, "feeder_commit_age_seconds")).isNotNegative();
      assertThat(metric(worker, "feeder_follower_lag{follower=\"trainer\"}")).isEqualTo(3);
      assertThat(metric(worker, "feeder_replica_lag{replica=\"copy\"}")).isEqualTo(4);
      assertThat(metric(worker, "feeder_heap_rows")).isEqualTo(20);
      assertThat(metric(worker, "feeder_log_bytes"))
          .isEqualTo((double) Files.size(graph.history().log().file(0)));

      graph.compact();
      assertThat(metric(worker, "feeder_heap_rows")).isZero();
      Files.createDirectories(folder.resolve("g/graph.json.next/in-the-way"));
      assertThatThrownBy(graph::compact).hasMessageContaining("Cannot write");
      assertThat(metric(worker, "feeder_compaction_seconds_count")).isEqualTo(1);
      assertThat(metric(worker, "feeder_compaction_failures_total")).isEqualTo(1);
    }
  }

  @Test
  void aFlowsRegistryHasThemWhileTheFeedRuns() {
    SimpleMeterRegistry registry = new SimpleMeterRegistry();
    try (LiveGraph graph = Growing.create(folder.resolve("g"), Retention.defaults())) {
      Disposable feed =
          Feeder.of(graph)
              .plan(LINKS)
              .flow(Flow.defaults().metrics(registry))
              .record(edges(6).concatWith(Flux.never()))
              .subscribe();
      eventually(() -> graph.history().activity().events.sum() == 6);
      assertThat(registry.get("graphflux.feeder.events").functionCounter().count()).isEqualTo(6);
      try (Follower follower = Follower.of(graph)) {
        follower.replay(0, 1).doOnNext(Batch::close).blockLast();
        eventually(() -> registry.find("graphflux.feeder.follower.lag").gauge() != null);
        assertThat(registry.get("graphflux.feeder.follower.lag").gauge().value())
            .isEqualTo(follower.recorded() - 1.0);
      }
      feed.dispose();
      assertThat(registry.getMeters()).isEmpty();
    }
  }

  @Test
  void withOnlyMetricsNothingOfTheGraphIsServed() throws IOException {
    try (LiveGraph graph = Growing.create(folder.resolve("g"), Retention.defaults());
        Worker worker = Growing.serve(graph, 0, Access.defaults().metricsOnly())) {
      assertThat(metric(worker, "feeder_version")).isZero();
      assertThat(Request.answer(worker, "GET /healthz", "")).contains("200 ok");
      assertThat(Request.answer(worker, "GET /v1/files", "")).contains("403", "--metrics-only");
    }
  }
}
