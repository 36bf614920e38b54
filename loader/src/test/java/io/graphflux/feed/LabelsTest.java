package io.graphflux.feed;

import static io.graphflux.feed.Feeds.FRAUD;
import static io.graphflux.feed.Feeds.LINKS;
import static io.graphflux.feed.Feeds.LONG;
import static io.graphflux.feed.Feeds.copies;
import static io.graphflux.feed.Feeds.edge;
import static io.graphflux.feed.Feeds.edgesOf;
import static io.graphflux.feed.Feeds.feeder;
import static io.graphflux.feed.Feeds.longs;
import static io.graphflux.feed.Feeds.nodesOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.Batch;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.sample.Plan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

class LabelsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 100})
  void aLabelledEdgeSeesTheColumnsAndEdgesOfItsOwnMoment(int commitSize) {
    try (LiveGraph graph = Feeds.open(folder)) {
      Flux<Event> events =
          Flux.just(
              edge("n1", "n4", 7),
              Event.node("n1").with("x", 99),
              Event.update("n1", "n4").with("w", 98),
              Event.update("n3", "n4").with("w", 97),
              Event.remove("n0", "n1"),
              edge("n5", "n4", 8),
              Event.label("n1", "n4").with("fraud", 1));
      List<Batch> batches =
          copies(feeder(graph, LINKS).labels(FRAUD).commitSize(commitSize).batches(events));

      assertThat(batches).hasSize(1);
      Batch batch = batches.get(0);
      assertThat(longs(batch.seeds(), "fraud")).containsExactly(1L);
      assertThat(longs(batch.seeds(), "w")).containsExactly(7L);
      assertThat(nodesOf(batch, 0, "x")).containsExactlyInAnyOrder(1L, 4L, 0L, 3L);
      assertThat(edgesOf(batch, 0, "w")).containsExactly(-1L, -1L);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 100})
  void aLabelledNodeSeesTheColumnsAndEdgesThatItCameWith(int commitSize) {
    try (LiveGraph graph = Feeds.open(folder)) {
      Flux<Event> events =
          Flux.just(
              Event.node("pay").with("x", 50),
              edge("n2", "pay", 7),
              Event.node("pay").with("x", 99),
              Event.node("n2").with("x", 98),
              Event.update("n2", "pay").with("w", 97),
              Event.remove("n1", "n2"),
              Event.remove("n2", "pay"),
              Event.label("pay").with("fraud", 1));
      Batch batch =
          copies(
                  feeder(graph, Plan.nodes().fanout(-1, -1))
                      .labels(FRAUD)
                      .commitSize(commitSize)
                      .batches(events))
              .get(0);

      assertThat(nodesOf(batch, 0, "x")).containsExactly(50L, 2L, 1L);
      assertThat(edgesOf(batch, 0, "w")).containsExactly(-1L, 7L);
    }
  }

  @Test
  void eachLabelOfABatchHasItsOwnMomentAndTime() {
    try (LiveGraph graph = Feeds.open(folder)) {
      List.of(edge("n0", "a", 1), edge("n1", "a", 2), edge("n2", "a", 3))
          .forEach(event -> graph.commit(List.of(event)));
      Flux<Event> labels =
          Flux.just("n2", "n0", "n1").map(key -> Event.label(key, "a").with("fraud", 0));

      for (Plan plan : List.of(LINKS, LINKS.time("time").showUndated(true))) {
        Batch batch = copies(feeder(graph, plan).labels(FRAUD).batches(labels)).get(0);
        assertThat(longs(batch.seeds(), plan.equals(LINKS) ? "time" : "seed_time"))
            .containsExactly(3L, 1L, 2L);
        assertThat(IntStream.range(0, 3).mapToObj(seed -> edgesOf(batch, seed, "w")))
            .containsExactly(List.of(-1L, 1L, 2L), List.of(-1L), List.of(-1L, 1L));
      }
    }
  }

  @Test
  void aNodesLabelMayGiveItsTimeAndBadLabelsAreRejected() {
    try (LiveGraph graph = Feeds.open(folder)) {
      graph.commit(List.of(edge("n0", "a", 10), edge("n1", "a", 20)));
      List<String> reasons = new ArrayList<>();
      Flux<Event> labels =
          Flux.just(
              Event.label("a").with("fraud", 1),
              Event.label("a").with("time", 15),
              Event.label("a").with("fraud", "maybe").with("time", 15),
              Event.label("a").with("frod", 1),
              Event.label("n0", "a").with("fraud", 1),
              Event.label("nobody").with("fraud", 1),
              Event.label("a").with("fraud", 1).with("time", 15));
      Batch batch =
          copies(
                  feeder(graph, Plan.nodes().fanout(-1).time("time"))
                      .labels(FRAUD)
                      .onReject(reject -> reasons.add(reject.reason()))
                      .batches(labels))
              .get(0);

      assertThat(longs(batch.seeds(), "seed_time")).containsExactly(15L);
      assertThat(edgesOf(batch, 0, "time")).containsExactly(10L);
      assertThat(reasons)
          .zipSatisfy(
              List.of("no time", "no value", "maybe", "frod", "plan's seeds", "nobody"),
              (reason, part) -> assertThat(reason).contains(part));
    }
  }

  @Test
  void aLabelOlderThanRetentionIsRejected() {
    try (LiveGraph graph = Feeds.open(folder, Retention.defaults().commits(4))) {
      IntStream.range(0, 12).forEach(i -> graph.commit(List.of(edge("n0", "a" + i, i))));
      graph.compact();
      List<Reject> rejects = new ArrayList<>();
      Flux<Event> labels =
          Flux.just("a0", "a11").map(key -> Event.label("n0", key).with("fraud", 1));
      List<Batch> batches =
          copies(feeder(graph, LINKS).labels(FRAUD).onReject(rejects::add).batches(labels));

      assertThat(longs(batches.get(0).seeds(), "w")).containsExactly(11L);
      assertThat(rejects)
          .singleElement()
          .asString()
          .containsIgnoringCase("retention")
          .contains("offset 0");
    }
  }

  @Test
  void aMixedSeedIsAnEarlierOneAndSeesWhatItSawThen() {
    try (LiveGraph graph = Feeds.open(folder)) {
      List<Batch> batches =
          copies(
              feeder(graph, LINKS.batchSize(5))
                  .mix(3)
                  .batches(Flux.fromIterable(Feeds.edges(1, 60))));

      Map<Long, List<Long>> saw = new HashMap<>();
      Set<Long> mixedFrom = new HashSet<>();
      for (Batch batch : batches) {
        assertThat(longs(batch.seeds(), "mixed"))
            .isEqualTo(
                List.of(0L, 0L, 0L, 0L, 0L, 1L, 1L, 1L).subList(0, batch.number() == 0 ? 5 : 8));
        List<Long> seeds = longs(batch.seeds(), "w");
        for (int seed = 0; seed < seeds.size(); seed++) {
          if (seed < 5) {
            saw.put(seeds.get(seed), edgesOf(batch, seed, "e_id"));
          } else {
            assertThat(seeds.get(seed)).isLessThan(5 * batch.number());
            assertThat(edgesOf(batch, seed, "e_id")).isEqualTo(saw.get(seeds.get(seed)));
            mixedFrom.add(seeds.get(seed) / 5);
          }
        }
      }
      assertThat(mixedFrom).hasSizeGreaterThan(3);
    }
  }

  @Test
  void mixingFollowsThePlansSeed() {
    List<List<Long>> draws = new ArrayList<>();
    for (long seed : List.of(1L, 1L, 2L)) {
      try (LiveGraph graph = Feeds.open(folder.resolve("run" + draws.size()));
          Follower follower = Follower.of(graph)) {
        feeder(graph, LINKS.batchSize(5).seed(seed))
            .mix(8)
            .record(Flux.fromIterable(Feeds.edges(1, 30)))
            .block(LONG);
        draws.add(longs(copies(follower.replay(5, 6)).get(0).seeds(), "w"));
      }
    }
    assertThat(draws.get(0)).isEqualTo(draws.get(1)).isNotEqualTo(draws.get(2));
  }
}
