package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.feed.Feeder;
import io.graphflux.feed.Follower;
import io.graphflux.feed.Lag;
import io.graphflux.feed.internal.LocalFeed;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.stream.internal.source.FeedState;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.stream.internal.source.Thinning;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class RemoteFeedTest {
  private static final Plan PLAN =
      Plan.links(Growing.base().info().relations().keySet().iterator().next())
          .fanout(2, 2)
          .batchSize(8);

  @TempDir Path folder;

  private static Flux<Event> edges(int from, int count) {
    return Flux.range(from, count).map(i -> Event.edge("n" + i % 7, "n" + i % 11).with("time", i));
  }

  private static String digest(Batch batch) {
    try (batch) {
      return batch.number() + " " + batch.digest();
    }
  }

  @Test
  void aTrainerOnAFollowerWaitsPastItsPatienceAndGetsTheFeedersBatches() throws Exception {
    Access hasty = Access.defaults().waitForCommits(Duration.ofMillis(20));
    try (LiveGraph graph = Growing.create(folder.resolve("g"), Retention.defaults());
        Worker writer = Worker.start(graph, 0);
        Replica replica = Replica.start(Workers.at(writer.address()), folder.resolve("copy"));
        Worker worker =
            Worker.start(replica, new InetSocketAddress("127.0.0.1", 0), Flow.defaults(), hasty);
        Follower trainer =
            Follower.of(Workers.at(worker.address()).patience(Duration.ofMillis(100)))) {
      CompletableFuture<List<String>> followed =
          trainer
              .follow(0, Lag.every())
              .take(10)
              .map(RemoteFeedTest::digest)
              .collectList()
              .toFuture();
      Thread.sleep(500);
      List<String> fed =
          Feeder.of(graph)
              .plan(PLAN)
              .batches(edges(0, 80))
              .map(RemoteFeedTest::digest)
              .collectList()
              .block();
      assertThat(followed.get(30, TimeUnit.SECONDS)).hasSize(10).isEqualTo(fed);
      assertThat(trainer.recorded()).isEqualTo(10);
      assertThat(trainer.replay(3, 6).map(RemoteFeedTest::digest).collectList().block())
          .isEqualTo(fed.subList(3, 6));
    }
  }

  @Test
  void aWorkerThinsABatchAsThisProcessDoes() throws IOException {
    Thinning half = new Thinning(0.5, null, List.of());
    Requester order = size -> Block.collected(Space.COLLECTED.allocate(size));
    try (LiveGraph graph = Growing.create(folder.resolve("g"), Retention.defaults());
        Worker worker = Worker.start(graph, 0);
        LocalFeed local = new LocalFeed(graph.history(), 1);
        BatchSource<BatchSource.Recorded> remote =
            Workers.at(worker.address()).openFeed(Flow.defaults()).batches()) {
      Feeder.of(graph).plan(PLAN).record(edges(0, 24)).block();
      Answer own = local.sample(new BatchSource.Recorded(1, half), order).block();
      Answer sent = remote.sample(new BatchSource.Recorded(1, half), order).block();
      assertThat(sent.block().digest())
          .isEqualTo(own.block().digest())
          .isNotEqualTo(
              remote
                  .sample(new BatchSource.Recorded(1, Thinning.NONE), order)
                  .block()
                  .block()
                  .digest());
      assertThat(sent)
          .isEqualTo(
              new Answer(
                  sent.block(),
                  own.graphVersion(),
                  new Answer.InFeed(8, 8, new FeedState(3, 0, 24))));
      assertThatThrownBy(
              () ->
                  remote
                      .sample(
                          new BatchSource.Recorded(1, new Thinning(0.5, "no such", List.of(1L))),
                          order)
                      .block())
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("no such");
      assertThat(Request.answer(worker, "GET /v1/feed/batches/0?keep=most", ""))
          .startsWith("http/1.1 400");
    }
  }

  @Test
  void aGraphThatIsNotLiveHasNoFeed() {
    try (Worker worker = Worker.start(Growing.base(), 0)) {
      assertThatThrownBy(() -> Follower.of(Workers.at(worker.address())))
          .hasMessageContaining("not live");
    }
  }
}
