package io.graphflux.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EdgeSplitTest {
  private static final Relation RATES = Relation.parse("user:rates:item");
  private static final Relation RATED = Relation.parse("item:rev_rates:user");
  private static final List<String> USUAL = List.of("train", "val", "test");

  /** Each edge's split, or "". Fails where an edge has two. */
  private static List<String> splitOfEach(Graph graph, Relation relation) {
    List<String> all =
        new ArrayList<>(Collections.nCopies((int) graph.edges(relation).length(), ""));
    for (String name : graph.info().relations().get(relation).splits().keySet()) {
      Arrays.stream(graph.split(relation, name).toIntArray())
          .forEach(edge -> assertThat(all.set(edge, name)).isEmpty());
    }
    return all;
  }

  private static List<Long> pair(Graph graph, Relation relation, int edge, boolean turned) {
    long source = graph.sources(relation).getLong(edge);
    long destination = graph.destinations(relation).getLong(edge);
    boolean swap = relation.source().equals(relation.destination()) ? source > destination : turned;
    return swap ? List.of(destination, source) : List.of(source, destination);
  }

  /** The reverse is unrelated to the relation, so some pairs are in one of them alone. */
  private static Graph random(Random random, Relation relation, Relation reverse) {
    GraphBuilder builder =
        Graph.builder().nodes(relation.source(), 9).nodes(relation.destination(), 9);
    for (Relation each : new LinkedHashSet<>(List.of(relation, reverse))) {
      int count = random.nextInt(90);
      builder.edges(each, random.ints(count, 0, 9).toArray(), random.ints(count, 0, 9).toArray());
      if (each.equals(relation)) {
        builder.edgeColumn(
            each,
            "t",
            Column.of(random.longs(count, -5, 20).map(time -> time == -1 ? 0 : time).toArray()));
      }
    }
    return builder.build();
  }

  @ParameterizedTest
  @CsvSource({"a:to:a,a:to:a", "a:to:a,a:rev_to:a", "a:to:b,b:rev_to:a"})
  void atRandomEachPairIsInOneSplitAndPairsFollowTheRatios(String forward, String backward) {
    Relation relation = Relation.parse(forward);
    Relation reverse = Relation.parse(backward);
    for (int seed = 0; seed < 40; seed++) {
      Graph graph =
          EdgeSplit.byRatio(0.6, 0.25)
              .relation(relation)
              .seed(seed)
              .applyTo(random(new Random(seed), relation, reverse));
      Map<List<Long>, String> ofPair = new HashMap<>();
      for (Relation each : List.of(relation, reverse)) {
        List<String> splits = splitOfEach(graph, each);
        assertThat(graph.info().relations().get(each).splits()).containsOnlyKeys(USUAL);
        for (int edge = 0; edge < splits.size(); edge++) {
          String split = splits.get(edge);
          assertThat(
                  ofPair.computeIfAbsent(
                      pair(graph, each, edge, !each.equals(relation)), absent -> split))
              .isEqualTo(split)
              .isIn(USUAL);
        }
      }
      int pairs = ofPair.size();
      assertThat(Collections.frequency(ofPair.values(), "train")).isEqualTo(pairs * 60 / 100);
      assertThat(Collections.frequency(ofPair.values(), "test"))
          .isEqualTo(pairs - pairs * 85 / 100);
    }
  }

  @Test
  void overSeedsEveryEdgeIsAsLikelyToBeTested() {
    int[] tested = new int[5];
    for (int seed = 0; seed < 1000; seed++) {
      tested[
          (int)
              EdgeSplit.byRatio(0.6, 0.2)
                  .seed(seed)
                  .applyTo(Fixtures.star(5))
                  .split(Relation.DEFAULT, "test")
                  .getLong(0)]++;
    }
    assertThat(Arrays.stream(tested)).allMatch(count -> count > 150 && count < 250);
  }

  @Test
  void byTimeEqualTimesStayTogetherAndAnUntimedReverseFollowsTheLatest() {
    for (int seed = 0; seed < 40; seed++) {
      Graph graph =
          EdgeSplit.of(SplitBy.time("t", 0.5, 0.25))
              .relation(RATES)
              .applyTo(random(new Random(seed), RATES, RATED));
      long[] times = graph.edges(RATES).column("t").toLongArray();
      List<String> splits = splitOfEach(graph, RATES);
      Map<List<Long>, Integer> latest = new HashMap<>();
      for (int edge = 0; edge < times.length; edge++) {
        long time = times[edge];
        long upTo = Arrays.stream(times).filter(other -> other <= time).count();
        int part = upTo <= times.length / 2 ? 0 : upTo <= times.length * 3 / 4 ? 1 : 2;
        assertThat(splits.get(edge)).isEqualTo(USUAL.get(part));
        latest.merge(pair(graph, RATES, edge, false), part, Math::max);
      }
      List<String> back = splitOfEach(graph, RATED);
      for (int edge = 0; edge < back.size(); edge++) {
        assertThat(back.get(edge))
            .isEqualTo(USUAL.get(latest.getOrDefault(pair(graph, RATED, edge, true), 0)));
      }
    }
  }

  @Test
  void aTimedReverseIsCutAtTheRelationsMoments() {
    Graph graph =
        Graph.builder()
            .edges(RATES, new int[4], new int[4])
            .edgeColumn(RATES, "t", Column.of(new int[] {4, 3, 2, 1}))
            .edges(RATED, new int[3], new int[3])
            .edgeColumn(RATED, "t", Column.of(new int[] {1, 2, 3}))
            .build();
    Graph split = EdgeSplit.of(SplitBy.time("t", 0.5, 0.25)).relation(RATES).applyTo(graph);
    assertThat(splitOfEach(split, RATES)).containsExactly("test", "val", "train", "train");
    assertThat(splitOfEach(split, RATED)).containsExactly("train", "train", "val");
    assertThat(
            splitOfEach(
                EdgeSplit.of(SplitBy.time("t", 1, 0)).relation(RATES).applyTo(graph), RATED))
        .containsOnly("train");
  }

  @Test
  void aNamedSplitTakesItsReversesAndTheRestTakesWhatIsLeft() {
    Graph graph =
        Graph.builder().edges(new int[] {0, 1, 1, 2, 2}, new int[] {1, 0, 2, 1, 2}).build();
    Graph held = EdgeSplit.of(SplitBy.ids("held", 3)).applyTo(graph);
    assertThat(splitOfEach(EdgeSplit.of(SplitBy.rest("train")).applyTo(held), Relation.DEFAULT))
        .containsExactly("train", "train", "held", "held", "train");
    assertThatThrownBy(() -> EdgeSplit.byRatio(1, 0).applyTo(held))
        .hasMessageContaining(
            "\"train\" would overlap split \"held\": both have edge 2 of node:edge:node");
  }

  @Test
  void aReverseThatIsNamedGetsTheSameSplitsAndLosesThemToo() {
    Relation liked = Relation.parse("item:liked:user");
    Graph graph =
        Graph.builder()
            .edges(RATES, new int[] {0, 1}, new int[] {1, 0})
            .edgeColumn(RATES, "part", Column.of(List.of("Valid", "train")))
            .edges(liked, new int[] {0, 1, 1}, new int[] {1, 0, 1})
            .build();
    EdgeSplit byColumn = EdgeSplit.of(SplitBy.column("part")).relation(RATES);
    assertThat(splitOfEach(byColumn.applyTo(graph), liked)).containsOnly("");
    Graph split = byColumn.reverse(liked).applyTo(graph);
    assertThat(splitOfEach(split, liked)).containsExactly("train", "val", "");
    assertThat(
            EdgeSplit.of(SplitBy.removing("TRAIN", "val"))
                .relation(RATES)
                .reverse(liked)
                .applyTo(split)
                .info()
                .version())
        .isEqualTo(graph.info().version());
    assertThatThrownBy(() -> byColumn.reverse(RATES).applyTo(graph))
        .hasMessageContaining("runs from item to user");
    assertThatThrownBy(() -> EdgeSplit.byRatio(1, 0).applyTo(graph))
        .hasMessageContaining("Name the relation");
  }

  @Test
  void aListKeepsEachGraphsEdgeSplits() {
    Graph rising = Fixtures.star(3).toBuilder().split(Relation.DEFAULT, "test", 0, 2).build();
    Graph falling = Fixtures.star(4).toBuilder().split(Relation.DEFAULT, "test", 3, 1).build();
    for (Graph last : List.of(rising, falling)) {
      GraphList list = GraphList.of(List.of(rising, Fixtures.star(2), last));
      long[] own = last.split(Relation.DEFAULT, "test").toLongArray();
      assertThat(list.union().split(Relation.DEFAULT, "test").toLongArray())
          .containsExactly(0, 2, 5 + own[0], 5 + own[1]);
      assertThat(list.get(1).split(Relation.DEFAULT, "test").length()).isZero();
      assertThat(list.get(2).info().version()).isEqualTo(last.info().version());
    }
  }
}
