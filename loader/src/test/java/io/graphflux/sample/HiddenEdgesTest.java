package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.split.EdgeSplit;
import io.graphflux.split.NodeSplit;
import io.graphflux.split.SplitBy;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a seed must not see by default: undated edges, held-out edges and later nodes. */
class HiddenEdgesTest extends SmallCases {
  private static final Relation BUYS = new Relation("user", "buys", "item");
  private static final Relation BOUGHT = new Relation("item", "rev_buys", "user");

  @Test
  void aNegativeIsNoLinkOfTheSeedsOwnSplitNorOfOneThatTheySee() {
    Graph graph =
        Graph.builder()
            .nodes("item", 10)
            .edges(BUYS, new int[6], new int[] {0, 1, 2, 3, 4, 5})
            .edgeColumn(BUYS, "time", longs(7, 7, 7, 7, 1, 2))
            .split(BUYS, "test", 0, 1, 2, 3)
            .split(BUYS, "train", 4, 5)
            .build();
    Plan test = triplets(Plan.links(BUYS, "test"));
    Frame pairs =
        Frame.of(2, Map.of("src", Column.of(new int[2]), "dst", Column.of(new int[] {6, 7})));

    for (Plan plan :
        List.of(test, test.asOf(5), triplets(Plan.links(BUYS, "all")).visible("train"))) {
      assertThat(negatives(only(graph, plan), "item")).containsOnly(6, 7, 8, 9);
    }
    assertThat(negatives(only(graph, test.seedTable(pairs).visible("all")), "item"))
        .containsOnly(8, 9);
    assertThat(negatives(only(graph, triplets(Plan.links(BUYS, "train"))), "item"))
        .as("training seeds learn nothing of test")
        .containsOnly(0, 1, 2, 3, 6, 7, 8, 9);
  }

  @Test
  void anEdgeWithAMissingTimeIsInNobodysPast() {
    Graph graph = Fixtures.star(3).toBuilder().edgeColumn("time", longs(-1, 50, -7)).build();

    assertThat(edgeIds(only(graph, centreAt(10)))).containsExactly(2);
    assertThat(edgeIds(only(graph, centreAt(60)))).containsOnly(1, 2);
    assertThat(edgeIds(only(graph, centreAt(-1)))).as("a seed with no time").isEmpty();
    assertThat(edgeIds(only(graph, Plan.nodeIds(0).asOf(10)))).containsExactly(2);
    assertThat(edgeIds(only(graph, centreAt(10).showUndated(true)))).containsOnly(0, 2);
    assertThat(notices(graph, centreAt(10)))
        .anyMatch(
            notice -> notice.contains("1 of node:edge:node") && notice.contains("showUndated"));
  }

  @Test
  void aNodeWithAMissingTimeIsReachedOnlyThroughADatedEdge() {
    Graph timeless = Fixtures.star(3).toBuilder().nodeColumn("time", longs(0, -1, -1, 4)).build();
    Graph dated = timeless.toBuilder().edgeColumn("time", longs(5, -1, 6)).build();
    Frame link =
        Frame.of(
            1,
            Map.of(
                "src",
                Column.of(new int[] {3}),
                "dst",
                Column.of(new int[] {3}),
                "time",
                longs(5)));

    assertThat(nodes(only(timeless, centreAt(10)), "n_id")).containsExactly(0, 3);
    assertThat(nodes(only(dated, centreAt(10)), "n_id")).containsExactly(0, 1, 3);
    assertThat(
            negatives(only(dated, triplets(Plan.links(EDGE).seedTable(link).time("time"))), "node"))
        .containsOnly(0);
  }

  @Test
  void asOfNarrowsWhatTheSplitsAllowAndNeverWidensIt() {
    Graph graph =
        Fixtures.star(4).toBuilder()
            .edgeColumn("time", longs(1, 9, 2, 3))
            .split(EDGE, "train", 0, 1)
            .split(EDGE, "val", 2)
            .split(EDGE, "test", 3)
            .build();
    Plan train = Plan.links(EDGE, "train").keepSupervision(true).fanout(-1);

    assertThat(edgeIds(only(graph, train.asOf(100)))).containsOnly(0, 1);
    assertThat(edgeIds(only(graph, train.asOf(5)))).containsOnly(0);
    assertThat(edgeIds(only(graph, Plan.links(EDGE, "test").asOf(100)))).containsOnly(0, 1, 2);
    assertThat(edgeIds(only(graph, train.asOf(5).visible("all")))).containsOnly(0, 2, 3);
    assertThatThrownBy(() -> Loader.of(graph, Plan.nodes("all").asOf(100)))
        .hasMessageContaining("visible");
  }

  @Test
  void theCheckCountsTheEdgesInNoSplit() {
    Graph graph =
        Fixtures.star(3).toBuilder().split(EDGE, "train", 0).split(EDGE, "test", 1).build();

    assertThat(notices(graph, Plan.links(EDGE)))
        .singleElement()
        .asString()
        .contains("no split", "1 of node:edge:node");
    assertThat(notices(graph, Plan.links(EDGE).visible("all"))).isEmpty();
  }

  @Test
  void anEdgeThatIsFedToAStoreWithSplitsIsCountedToo() {
    Store.save(
        Fixtures.star(2).toBuilder().split(EDGE, "train", 0, 1).build(), folder.resolve("live"));
    try (LiveGraph live = LiveGraph.open(folder.resolve("live"))) {
      live.commit(List.of(Event.edge("1", "2")));
      try (Loader loader = Loader.of(SampleSource.of(live), Plan.links(EDGE))) {
        assertThat(loader.notices())
            .singleElement()
            .asString()
            .contains("no split", "1 of node:edge:node");
      }
    }
  }

  @Test
  void theSeedsOfASplitByTimeSeeNothingAfterItsEnd() {
    Graph whole = Fixtures.star(4).toBuilder().nodeColumn("time", longs(1, 2, 10, 20, -1)).build();
    Store.save(
        NodeSplit.of(SplitBy.cutoffs("time", List.of("10", "20"))).applyTo(whole),
        folder.resolve("cut"));
    try (Graph graph = Store.open(folder.resolve("cut"))) {
      Plan train = Plan.nodes("train").fanout(-1);

      assertThat(graph.split("train").toIntArray()).as("none undated").containsExactly(0, 1);
      assertThat(nodes(only(graph, train), "n_id")).containsOnly(0, 1);
      assertThat(nodes(only(graph, train.asOf(100)), "n_id")).containsOnly(0, 1);
      assertThat(nodes(only(graph, train.pastSplitEnd(true)), "n_id")).containsOnly(0, 1, 2, 3, 4);

      Graph byHand = NodeSplit.of(SplitBy.ids("train", 0, 1)).applyTo(graph);
      assertThat(byHand.info().nodeTypes().get("node").splitEnds()).containsOnlyKeys("val");
    }
  }

  @Test
  void aSplitByAColumnOfAnyNameEndsOnShardsToo() {
    Graph whole = Fixtures.star(4).toBuilder().nodeColumn("born", longs(1, 2, 10, 20, 30)).build();
    Graph graph = NodeSplit.of(SplitBy.cutoffs("born", List.of("10", "20"))).applyTo(whole);

    assertThat(nodes(only(graph, Plan.nodes("train").fanout(-1)), "n_id")).containsOnly(0, 1);
  }

  @Test
  void theLinksOfASplitByTimeSeeNoLaterEdgeOfAnotherRelation() {
    Relation follows = new Relation("user", "follows", "user");
    Graph whole =
        Graph.builder()
            .edges(BUYS, new int[4], new int[] {0, 1, 2, 3})
            .edgeColumn(BUYS, "time", longs(1, 2, 3, 4))
            .edges(BOUGHT, new int[] {0, 1, 2, 3}, new int[4])
            .edges(follows, new int[] {1, 2, 3}, new int[3])
            .edgeColumn(follows, "time", longs(2, 3, 4))
            .build();
    Graph graph = EdgeSplit.of(SplitBy.time("time", 0.5, 0.25)).relation(BUYS).applyTo(whole);
    Map.of(
            Plan.links(BUYS, "train"), new int[] {0},
            Plan.links(BUYS, "val"), new int[] {0, 1},
            Plan.links(BUYS, "test"), new int[] {0, 1, 2},
            Plan.links(BUYS, "train").visible("train", "val"), new int[] {0, 1},
            Plan.links(BUYS, "train").visible("all"), new int[] {0, 1, 2})
        .forEach(
            (plan, seen) ->
                assertThat(only(graph, plan).edges(follows).column("e_id").toIntArray())
                    .as("%s", plan)
                    .containsOnly(seen));
  }

  @Test
  void anUndatedEdgeAndItsReverseAreInNoSplitByTime() {
    Graph whole =
        Graph.builder()
            .edges(BUYS, new int[3], new int[] {0, 1, 2})
            .edgeColumn(BUYS, "time", longs(-1, 5, 6))
            .edges(BOUGHT, new int[] {0, 1, 2}, new int[3])
            .build();
    Graph graph = EdgeSplit.of(SplitBy.time("time", 0.5, 0)).relation(BUYS).applyTo(whole);

    for (Relation relation : List.of(BUYS, BOUGHT)) {
      assertThat(graph.split(relation, "train").toIntArray()).containsExactly(1);
      assertThat(graph.split(relation, "test").toIntArray()).containsExactly(2);
    }
  }

  @Test
  void aYearIsNotReadAsSeconds() {
    Graph graph =
        Fixtures.star(2).toBuilder().edgeColumn("time", dates("2003-05-01", "2005-05-01")).build();
    Plan centre = Plan.nodeIds(0);

    Map.of(
            centre.asOf(2004),
            "2004-01-01",
            centre.asOf(20040607),
            "2004-06-07",
            centreAt(2004),
            "2004-01-01")
        .forEach(
            (plan, date) ->
                assertThatThrownBy(() -> Loader.of(graph, plan))
                    .hasMessageContaining("write " + date));
    assertThatThrownBy(
            () -> EdgeSplit.of(SplitBy.cutoffs("time", List.of("2004", "2005"))).applyTo(graph))
        .hasMessageContaining("write 2004-01-01");
    assertThat(edgeIds(only(graph, centre.asOf(Instant.parse("2004-01-01T00:00:00Z")))))
        .containsExactly(0);

    Graph years = Fixtures.star(2).toBuilder().edgeColumn("time", longs(2003, 2005)).build();
    Graph early =
        Fixtures.star(2).toBuilder().edgeColumn("time", dates("1970-01-01", "1970-01-02")).build();
    assertThat(edgeIds(only(years, centre.asOf(2004)))).containsExactly(0);
    assertThat(edgeIds(only(early, centre.asOf(2004)))).containsExactly(0);
  }

  @Test
  void aReverseWithoutSplitsCannotShowTheHeldOutEdges() {
    Graph graph =
        Graph.builder()
            .edges(BUYS, new int[2], new int[] {0, 1})
            .split(BUYS, "train", 0)
            .split(BUYS, "test", 1)
            .edges(BOUGHT, new int[] {0, 1}, new int[2])
            .build();

    assertThatThrownBy(() -> Loader.of(graph, Plan.links(BUYS)))
        .hasMessageContaining("item:rev_buys:user has no splits");
  }

  @Test
  void aLinkIsHiddenInEachRelationThatMayBeItsReverse() {
    Relation soldTo = new Relation("item", "sold_to", "user");
    Graph graph =
        Graph.builder()
            .edges(BUYS, new int[1], new int[1])
            .edges(soldTo, new int[] {0, 1}, new int[2])
            .build();

    assertThat(only(graph, Plan.links(BUYS)).edges(soldTo).column("e_id").toIntArray())
        .containsOnly(1);
  }
}
