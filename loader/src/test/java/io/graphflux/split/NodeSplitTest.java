package io.graphflux.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.draw.internal.SeedOrder;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Mix;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeSplitTest {
  /** Three classes of 50 nodes, and 50 nodes with no label. */
  private final Graph labelled =
      Graph.builder()
          .nodeColumn(
              "y",
              Column.of(IntStream.range(0, 200).map(node -> node % 4 - 1).toArray())
                  .withClasses(List.of("a", "b", "c")))
          .build();

  @ParameterizedTest
  @CsvSource({
    "100,0.29,0.28,29,28",
    "10,0.7,0.1,7,1",
    "7,0.5,0.5,3,4",
    "5,1,0,5,0",
    "0,0.5,0.2,0,0"
  })
  void ratiosCutAtTheDecimalsAsWritten(
      int nodes, double train, double val, int trainCount, int valCount) {
    Graph graph = NodeSplit.byRatio(train, val).applyTo(Graph.builder().nodes(nodes).build());

    assertThat(graph.split("train").length()).isEqualTo(trainCount);
    assertThat(graph.split("val").length()).isEqualTo(valCount);
    assertThat(inAnySplit(graph).sorted().toArray()).isEqualTo(IntStream.range(0, nodes).toArray());
  }

  @Test
  void nodesAreTakenInThePinnedSeedOrder() {
    SeedOrder order = new SeedOrder(200, Mix.with(7, "split node"), 0);
    Supplier<LongStream> shuffled = () -> LongStream.range(0, 200).map(order::seedPosition);
    assertThat(NodeSplit.byRatio(0.1, 0.2).seed(7).applyTo(labelled).split("val").toLongArray())
        .isEqualTo(shuffled.get().skip(20).limit(40).sorted().toArray());
    assertThat(
            NodeSplit.perClass(0)
                .valCount(5)
                .testCount(9)
                .seed(7)
                .applyTo(labelled)
                .split("test")
                .toLongArray())
        .isEqualTo(
            shuffled.get().filter(node -> node % 4 != 0).skip(5).limit(9).sorted().toArray());
  }

  @Test
  void aSplitFollowsFromItsSeed() {
    IntFunction<int[]> train =
        seed ->
            NodeSplit.byRatio(0.5, 0.2).seed(seed).applyTo(labelled).split("train").toIntArray();
    assertThat(train.apply(1)).isSorted().isEqualTo(train.apply(1)).isNotEqualTo(train.apply(2));
  }

  @Test
  void eachClassGivesItsCountAndUnlabelledNodesStayOut() {
    Graph graph = NodeSplit.perClass(5).applyTo(labelled);

    assertThat(classSizes(graph, "train")).isEqualTo(Map.of(0L, 5L, 1L, 5L, 2L, 5L));
    assertThat(classSizes(graph, "val")).isEqualTo(Map.of(0L, 30L, 1L, 30L, 2L, 30L));
    assertThat(classSizes(graph, "test")).isEqualTo(Map.of(0L, 15L, 1L, 15L, 2L, 15L));
    assertThat(inAnySplit(graph)).doesNotHaveDuplicates();
  }

  @Test
  void totalsComeFromTheNodesThatAreLeft() {
    Graph graph = NodeSplit.perClass(20).valCount(35).testCount(50).applyTo(labelled);

    assertThat(graph.info().nodeTypes().get("node").splits())
        .isEqualTo(Map.of("train", 60L, "val", 35L, "test", 50L));
    assertThat(inAnySplit(graph)).doesNotHaveDuplicates().noneMatch(node -> node % 4 == 0);
  }

  @Test
  void otherNodeTypesAreLeftAsTheyAre() {
    Graph typed = labelled.toBuilder().nodes("other", 4).build();
    assertThat(NodeSplit.perClass(1).applyTo(typed).info().nodeTypes().get("other").splits())
        .isEmpty();
    assertThat(
            NodeSplit.byRatio(0.5, 0)
                .nodeType("other")
                .applyTo(typed)
                .info()
                .nodeTypes()
                .get("node")
                .splits())
        .isEmpty();
  }

  @Test
  void anImpossibleSplitNamesItsCause() {
    assertThatThrownBy(() -> NodeSplit.byRatio(0.7, 0.4)).hasMessageContaining("at most 1");
    assertThatThrownBy(() -> NodeSplit.byRatio(Double.NaN, 0)).hasMessageContaining("NaN");
    assertThatThrownBy(() -> NodeSplit.byRatio(0.5, 0).valCount(1))
        .hasMessageContaining("split by class");
    assertThatThrownBy(() -> NodeSplit.perClass(-1)).hasMessageContaining("negative");
    assertThatThrownBy(() -> NodeSplit.perClass(21).applyTo(labelled))
        .hasMessageContaining("Class \"a\" has 50 nodes");
    assertThatThrownBy(() -> NodeSplit.perClass(20).valCount(91).applyTo(labelled))
        .hasMessageContaining("90 are left");
    assertThatThrownBy(() -> NodeSplit.perClass(1).applyTo(Fixtures.star(2)))
        .hasMessageContaining("y or label");
    Graph fractions = Graph.builder().nodeColumn("y", Column.of(new float[3])).build();
    assertThatThrownBy(() -> NodeSplit.perClass(1).applyTo(fractions))
        .hasMessageContaining("one integer a node");
  }

  private static IntStream inAnySplit(Graph graph) {
    return Stream.of("train", "val", "test")
        .flatMapToInt(name -> Arrays.stream(graph.split(name).toIntArray()));
  }

  private static Map<Long, Long> classSizes(Graph graph, String split) {
    return Arrays.stream(graph.split(split).toLongArray())
        .boxed()
        .collect(Collectors.groupingBy(graph.nodes().column("y")::getLong, Collectors.counting()));
  }
}
