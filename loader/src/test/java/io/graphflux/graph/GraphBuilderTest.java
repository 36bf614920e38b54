package io.graphflux.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.frame.Column;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class GraphBuilderTest {
  private static final int[] ZERO = {0};

  static Stream<Arguments> mistakes() {
    return Stream.of(
        mistake(
            "ends at node id 3, but the ids of type \"node\" run from 0 to 2",
            b -> b.nodes(3).edges(ZERO, new int[] {3})),
        mistake(
            "Edge 1 of node:edge:node starts at node id -1",
            b -> b.edges(new int[] {0, -1}, new int[] {0, 1})),
        mistake("has no nodes", b -> b.nodes(0).edges(ZERO, ZERO)),
        mistake(
            "node id 4294967296",
            b ->
                b.nodes(3)
                    .edges(Relation.DEFAULT, Column.of(new long[] {1L << 32}), Column.of(ZERO))),
        mistake(
            "more than",
            b ->
                b.edges(Relation.DEFAULT, Column.of(new long[] {Long.MAX_VALUE}), Column.of(ZERO))),
        mistake("of one length", b -> b.edges(ZERO, new int[2])),
        mistake(
            "int32 or int64",
            b -> b.edges(Relation.DEFAULT, Column.of(new float[1]), Column.of(ZERO))),
        mistake(
            "\"x\" has 1 rows, but should have 3",
            b -> b.nodes(3).nodeColumn("x", Column.of(ZERO))),
        mistake(
            "\"w\" has 2 rows, but should have 1",
            b -> b.edges(ZERO, ZERO).edgeColumn("w", Column.of(new int[2]))),
        mistake("edges were not given", b -> b.edgeColumn("w", Column.of(ZERO))),
        mistake("Split \"train\" has node id 3", b -> b.nodes(3).split("train", 3)),
        mistake("means every node", b -> b.nodes(3).split("all", 1)),
        mistake("field \"n_id\" of its own", b -> b.nodeColumn("n_id", Column.of(ZERO))),
        mistake("printable", b -> b.nodeColumn("a\nb", Column.of(ZERO))),
        mistake("no colon", b -> b.nodes("a:b", 1)),
        mistake("cannot have -1 nodes", b -> b.nodes(-1)),
        mistake(
            "Nodes 0 and 2 both have the key \"a\"",
            b -> b.nodeColumn("key", Column.of(List.of("a", "b", "a")))),
        mistake("Keys are text or integers", b -> b.nodeColumn("key", Column.of(new float[1]))),
        mistake("at least one node type", b -> b));
  }

  private static Arguments mistake(String message, UnaryOperator<GraphBuilder> steps) {
    return Arguments.of(message, steps);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("mistakes")
  void aMistakeIsNamedInOneLine(String message, UnaryOperator<GraphBuilder> steps) {
    assertThatThrownBy(() -> steps.apply(Graph.builder()).build())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("\n");
  }

  @Test
  void theNodeCountIsDeclaredElseFromColumnsElseFromIds() {
    Supplier<GraphBuilder> edges = () -> Graph.builder().edges(new int[] {4}, ZERO);
    assertThat(edges.get().nodes(9).build().nodes().length()).isEqualTo(9);
    assertThat(edges.get().nodeColumn("x", Column.of(new int[7])).build().nodes().length())
        .isEqualTo(7);
    assertThat(edges.get().build().nodes().length()).isEqualTo(5);
  }

  @Test
  void keysLeadToIds() {
    Graph graph =
        Graph.builder()
            .nodes("plain", 3)
            .nodeColumn("numbered", "key", Column.of(new long[] {70, -5}))
            .nodeColumn("named", "key", Column.of(List.of("007", "7", "")))
            .build();

    assertThat(graph.nodeId("plain", "2")).hasValue(2);
    assertThat(graph.nodeId("plain", "3")).isEmpty();
    assertThat(graph.nodeId("numbered", "-5")).hasValue(1);
    assertThat(graph.nodeId("numbered", "0")).isEmpty();
    assertThat(graph.nodeId("named", "7")).hasValue(1);
    assertThat(graph.nodeId("named", "")).hasValue(2);
  }

  @Test
  void everyChangeOfContentChangesTheVersion() {
    Graph graph =
        Graph.builder()
            .nodes(3)
            .edges(new int[] {0, 1}, new int[] {1, 2})
            .nodeColumn("y", Column.of(new int[] {0, 1, 0}))
            .build();
    Stream<GraphBuilder> variants =
        Stream.of(
            graph.toBuilder(),
            graph.toBuilder().edges(new int[] {1, 0}, new int[] {2, 1}),
            graph.toBuilder().edges(new int[] {1, 2}, new int[] {0, 1}),
            graph.toBuilder().nodeColumn("y", Column.of(new int[] {1, 0, 0})),
            graph.toBuilder().nodeColumn("y", Column.of(new int[] {0, 1, 0}, 1)),
            graph.toBuilder()
                .nodeColumn("y", graph.nodes().column("y").withClasses(List.of("a", "b"))),
            graph.toBuilder().split("train", 0, 1),
            graph.toBuilder().split("train", 1, 0));

    assertThat(variants.map(builder -> builder.build().info().version()))
        .startsWith(graph.info().version())
        .doesNotHaveDuplicates();
  }
}
