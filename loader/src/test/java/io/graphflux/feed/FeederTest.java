package io.graphflux.feed;

import static io.graphflux.feed.Feeds.LINKS;
import static io.graphflux.feed.Feeds.LONG;
import static io.graphflux.feed.Feeds.copies;
import static io.graphflux.feed.Feeds.edge;
import static io.graphflux.feed.Feeds.edges;
import static io.graphflux.feed.Feeds.edgesOf;
import static io.graphflux.feed.Feeds.feeder;
import static io.graphflux.feed.Feeds.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

class FeederTest {
  @TempDir Path folder;
  private LiveGraph graph;

  @BeforeEach
  void open() {
    graph = Feeds.open(folder);
  }

  @AfterEach
  void close() {
    graph.close();
  }

  private long added() {
    return graph.info().edgeCount() - Feeds.NODES;
  }

  @Test
  void aBatchHoldsEveryEarlierEdgeIntoItsEndsAndNoneOfItsOwn() {
    List<Event> events = edges(1, 95);
    List<Batch> batches =
        copies(feeder(graph, LINKS.batchSize(10)).batches(Flux.fromIterable(events)));

    assertThat(batches).hasSize(10);
    for (Batch batch : batches) {
      int first = (int) batch.number() * 10;
      int end = Math.min(first + 10, events.size());
      Set<String> ends =
          events.subList(first, end).stream()
              .flatMap(event -> Stream.of(event.data().key(), event.data().destination()))
              .collect(Collectors.toSet());
      assertThat(longs(batch.seeds(), "w"))
          .isEqualTo(LongStream.range(first, end).boxed().toList());
      assertThat(longs(batch.seeds(), "e_id"))
          .isEqualTo(LongStream.range(first, end).mapToObj(i -> i + Feeds.NODES).toList());
      assertThat(longs(batch.edges(), "w").stream().filter(w -> w >= 0))
          .containsExactlyInAnyOrderElementsOf(
              LongStream.range(0, first)
                  .filter(i -> ends.contains(events.get((int) i).data().destination()))
                  .boxed()
                  .toList());
    }
    assertThat(added()).isEqualTo(95);
  }

  @Test
  void aNewSeedNodeHasItsColumnsAndTheIdThatItKeepsButNoEdges() {
    Flux<Event> events =
        Flux.just(
            Event.node("a").with("x", 40),
            edge("n0", "a", 0),
            Event.node("b").with("x", 41),
            Event.node("a"));
    List<Batch> batches =
        copies(feeder(graph, Plan.nodes().fanout(-1).batchSize(2)).batches(events));

    assertThat(longs(batches.get(0).nodes(), "n_id")).containsExactly(6L, 7L);
    assertThat(longs(batches.get(0).nodes(), "x")).containsExactly(40L, 41L);
    assertThat(longs(batches.get(1).nodes(), "n_id")).containsExactly(6L, 0L);
  }

  @Test
  void aLateEventSeesOnlyWhatIsEarlierThanItsOwnTime() {
    Flux<Event> events =
        Flux.just(
            edge("n0", "a", 10), edge("n1", "a", 30), edge("n2", "a", 20), edge("n3", "a", 25));
    List<Batch> batches = copies(feeder(graph, LINKS.time("time").batchSize(1)).batches(events));

    assertThat(longs(batches.get(2).seeds(), "seed_time")).containsExactly(20L);
    assertThat(edgesOf(batches.get(2), 0, "time")).containsExactly(10L);
    assertThat(edgesOf(batches.get(3), 0, "time")).containsExactly(10L, 20L);
  }

  @Test
  void onlyEventsOfThePlansRelationAreSeedsAndFillACut() {
    Relation buys = new Relation("user", "buys", "item");
    try (Graph shop =
        Graph.builder()
            .nodeColumn("user", "key", Column.of(List.of("u")))
            .nodeColumn("item", "key", Column.of(List.of("i")))
            .edges(buys, new int[] {0}, new int[] {0})
            .edges(new Relation("user", "views", "item"), new int[] {0}, new int[] {0})
            .build()) {
      Store.save(shop, folder.resolve("shop"));
    }
    Flux<Event> events =
        Flux.just("views", "buys", "views", "user:buys:item", "buys")
            .map(type -> Event.edge("u", "i").type(type));
    try (LiveGraph shop = LiveGraph.open(folder.resolve("shop"))) {
      assertThat(copies(feeder(shop, Plan.links(buys).batchSize(2)).batches(events)))
          .map(batch -> longs(batch.seeds(), "e_id"))
          .containsExactly(List.of(1L, 2L), List.of(3L));
    }
  }

  @Test
  void theFailureOfASourceReachesTheTrainerAsItIs() {
    IOException failure = new IOException("on purpose");

    StepVerifier.create(feeder(graph, LINKS).batches(Flux.error(failure)))
        .expectErrorMatches(failure::equals)
        .verify(LONG);
  }

  @Test
  void aQuietSourceIsCutByTime() {
    Flux<Event> events = Flux.fromIterable(edges(2, 3)).concatWith(Flux.never());
    Feeder feeder = feeder(graph, LINKS.batchSize(100)).linger(Duration.ofMillis(20));

    assertThat(copies(feeder.batches(events).take(1)).get(0).seeds().length()).isBetween(1L, 3L);
  }

  @Test
  void aCutWithoutSeedsIsCommittedAndRecordsNoBatch() {
    Flux<Event> events = Flux.just(Event.node("a"), Event.node("b"), edge("a", "b", 0));
    FeedCounts counts = feeder(graph, LINKS).commitSize(2).record(events).block(LONG);

    assertThat(List.of(counts.events(), counts.commits(), counts.batches()))
        .containsExactly(3L, 2L, 1L);
  }

  @Test
  void aPlanThatDoesNotFitFailsBeforeTheSourceIsRead() {
    AtomicBoolean read = new AtomicBoolean();
    Flux<Event> events =
        Flux.fromIterable(edges(3, 5)).doOnSubscribe(subscription -> read.set(true));

    for (Feeder feeder :
        List.of(
            feeder(graph, LINKS.columns("nope")),
            feeder(graph, Plan.nodes().nodeType("nope")),
            feeder(graph, LINKS).lag(Lag.thin(1).spare("nope", 1)))) {
      assertThatThrownBy(() -> copies(feeder.batches(events)))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("nope");
    }
    assertThat(read).isFalse();
  }

  private static Flux<Event> withABadThird() {
    return Flux.just(
            edge("a", "b", 0), edge("b", "c", 1), edge("c", "d", 2).type("nope"), edge("d", "e", 3))
        .index((line, event) -> event.from("log", line + 1));
  }

  @Test
  void aBadEventStopsTheFeedWithTheOffsetJustBeforeIt() {
    List<Long> sizes = new ArrayList<>();
    Flux<Batch> batches = feeder(graph, LINKS).batches(withABadThird());

    assertThatThrownBy(() -> copies(batches.doOnNext(batch -> sizes.add(batch.seeds().length()))))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll("log, offset 3", "nope");
    assertThat(sizes).containsExactly(2L);
    assertThat(added()).isEqualTo(2);
    assertThat(graph.offsets()).containsEntry("log", 2L);
  }

  @Test
  void aHandlerGetsEachRejectBeforeTheCommitThatPassesIt() {
    List<String> rejects = new ArrayList<>();
    FeedCounts counts =
        feeder(graph, LINKS)
            .onReject(reject -> rejects.add(graph.latest() + " " + reject))
            .record(withABadThird().concatWithValues(Event.label("a", "b").from("log", 5)))
            .block(LONG);

    assertThat(rejects).hasSize(2);
    assertThat(rejects.get(0)).startsWith("0 log, offset 3");
    assertThat(rejects.get(1)).contains("offset 5", "EventFile.labels");
    assertThat(List.of(counts.events(), counts.rejected())).containsExactly(3L, 2L);
    assertThat(graph.offsets()).containsEntry("log", 5L);
  }

  @Test
  void byDefaultTheTrainerSlowsTheSource() {
    AtomicLong taken = new AtomicLong();
    Flux<Event> events =
        Flux.fromIterable(edges(4, 400)).doOnNext(event -> taken.incrementAndGet());
    List<Long> ahead = new ArrayList<>();
    Feeder feeder = feeder(graph, LINKS.batchSize(10)).flow(Flow.defaults().threads(1).window(2));

    copies(
        feeder
            .batches(events)
            .doOnNext(
                batch -> {
                  await()
                      .pollInterval(Duration.ofMillis(1))
                      .until(() -> added() >= Math.min(400, 10 * (batch.number() + 3)));
                  ahead.add(taken.get() / 10 - batch.number());
                }));
    // The batch in hand, the window, and two runs of two batches each.
    assertThat(ahead).hasSize(40).allMatch(batches -> batches <= 7);
  }

  @Test
  void aTrainerThatSkipsLetsTheGraphTakeEveryEvent() {
    AtomicReference<FeedCounts> counts = new AtomicReference<>();
    Feeder feeder = feeder(graph, LINKS.batchSize(10)).onProgress(counts::set);

    for (Lag lag : List.of(Lag.latest(), Lag.thin(2))) {
      long all = added() + 300;
      List<Batch> batches =
          copies(
              feeder
                  .lag(lag)
                  .batches(Flux.fromIterable(edges(5, 300)))
                  .doOnNext(batch -> await().pollDelay(Duration.ZERO).until(() -> added() == all)));
      assertThat(counts.get().skippedBatches()).isEqualTo(30 - batches.size());
      assertThat(counts.get().skippedSeeds())
          .isEqualTo(300 - batches.stream().mapToLong(batch -> batch.seeds().length()).sum());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"take", "source fails", "step fails", "complete"})
  void howeverAFeedEndsItLeaksNoBatchAndCommitsWhatItTook(String ending) {
    MeterRegistry registry = new SimpleMeterRegistry();
    AtomicReference<Gauge> held = new AtomicReference<>();
    AtomicLong taken = new AtomicLong();
    RuntimeException failure = new IllegalStateException("on purpose");
    Flux<Event> events =
        Flux.fromIterable(edges(6, 205))
            .concatWith(ending.equals("source fails") ? Flux.error(failure) : Flux.empty())
            .doOnNext(event -> taken.incrementAndGet());
    Flux<Long> steps =
        feeder(graph, LINKS.batchSize(10))
            .flow(Flow.defaults().threads(2).metrics(registry))
            .batches(events)
            .map(
                batch -> {
                  try (batch) {
                    held.set(registry.get("graphflux.follower.memory.bytes").gauge());
                    assertThat(held.get().value()).isPositive();
                    if (ending.equals("step fails")) {
                      throw failure;
                    }
                    return batch.number();
                  }
                });

    long count =
        steps
            .take(ending.equals("take") ? 1 : 99)
            .onErrorResume(failure::equals, e -> Flux.just(-1L))
            .count()
            .block(LONG);

    assertThat(count)
        .isEqualTo(
            Map.of("take", 1L, "source fails", 22L, "step fails", 1L, "complete", 21L).get(ending));
    assertThat(added()).isEqualTo(taken.get());
    assertThat(held.get().value()).isZero();
  }

  @Test
  void cancellingARecordingCommitsTheCutThatWasNotFull() throws InterruptedException {
    CountDownLatch given = new CountDownLatch(1);
    Flux<Event> events =
        Flux.fromIterable(edges(7, 5)).doOnComplete(given::countDown).concatWith(Flux.never());
    Disposable feed = Feeder.of(graph).linger(Duration.ofHours(1)).record(events).subscribe();

    given.await();
    feed.dispose();
    assertThat(added()).isEqualTo(5);
  }
}
