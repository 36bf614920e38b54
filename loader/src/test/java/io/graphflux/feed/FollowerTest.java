package io.graphflux.feed;

import static io.graphflux.feed.Feeds.FRAUD;
import static io.graphflux.feed.Feeds.LINKS;
import static io.graphflux.feed.Feeds.LONG;
import static io.graphflux.feed.Feeds.copies;
import static io.graphflux.feed.Feeds.digests;
import static io.graphflux.feed.Feeds.edges;
import static io.graphflux.feed.Feeds.feeder;
import static io.graphflux.feed.Feeds.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.graph.Relation;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.live.internal.Change;
import io.graphflux.live.internal.event.EventData;
import io.graphflux.live.internal.log.VersionGoneException;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

class FollowerTest {
  @TempDir Path folder;

  private static void record(LiveGraph graph, int batches) {
    feeder(graph, LINKS.batchSize(10))
        .record(Flux.fromIterable(edges(1, 10 * batches)))
        .block(LONG);
  }

  /** Edges, among updates of nodes, removals, and labels of earlier edges and of their sources. */
  private static List<Event> story(long seed) {
    Random random = new Random(seed);
    List<Event> edges = edges(seed, 120);
    List<Event> events = new ArrayList<>();
    for (int i = 0; i < edges.size(); i++) {
      EventData earlier = edges.get(random.nextInt(i + 1)).data();
      events.add(edges.get(i));
      events.add(
          switch (random.nextInt(5)) {
            case 0 -> Event.node(earlier.key()).with("x", 100 + i);
            case 1 -> Event.remove(earlier.key(), earlier.destination());
            case 2 -> Event.update(earlier.key(), earlier.destination()).with("w", 1000 + i);
            case 3 -> Event.label(earlier.key()).with("fraud", i % 2);
            default -> Event.label(earlier.key(), earlier.destination()).with("fraud", i % 2);
          });
    }
    return events;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4})
  void aReplayGivesTheRecordedDigestsAlsoAfterCompactionAndReopening(int kind) {
    Plan links = Plan.links(Relation.DEFAULT).fanout(2, 2).negatives(2).batchSize(7).seed(kind);
    Plan nodes = Plan.nodes().fanout(2, 2).batchSize(4).seed(kind);
    List<String> recorded;
    try (LiveGraph graph = Feeds.open(folder);
        Follower follower = Follower.of(graph)) {
      Feeder feeder =
          List.of(
                  feeder(graph, links),
                  feeder(graph, links.time("time")).mix(3),
                  feeder(graph, links).labels(FRAUD).mix(2),
                  feeder(graph, nodes),
                  feeder(graph, nodes).labels(FRAUD).mix(2))
              .get(kind);
      Flux<Batch> run =
          feeder.commitSize(30).onReject(reject -> {}).batches(Flux.fromIterable(story(kind)));
      recorded =
          digests(
              run.doOnNext(
                  batch ->
                      Optional.of(graph)
                          .filter(each -> batch.number() == 2)
                          .ifPresent(LiveGraph::compact)));

      assertThat(recorded).hasSizeGreaterThan(4).hasSize((int) follower.recorded());
      assertThat(digests(follower.replay(0, recorded.size()))).isEqualTo(recorded);
      graph.compact();
      assertThat(digests(follower.replay(2, 4))).isEqualTo(recorded.subList(2, 4));
    }
    try (LiveGraph graph = LiveGraph.read(folder.resolve("store"));
        Follower follower = Follower.of(graph, Flow.defaults().threads(1))) {
      assertThat(digests(follower.replay(0, recorded.size()))).isEqualTo(recorded);
    }
  }

  @Test
  void aFollowerWaitsForBatchesAndResumesAtAPosition() throws Exception {
    try (LiveGraph graph = Feeds.open(folder);
        LiveGraph reader = LiveGraph.read(folder.resolve("store"));
        Follower follower = Follower.of(reader)) {
      Future<Position> third =
          follower
              .follow(0, Lag.every())
              .doOnNext(Batch::close)
              .map(Batch::position)
              .elementAt(2)
              .toFuture();
      List<String> run =
          digests(feeder(graph, LINKS.batchSize(10)).batches(Flux.fromIterable(edges(1, 60))));

      assertThat(
              digests(
                  follower.follow(third.get(30, TimeUnit.SECONDS).number(), Lag.every()).take(3)))
          .isEqualTo(run.subList(3, 6));
    }
  }

  @Test
  void skippingToTheLatestCountsWhatItPassed() {
    try (LiveGraph graph = Feeds.open(folder);
        Follower follower = Follower.of(graph)) {
      record(graph, 8);
      Flux<Batch> batches =
          follower.follow(2, Lag.latest()).take(2).doOnNext(batch -> record(graph, 3));

      assertThat(copies(batches)).map(Batch::number).containsExactly(7L, 10L);
      assertThat(follower.skippedBatches()).isEqualTo(7);
      assertThat(follower.skippedSeeds()).isEqualTo(70);
    }
  }

  @Test
  void thinningSparesChosenSeedsAndCanBeMadeAgain() {
    try (LiveGraph graph = Feeds.open(folder);
        Follower follower = Follower.of(graph)) {
      record(graph, 21);
      long[] spared = LongStream.range(0, 21).map(batch -> 10 * batch + 3).toArray();
      List<Batch> batches = copies(follower.follow(0, Lag.thin(2).spare("w", spared)).take(21));

      long kept = batches.stream().mapToLong(batch -> batch.seeds().length()).sum();
      assertThat(follower.skippedSeeds()).isEqualTo(210 - kept).isBetween(90L, 150L);
      for (Batch batch : batches) {
        assertThat(batch.keepChance()).isEqualTo(Math.min(1, 2.0 / (20 - batch.number())));
        assertThat(longs(batch.seeds(), "w")).contains(10 * batch.number() + 3);
        assertThat(
                digests(
                    follower
                        .follow(batch.number(), Lag.keep(batch.keepChance()).spare("w", spared))
                        .take(1)))
            .containsExactly(batch.digest());
      }
      assertThat(copies(follower.follow(0, Lag.keep(1e-9)).take(21)))
          .allMatch(batch -> batch.seeds().length() == 1);
    }
  }

  @Test
  void seedNodesAreSparedByAColumnOfTheirOwn() {
    try (LiveGraph graph = Feeds.open(folder)) {
      Flux<Event> events = Flux.range(0, 20).map(i -> Event.node("a" + i).with("x", i % 5));
      Feeder feeder = feeder(graph, Plan.nodes().batchSize(20)).lag(Lag.keep(1e-9).spare("x", 4));

      assertThat(longs(copies(feeder.batches(events)).get(0).nodes(), "x"))
          .containsExactly(4L, 4L, 4L, 4L);
    }
  }

  @Test
  void aBudgetOfOneBatchChangesNoBatch() {
    try (LiveGraph graph = Feeds.open(folder);
        Follower roomy = Follower.of(graph)) {
      record(graph, 12);
      List<Batch> expected = copies(roomy.replay(0, 12));
      long largest = expected.stream().mapToLong(Batch::byteSize).max().orElseThrow();

      try (Follower tight = Follower.of(graph, Flow.defaults().memory(largest * 3 / 2))) {
        assertThat(digests(tight.replay(0, 12)))
            .isEqualTo(expected.stream().map(Batch::digest).toList());
      }
    }
  }

  @Test
  void aBatchPastRetentionIsAnErrorUnlessTheLagSkipsIt() {
    try (LiveGraph graph = Feeds.open(folder, Retention.defaults().commits(3));
        Follower follower = Follower.of(graph)) {
      record(graph, 10);
      graph.compact();

      assertThat(follower.oldest()).isPositive();
      assertThat(copies(follower.replay(follower.oldest(), 10))).isNotEmpty();
      assertThatThrownBy(() -> copies(follower.replay(0, 10)))
          .isInstanceOf(VersionGoneException.class);
      assertThat(copies(follower.follow(1, Lag.latest()).take(1)))
          .map(Batch::number)
          .containsExactly(9L);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "0, Upgrade GraphFlux",
    "4, sampler version 99",
    "8, cannot be read",
    "12, cannot be read"
  })
  void aNoteOfAnotherReleaseIsAClearError(int changedByte, String message) {
    try (LiveGraph graph = Feeds.open(folder);
        Follower follower = Follower.of(graph)) {
      record(graph, 1);
      byte[] note = graph.history().note(0).orElseThrow().note().toBytes();
      note[changedByte] = 99;
      try (Change change = graph.history().begin()) {
        change.commit(note, 10);
      }

      assertThatThrownBy(() -> copies(follower.replay(1, 2)))
          .isInstanceOf(GraphFluxException.class)
          .hasMessageContaining(message);
    }
  }

  @Test
  void closingTheGraphFailsAFollowerThatWaits() {
    LiveGraph graph = Feeds.open(folder);
    try (Follower follower = Follower.of(graph)) {
      StepVerifier.create(follower.follow(0, Lag.every()))
          .then(graph::close)
          .expectError(IllegalStateException.class)
          .verify(LONG);
    }
  }
}
