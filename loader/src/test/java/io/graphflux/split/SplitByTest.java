package io.graphflux.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class SplitByTest {
  private final Graph graph =
      Graph.builder()
          .nodeColumn("key", Column.of(List.of("ann", "bob", "cy", "di")))
          .nodeColumn("part", Column.of(List.of("Test", "", "validation", "extra")))
          .nodeColumn("kind", Column.of(new int[] {1, -1, 0, 1}).withClasses(List.of("a", "b")))
          .nodeColumn("flag", Column.of(new boolean[] {false, true, true, false}))
          .nodeColumn("year", Column.of(new int[] {2021, 2019, 2020, 2018}))
          .nodes("other", 2)
          .build();

  private static Map<String, List<Integer>> splits(Graph graph) {
    Map<String, List<Integer>> all = new HashMap<>();
    graph
        .nodeSet("node")
        .splits()
        .forEach((name, ids) -> all.put(name, Arrays.stream(ids.toIntArray()).boxed().toList()));
    return all;
  }

  private static Graph apply(Graph graph, SplitBy rule) {
    return NodeSplit.of(rule).nodeType("node").applyTo(graph);
  }

  @Test
  void aColumnNamesSplitsInTheTypesThatHaveIt() {
    Graph split =
        NodeSplit.of(SplitBy.column("part")).applyTo(graph.toBuilder().split("train", 0).build());
    assertThat(splits(split))
        .isEqualTo(Map.of("test", List.of(0), "val", List.of(2), "extra", List.of(3)));
    assertThat(split.nodeSet("other").splits()).isEmpty();
    assertThat(splits(apply(graph, SplitBy.column("kind"))))
        .isEqualTo(Map.of("a", List.of(2), "b", List.of(0, 3)));
  }

  @Test
  void aCutoffIsTheFirstMomentOfTheNextSplit() {
    assertThat(splits(apply(graph, SplitBy.cutoffs("year", List.of("2020", "2021")))))
        .isEqualTo(Map.of("train", List.of(1, 3), "val", List.of(2), "test", List.of(0)));
    Column days =
        Column.of(
            ColumnType.time(TimeUnit.SECONDS), Column.of(new long[] {86_399, 86_400}).buffer());
    assertThat(
            splits(
                apply(
                    Graph.builder().nodeColumn("t", days).build(),
                    SplitBy.cutoffs("t", List.of("1970-01-02"), "old", "new"))))
        .isEqualTo(Map.of("old", List.of(0), "new", List.of(1)));
  }

  @Test
  void aSplitReplacesItsNamesakeAndMayOverlapNoOther() {
    Graph marked = apply(graph, SplitBy.mask("held", "flag"));
    assertThat(splits(marked)).isEqualTo(Map.of("held", List.of(1, 2)));
    assertThat(splits(apply(marked, SplitBy.ids("Held", 2, 0, 2))))
        .isEqualTo(Map.of("Held", List.of(0, 2)));
    assertThatThrownBy(() -> apply(marked, SplitBy.ids("test", 0, 2)))
        .hasMessageContaining("\"test\" would overlap split \"held\": both have node \"cy\"");
    assertThat(splits(NodeSplit.byRatio(1, 0).applyTo(marked))).containsKeys("held", "train");
  }

  @Test
  void idsBecomeAMaskAndComeBack() {
    Column mask = Masks.of(Column.of(new int[] {3, 0}), 5);
    assertThat(mask.type().element()).isEqualTo(ElementType.BOOL);
    assertThat(mask.toIntArray()).containsExactly(1, 0, 0, 1, 0);
    assertThat(Masks.ids(mask).toLongArray()).containsExactly(0, 3);
    assertThatThrownBy(() -> Masks.of(Column.of(new int[] {5}), 5))
        .hasMessageContaining("no row 5");
    assertThatThrownBy(() -> Masks.ids(Column.of(new float[1]))).hasMessageContaining("float32");
  }

  @Test
  void aRuleThatDoesNotFitNamesItsCause() {
    Map.of(
            "no node column \"nope\"", SplitBy.column("nope"),
            "pass SplitBy.mask", SplitBy.column("flag"),
            "2021 in row 0", SplitBy.mask("a", "year"),
            "has the id 4", SplitBy.ids("a", 4),
            "no splits yet", SplitBy.rest("a"),
            "no split a", SplitBy.removing("a"),
            "needs times", SplitBy.time("part", 0.5, 0),
            "early to late", SplitBy.cutoffs("year", List.of("2", "1")),
            "plain numbers", SplitBy.cutoffs("year", List.of("2020-01-01", "2021-01-01")))
        .forEach(
            (cause, rule) ->
                assertThatThrownBy(() -> apply(graph, rule))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining(cause));
    assertThatThrownBy(() -> SplitBy.cutoffs("year", List.of("1")))
        .hasMessageContaining("SplitBy.cutoffs");
    assertThatThrownBy(() -> SplitBy.cutoffs("year", List.of("1"), "a", "A"))
        .hasMessageContaining("differ");
    assertThatThrownBy(() -> NodeSplit.of(SplitBy.ids("a", 0)).applyTo(graph))
        .hasMessageContaining("nodeType");
  }
}
