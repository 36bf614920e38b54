package io.graphflux.feed;

import static io.graphflux.feed.Feeds.FRAUD;
import static io.graphflux.feed.Feeds.copies;
import static io.graphflux.feed.Feeds.edge;
import static io.graphflux.feed.Feeds.edgesOf;
import static io.graphflux.feed.Feeds.feeder;
import static io.graphflux.feed.Feeds.longs;
import static io.graphflux.feed.RandomStream.KNOWS;
import static io.graphflux.feed.RandomStream.PAYS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.graph.internal.Part;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.memory.internal.IntList;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.Direct;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

/** What time hides in a live graph, case by case. */
class LiveTimesTest {
  private static final Plan NODES =
      Plan.nodes().fanout(-1).time("time").columns("key", "x", "y", "w", "time");

  @TempDir Path folder;

  private LiveGraph open(Retention retention) {
    return RandomStream.open(folder.resolve("store"), retention);
  }

  private static Event pays(String source, String destination, long time) {
    return edge(source, destination, time).type(PAYS.name());
  }

  /** A loader's batch of one node at several times. */
  private static Batch sample(LiveGraph graph, Plan plan, String key, long... times) {
    Frame seeds =
        Frame.of(
            times.length,
            Map.of(
                "key",
                Column.of(Collections.nCopies(times.length, key)),
                "time",
                Column.of(times)));
    try (Loader loader = Loader.of(SampleSource.of(graph), plan.seedTable(seeds).noShuffle())) {
      return copies(loader.epoch(0)).get(0);
    }
  }

  private static List<Long> valuesOf(Batch batch, String key, String column) {
    Frame nodes = batch.nodes();
    return LongStream.range(0, nodes.length())
        .filter(node -> nodes.column("key").getText(node).equals(key))
        .mapToObj(nodes.column(column)::getLong)
        .toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 100})
  void aLabelSeesTheEarlierEdgesThatWereFedWithIt(int commitSize) {
    try (LiveGraph graph = Feeds.open(folder)) {
      Flux<Event> events =
          Flux.just(
              edge("a", "b", 100),
              edge("c", "b", 200),
              edge("d", "b", 300),
              Event.label("d", "b").with("fraud", 1));
      Batch batch =
          copies(
                  feeder(graph, Feeds.LINKS.time("time"))
                      .labels(FRAUD)
                      .commitSize(commitSize)
                      .batches(events))
              .get(0);
      assertThat(edgesOf(batch, 0, "time")).containsExactly(100L, 200L);
    }
  }

  @Test
  void aNodeThatAnEdgeBringsExistsFromThatEdgesTime() {
    try (LiveGraph graph = open(Retention.defaults())) {
      List<Reject> rejects = new ArrayList<>();
      Feeder.of(graph)
          .onReject(rejects::add)
          .record(
              Flux.just(
                  Event.node("new").with("time", 500).with("x", "many"), pays("new", "n0", 500)))
          .block();
      assertThat(rejects).hasSize(1);
      try (Graph copy = graph.toGraph(graph.latest())) {
        assertThat(longs(copy.nodes(), "time")).containsExactly(0L, 500L);
      }
    }
  }

  @Test
  void anUpdateShowsFromItsOwnTimeOrElseFromTheLatestTimeAtItsArrival() {
    try (LiveGraph graph = open(Retention.defaults())) {
      graph.commit(
          List.of(
              Event.node("a").with("time", 1).with("x", 10),
              pays("a", "n0", 2),
              pays("b", "c", 100)));
      graph.commit(
          List.of(
              Event.node("a").with("x", 20),
              Event.node("n0").with("y", 7),
              Event.node("a").with("y", 8)));
      graph.commit(List.of(Event.node("a").with("x", 30).with("time", 300)));
      for (int round = 0; round < 2; round++, graph.compact()) {
        Batch batch = sample(graph, NODES.showLabels(true), "n0", 50, 100, 101, 300, 301);
        assertThat(valuesOf(batch, "a", "x")).containsExactly(10L, 10L, 20L, 20L, 30L);
        assertThat(valuesOf(batch, "a", "y")).containsExactly(-1L, -1L, 8L, 8L, 8L);
        assertThat(valuesOf(batch, "n0", "y")).as("a seed's own label").containsOnly(7L);
        try (Loader asOf =
            Loader.of(
                SampleSource.of(graph),
                Plan.nodeKeys(List.of("n0")).fanout(-1).columns("key", "x").asOf(200))) {
          assertThat(valuesOf(copies(asOf.epoch(0)).get(0), "a", "x")).containsExactly(20L);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noLaterEdgeOrUpdateChangesALoadersBatch(boolean byDegree) {
    RandomStream stream = new RandomStream(20).add(5, 150, Long.MAX_VALUE);
    long end = stream.steps.stream().mapToLong(RandomStream.Step::time).max().orElseThrow();
    Frame seeds =
        Frame.of(
            3,
            Map.of(
                "src",
                Column.of(List.of("n1", "n2", "n3")),
                "dst",
                Column.of(List.of("n4", "n5", "n6")),
                "time",
                Column.of(new long[] {end / 2, end - 9, end})));
    Plan plan =
        Plan.links(PAYS)
            .seedTable(seeds)
            .time("time")
            .fanout(3, 3)
            .weight("w")
            .negatives(3)
            .negativesByDegree(byDegree);
    try (LiveGraph graph = open(Retention.defaults())) {
      graph.commit(stream.events());
      List<Event> later = new ArrayList<>();
      for (int key = 0; key < 22; key++) {
        later.add(pays("n" + key, "n" + key * 7 % 22, end + key));
        later.add(Event.node("n" + key).with("x", 5000).with("y", 1));
        later.add(Event.node("n" + key).with("time", end + 50));
      }
      stream
          .edgesInto("n4", 150, end)
          .forEach(
              edge ->
                  later.add(
                      Event.update(edge.source, "n4")
                          .type(edge.relation.name())
                          .with("w", 0)
                          .with("time", end + 60)));
      graph.commit(later);
      List<String> digests = new ArrayList<>();
      for (int commit = 1; commit <= 2; commit++) {
        try (Loader loader = Loader.of(SampleSource.of(graph, commit), plan)) {
          digests.addAll(Feeds.digests(loader.epoch(0)));
        }
      }
      assertThat(digests).containsExactly(digests.get(0), digests.get(0));
    }
  }

  @Test
  void aNeighborsLabelNeverReachesASeedOfTheFeeder() {
    List<String> digests = new ArrayList<>();
    for (int label = 0; label < 2; label++) {
      try (LiveGraph graph =
          RandomStream.open(folder.resolve("run" + label), Retention.defaults())) {
        graph.commit(List.of(Event.node("a").with("time", 1).with("y", label), pays("a", "n0", 2)));
        Flux<Event> events =
            Flux.just(
                Event.node("a").with("y", 5 + label),
                Event.label("n0").with("time", 9).with("fraud", 1));
        Batch batch =
            copies(
                    feeder(graph, Plan.nodes().fanout(-1).time("time"))
                        .labels(FRAUD)
                        .batches(events))
                .get(0);
        assertThat(longs(batch.nodes(), "y")).containsExactly(0L, -1L);
        digests.add(batch.digest());
      }
    }
    assertThat(digests.get(0)).isEqualTo(digests.get(1));
  }

  /**
   * Times in a column {@code at}, which an event may leave out, and a relation with only weights.
   */
  private LiveGraph openWithOptionalTimes() {
    try (Graph graph =
        Graph.builder()
            .nodeColumn("key", Column.of(List.of("a", "b", "c")))
            .edges(PAYS, new int[] {1, 2}, new int[] {2, 0})
            .edgeColumn(PAYS, "at", Column.of(new long[] {5, 5}))
            .split(PAYS, "train", new long[] {0})
            .split(PAYS, "test", new long[] {1})
            .edges(KNOWS, new int[] {0}, new int[] {1})
            .edgeColumn(KNOWS, "w", Column.of(new long[] {1}))
            .build()) {
      Store.save(graph, folder.resolve("store"));
    }
    return LiveGraph.open(folder.resolve("store"));
  }

  private static List<String> notices(LiveGraph graph, Plan plan) {
    return Direct.check(plan, graph.history().snapshot(graph.latest())).notices();
  }

  @Test
  void aFedEdgeWithAMissingTimeIsInNobodysPastAndIsCounted() {
    Plan plan = Plan.nodes().fanout(-1).time("at").visible("all");
    try (LiveGraph graph = openWithOptionalTimes()) {
      graph.commit(
          List.of(
              Event.edge("b", "d").type("pays"), Event.edge("c", "d").type("pays").with("at", 50)));
      for (int round = 0; round < 2; round++, graph.compact()) {
        assertThat(longs(sample(graph, plan, "d", 10, 60).edges(PAYS), "at")).containsExactly(50L);
        assertThat(longs(sample(graph, plan.showUndated(true), "d", 10).edges(PAYS), "at"))
            .containsExactly(-1L);
        assertThat(notices(graph, plan.asOf(60)))
            .anyMatch(notice -> notice.contains("1 of " + PAYS));
      }
    }
  }

  @Test
  void thePlanCheckCountsTheFedEdgesThatAreInNoSplit() {
    try (LiveGraph graph = openWithOptionalTimes()) {
      graph.commit(
          List.of(
              Event.edge("a", "b").type("pays"),
              Event.edge("a", "c").type("pays"),
              Event.remove("c", "a").type("pays")));
      for (int round = 0; round < 2; round++, graph.compact()) {
        assertThat(notices(graph, Plan.links(PAYS, "train")))
            .anyMatch(notice -> notice.contains("no split") && notice.contains("2 of " + PAYS));
      }
    }
  }

  @Test
  void aLaterWeightIsHiddenInARelationThatHasNoTimes() {
    Plan plan = Plan.nodes().fanout(1).time("at").visible("all").weight("w");
    try (LiveGraph graph = openWithOptionalTimes()) {
      graph.commit(List.of(Event.update("a", "b").type("knows").with("w", 0)));
      assertThat(sample(graph, plan, "b", 5).edges(KNOWS).length()).isOne();
      assertThat(sample(graph, plan, "b", 6).edges(KNOWS).length()).isZero();
    }
  }

  @Test
  void aRowThatATrainerHoldsCountsAsChangedForASeedThatMustNotSeeIt() {
    try (LiveGraph graph = open(Retention.defaults())) {
      graph.commit(List.of(Event.node("n0").with("x", 5).with("time", 100)));
      Snapshot latest = graph.history().snapshot(1);
      ColumnRows rows =
          new ColumnRows(
              new ColumnRef(new Part.Nodes("node"), "x"),
              new IntList(0, 0),
              place -> place,
              new ColumnRows.Cutoff("time", place -> 99 + place));
      assertThat(IntStream.of(0, 1).filter(latest.changedSince(graph.info(1).version(), rows)))
          .containsExactly(0);
      assertThat(IntStream.of(0, 1).filter(latest.changedSince(graph.info(0).version(), rows)))
          .containsExactly(1);
    }
  }

  @Test
  void valuesThatCompactionWroteOverAreRefusedAndNeverShownEarly() {
    try (LiveGraph graph = open(Retention.defaults().commits(1))) {
      graph.commit(List.of(pays("a", "n0", 2), pays("b", "c", 100), Event.node("a").with("x", 20)));
      IntStream.range(0, 4).forEach(i -> graph.commit(List.of()));
      graph.compact();
    }
    try (LiveGraph graph = LiveGraph.open(folder.resolve("store"), Retention.defaults())) {
      graph.compact();
      assertThat(valuesOf(sample(graph, NODES, "n0", 101), "a", "x")).containsExactly(20L);
      assertThatThrownBy(() -> sample(graph, NODES, "n0", 100))
          .hasMessageContainingAll("\"x\"", "are gone", "from time 100 on");
      assertThat(sample(graph, NODES.columns("key", "w"), "n0", 100).edges(PAYS).length()).isOne();
      Flux<Event> events = Flux.just(pays("c", "n0", 50), pays("b", "n0", 150));
      Batch batch =
          copies(feeder(graph, Plan.links(PAYS).fanout(-1).time("time")).batches(events)).get(0);
      assertThat(longs(batch.seeds(), "seed_time")).containsExactly(150L);
      assertThat(longs(batch.edges(PAYS), "w")).contains(50L);
    }
  }
}
