package io.graphflux.sample;

import io.graphflux.Fixtures;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.index.Index;
import io.graphflux.split.EdgeSplit;
import io.graphflux.split.NodeSplit;
import io.graphflux.split.SplitBy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Plans on small graphs, by name. The file {@code released-plans.txt} has what commit 5e86c2b made
 * of them.
 */
final class ReleasedPlans {
  private static final Relation EDGE = Relation.DEFAULT;

  record Case(Graph graph, Plan plan) {}

  private ReleasedPlans() {}

  private static Graph star(long... times) {
    return Fixtures.star(times.length).toBuilder()
        .edgeColumn("time", Column.of(times))
        .nodeColumn("y", Column.of(IntStream.rangeClosed(0, times.length).toArray()))
        .build();
  }

  private static Plan at(long time) {
    return Plan.nodes()
        .seedTable(
            Frame.of(1, Map.of("key", Column.of(new int[1]), "time", Column.of(new long[] {time}))))
        .time("time");
  }

  static Map<String, Case> all() {
    Graph split =
        Graph.builder()
            .nodes(9)
            .edges(new int[4], new int[] {1, 2, 3, 4})
            .edgeColumn("time", Column.of(new long[] {1, 2, 3, 4}))
            .split(EDGE, "train", 0, 1)
            .split(EDGE, "test", 2, 3)
            .build();
    Graph timedNodes =
        Fixtures.star(2).toBuilder().nodeColumn("time", Column.of(new long[] {1, 5, 9})).build();
    Graph indexed =
        Fixtures.ring(3).toBuilder()
            .nodeColumn("to", Index.of(1, 2, 0).withDimSize(3).toColumn())
            .build();
    Graph list = GraphList.of(List.of(indexed, indexed)).union();
    Relation buys = new Relation("user", "buys", "item");
    Graph twoWays =
        Graph.builder()
            .edges(buys, new int[1], new int[1])
            .edges(new Relation("item", "sold_to", "user"), new int[] {0, 1}, new int[2])
            .build();
    Plan pairs =
        Plan.links(EDGE)
            .seedTable(
                Frame.of(
                    2, Map.of("src", Column.of(new int[2]), "dst", Column.of(new int[] {5, 6}))))
            .visible("all")
            .noShuffle()
            .negatives(9);
    SplitBy cutoffs = SplitBy.cutoffs("time", List.of("3", "7"));

    Map<String, Case> all = new LinkedHashMap<>();
    all.put("undated", new Case(star(-1, 3), at(5).columns("e_id")));
    all.put("labels", new Case(star(2, 3), at(5)));
    all.put("both", new Case(star(-1, 3), at(5)));
    all.put("own-table", new Case(split, pairs));
    all.put("own-split", new Case(split, Plan.links(EDGE, "test").negatives(9)));
    all.put("as-of", new Case(split, Plan.links(EDGE).asOf(9).direction(Direction.OUT)));
    all.put("split-end", new Case(NodeSplit.of(cutoffs).applyTo(timedNodes), Plan.nodes("train")));
    all.put("own-graph", new Case(list, Plan.links(EDGE).negatives(9)));
    all.put("indices", new Case(list, Plan.graphs("all")));
    all.put("reverse", new Case(twoWays, Plan.links(buys)));
    all.put("same-dated", new Case(star(2, 3), at(5).columns("e_id")));
    all.put("same-train", new Case(split, Plan.links(EDGE).negatives(9)));
    all.put("same-as-of", new Case(split, Plan.links(EDGE).negatives(9).asOf(3)));
    all.put("same-temporal", new Case(split, Plan.links(EDGE, "test").negatives(9).time("time")));
    all.put("same-unchecked", new Case(split, pairs.uncheckedNegatives(true)));
    all.put(
        "same-last-split", new Case(NodeSplit.of(cutoffs).applyTo(timedNodes), Plan.nodes("test")));
    all.put(
        "same-edge-split",
        new Case(EdgeSplit.of(cutoffs).applyTo(star(2, 3, 8)), Plan.links(EDGE)));
    all.put("same-graphs", new Case(list, Plan.graphs("all").columns("y")));
    return all;
  }
}
