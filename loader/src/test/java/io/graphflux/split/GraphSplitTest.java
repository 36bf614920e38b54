package io.graphflux.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.store.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GraphSplitTest {
  private static final int COUNT = 23;
  private static final long[] CLASSES =
      LongStream.range(0, COUNT).map(graph -> graph < 15 ? 0 : 1).toArray();

  /** Graph g has g + 1 edges. */
  private final GraphList list =
      GraphList.of(IntStream.rangeClosed(1, COUNT).mapToObj(Fixtures::star).toList());

  @Test
  void ratiosCutTheShuffledGraphs() {
    GraphList split = GraphSplit.byRatio(0.2, 0.4).applyTo(list);
    assertThat(split.union().info().graphs().splits())
        .isEqualTo(Map.of("train", 4L, "val", 9L, "test", 10L));
    assertThat(
            Stream.of("train", "val", "test")
                .flatMapToInt(name -> Arrays.stream(split.split(name).toIntArray())))
        .doesNotHaveDuplicates();
    assertThat(GraphSplit.byRatio(0.2, 0.4).seed(1).applyTo(list).split("train").toIntArray())
        .isNotEqualTo(split.split("train").toIntArray());
    assertThat(GraphSplit.byRatio(0.2, 0.4).noShuffle().applyTo(list).split("train").toIntArray())
        .containsExactly(0, 1, 2, 3);
  }

  @ParameterizedTest
  @CsvSource({"false,false", "true,false", "false,true", "true,true"})
  void eachGraphIsInOneFoldAndAnOldTestSplitGoes(boolean shuffle, boolean stratified) {
    GraphList labelled = list.withLabel("label", Column.of(CLASSES)).withSplit("test", 1);
    GraphSplit folds = shuffle ? GraphSplit.kFold(5) : GraphSplit.kFold(5).noShuffle();
    List<Integer> all = new ArrayList<>();
    for (int fold = 0; fold < 5; fold++) {
      GraphList split = (stratified ? folds.stratified() : folds).fold(fold).applyTo(labelled);
      List<Integer> val = Arrays.stream(split.split("val").toIntArray()).boxed().toList();
      assertThat(val).hasSizeBetween(4, 5);
      assertThat(split.union().info().graphs().splits()).containsOnlyKeys("train", "val");
      assertThat(Arrays.stream(split.split("train").toIntArray()))
          .hasSize(COUNT - val.size())
          .doesNotContainAnyElementsOf(val);
      if (stratified) {
        assertThat(val).filteredOn(graph -> CLASSES[graph] == 0).hasSize(3);
      }
      all.addAll(val);
    }
    List<Integer> inOrder = IntStream.range(0, COUNT).boxed().toList();
    assertThat(all).containsExactlyInAnyOrderElementsOf(inOrder);
    assertThat(all.equals(inOrder)).isEqualTo(!shuffle && !stratified);
  }

  @Test
  void anImpossibleFoldNamesItsCause() {
    assertThatThrownBy(() -> GraphSplit.kFold().fold(10)).hasMessageContaining("0 to 9");
    assertThatThrownBy(() -> GraphSplit.kFold().fold(-1)).hasMessageContaining("0 to 9");
    assertThatThrownBy(() -> GraphSplit.kFold(1)).hasMessageContaining("at least 2");
    assertThatThrownBy(() -> GraphSplit.kFold(24).applyTo(list))
        .hasMessageContaining("23 graphs cannot fill 24");
    assertThatThrownBy(() -> GraphSplit.kFold().stratified().applyTo(list))
        .hasMessageContaining("y or label");
    assertThatThrownBy(() -> GraphSplit.byRatio(1, 0).fold(1)).hasMessageContaining("k-fold");
    assertThatThrownBy(() -> GraphSplit.kFold().applyTo(Fixtures.star(1)))
        .hasMessageContaining("one graph");
  }

  @Test
  void aSubListHasItsGraphsRowsAndOutlivesTheList(@TempDir Path folder) {
    Store.save(
        list.withColumn("y", Column.of(CLASSES))
            .withLabel("size", Column.of(IntStream.range(0, COUNT).toArray()))
            .withLabel("weights", Column.of(new float[] {1, 2, 3}))
            .withSplit("test", 20, 2)
            .withSplit("none"),
        folder);
    GraphList test;
    try (GraphList stored = Store.openList(folder)) {
      test = stored.subList("TEST");
      assertThatThrownBy(() -> stored.subList("val")).hasMessageContaining("There are: test, none");
      assertThatThrownBy(() -> stored.subList("none")).hasMessageContaining("is empty");
    }
    assertThat(test.size()).isEqualTo(2);
    assertThat(test.get(0).info().version()).isEqualTo(Fixtures.star(21).info().version());
    assertThat(test.columns().column("y").toLongArray()).containsExactly(1, 0);
    assertThat(test.labels().get("size").toIntArray()).containsExactly(20, 2);
    assertThat(test.labels().get("weights").toFloatArray()).containsExactly(1, 2, 3);
  }

  @Test
  void nodesAreCutInEachGraphAndClassesCountedOverAll() {
    GraphList split = new GraphList(NodeSplit.byRatio(0.5, 0.25).applyTo(list.union()));
    for (int graph = 0; graph < COUNT; graph++) {
      long nodes = graph + 2;
      assertThat(split.get(graph).info().nodeTypes().get("node").splits())
          .isEqualTo(
              Map.of(
                  "train",
                  nodes / 2,
                  "val",
                  nodes * 3 / 4 - nodes / 2,
                  "test",
                  nodes - nodes * 3 / 4));
    }
    Graph two = Graph.builder().nodeColumn("y", Column.of(new int[] {0, 1})).build();
    assertThat(
            NodeSplit.perClass(2)
                .valPerClass(0)
                .applyTo(GraphList.of(List.of(two, two, two)).union())
                .split("train")
                .length())
        .isEqualTo(4);
  }
}
