package io.graphflux.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class AlterationTest {
  private static final ColumnType INT64 = ColumnType.of(ElementType.INT64);

  @TempDir Path folder;

  private LiveGraph open() {
    Path store = folder.resolve("store");
    try (Graph graph =
        Graph.builder()
            .nodes(3)
            .edges(new int[] {1, 2}, new int[] {0, 0})
            .edgeColumn(
                "time",
                Column.of(ColumnType.time(TimeUnit.SECONDS), ByteBuffer.allocate(2 * Long.BYTES)))
            .build()) {
      Store.save(graph, store);
    }
    return LiveGraph.open(store);
  }

  private static List<String> digests(LiveGraph graph, long commit, Plan plan) {
    try (Loader loader = Loader.of(SampleSource.of(graph, commit), plan)) {
      return loader.map(0, Batch::digest).collectList().block();
    }
  }

  @Test
  void olderRowsHaveTheMissingValueAndEventsWithNoTypeKeepTheirMeaning() {
    try (LiveGraph graph = open()) {
      graph.commit(List.of(Event.edge("3", "0").with("time", 1).from("in", 8)));
      graph.alter(
          Alteration.addNodeType("shop"),
          Alteration.addRelation(Relation.parse("node:pays:shop")),
          Alteration.addColumn("node", "risk", ColumnType.of(ElementType.FLOAT32)),
          Alteration.addColumn("edge", "settled", ColumnType.time(TimeUnit.SECONDS)));
      graph.commit(
          List.of(
              Event.edge("4", "0").with("time", 2),
              Event.node("1").with("risk", 0.5),
              Event.edge("0", "tea").type("pays")));

      try (Graph copy = graph.toGraph(graph.latest())) {
        assertThat(Arrays.toString(copy.nodes("node").column("risk").toFloatArray()))
            .isEqualTo("[NaN, 0.5, NaN, NaN, NaN]");
        assertThat(copy.edges(Relation.DEFAULT).column("settled").toLongArray())
            .containsExactly(-1, -1, -1, -1);
        assertThat(copy.nodes("shop").column("key").getText(0)).isEqualTo("tea");
      }
      assertThat(graph.info(1).nodeTypes()).containsOnlyKeys("node");
      assertThat(graph.offsets()).isEqualTo(Map.of("in", 8L));
    }
  }

  @Test
  void aLaterColumnOfTimesHidesNothingInAnEarlierVersion() {
    try (Graph plain =
        Graph.builder()
            .nodeColumn("time", Column.of(new long[] {5, 1, 2}))
            .edges(new int[] {1, 2}, new int[] {0, 0})
            .build()) {
      Store.save(plain, folder);
    }
    Plan plan = Plan.nodes("all").time("time").fanout(-1);
    try (LiveGraph graph = LiveGraph.open(folder)) {
      List<String> before = digests(graph, 0, plan);
      graph.alter(Alteration.addColumn("edge", "time", INT64));
      assertThat(digests(graph, 0, plan)).isEqualTo(before).isNotEqualTo(digests(graph, 1, plan));
      graph.compact();
      assertThat(digests(graph, 0, plan)).isEqualTo(before);
    }
  }

  @Test
  void aRequestThatIsRepeatedMakesNoCommit() {
    try (LiveGraph graph = open()) {
      Alteration[] all = {
        Alteration.addNodeType("shop"),
        Alteration.addColumn("shop", "kind", INT64),
        Alteration.addClass("shop", "kind", "tea")
      };

      assertThat(
              List.of(
                  graph.alter(all),
                  graph.alter(all),
                  graph.alter(Alteration.addClass("shop", "kind", "figs"))))
          .containsExactly(1L, 1L, 2L);
      graph.compact();
      assertThat(graph.info(1).nodeTypes().get("shop").columns().get("kind").classes())
          .containsExactly("tea");
      assertThat(graph.info(2).nodeTypes().get("shop").columns().get("kind").classes())
          .containsExactly("tea", "figs");
    }
  }

  static Stream<Arguments> misfits() {
    return Stream.of(
        Arguments.of(Alteration.addColumn("user", "a", INT64), "no node type or relation \"user\""),
        Arguments.of(Alteration.addColumn("edge", "time", INT64), "type cannot change"),
        Arguments.of(Alteration.addColumn("node", "key", INT64), "only from an import"),
        Arguments.of(Alteration.addColumn("node", "n_id", INT64), "another name"),
        Arguments.of(
            Alteration.addColumn("node", "a", ColumnType.time(TimeUnit.MILLISECONDS)), "one unit"),
        Arguments.of(
            Alteration.addColumn("node", "a", ColumnType.of(ElementType.FLOAT32, 1 << 20)),
            "too large"),
        Arguments.of(
            Alteration.addRelation(Relation.parse("node:pays:bank")),
            "needs the node type \"bank\""),
        Arguments.of(Alteration.addClass("edge", "time", "late"), "has no classes"));
  }

  @ParameterizedTest
  @MethodSource("misfits")
  void oneThatDoesNotFitSaysWhyAndNothingIsAdded(Alteration misfit, String reason) {
    try (LiveGraph graph = open()) {
      assertThatThrownBy(() -> graph.alter(Alteration.addNodeType("shop"), misfit))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining(reason);
      assertThat(graph.latest()).isZero();
    }
  }

  @Test
  void whereIdsAreTheKeysADeletedOneIsNeverUsedAgainAndACopyKeepsThemAsKeys() {
    try (LiveGraph graph = open()) {
      graph.commit(List.of(Event.delete("1")));

      assertThatThrownBy(() -> graph.commit(List.of(Event.node("1"))))
          .hasMessageContaining("a new one is a number from 3");
      assertThatThrownBy(() -> digests(graph, 1, Plan.nodeIds(1)))
          .hasMessageContaining("was deleted");
      try (Graph copy = graph.toGraph(1)) {
        assertThat(copy.nodes().column("key").toLongArray()).containsExactly(0, 2);
        assertThat(copy.sources(Relation.DEFAULT).toIntArray()).containsExactly(1);
      }
    }
  }

  @Test
  void aCommitTakesNoRoomForTheSourcesThatItDoesNotMove() {
    try (LiveGraph graph = open()) {
      for (int source = 100; source < 200; source++) {
        graph.commit(
            List.of(Event.edge("0", "1").with("time", source).from("file " + source, source)));
      }
      assertThat(graph.history().record(100)).hasSameSizeAs(graph.history().record(1));
    }
    try (LiveGraph graph =
        LiveGraph.open(folder.resolve("store"), Retention.defaults().commits(1))) {
      graph.compact();
      graph.commit(List.of(Event.node("0").from("file 100", 7)));
    }
    try (LiveGraph graph = LiveGraph.read(folder.resolve("store"))) {
      assertThat(graph.offsets())
          .hasSize(100)
          .containsEntry("file 100", 7L)
          .containsEntry("file 101", 101L);
    }
  }
}
