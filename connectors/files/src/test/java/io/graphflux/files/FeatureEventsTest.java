package io.graphflux.files;

import static io.graphflux.files.RawTables.PEOPLE;
import static io.graphflux.files.RawTables.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.feed.Feeder;
import io.graphflux.graph.Graph;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import io.graphflux.stream.SampleSource;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Events get their features from the recipe of the store. */
class FeatureEventsTest {
  private RawTables tables;

  @BeforeEach
  void start(@TempDir Path folder) {
    tables = new RawTables(folder);
  }

  private static List<String> latest(LiveGraph live, String column) {
    try (Graph graph = live.toGraph(live.latest())) {
      return rows(column.equals("x") ? graph.nodes() : graph.edges(), column);
    }
  }

  @Test
  void fedRowsGetTheFeaturesThatAnImportLikeTheStoreGivesThem() {
    Path store = tables.store(tables.people(PEOPLE));
    Path rows = tables.file("key,age,height,city/d,50,,lima|oslo/e,,7,paris/f,3.3,0.1,");
    List<String> imported =
        RawTables.x(tables.store(GraphImport.of(Table.nodes(rows)).like(store)));
    try (LiveGraph graph = LiveGraph.open(store)) {
      Feeder.of(graph).record(EventFile.of(rows).events(graph)).block();
      assertThat(latest(graph, "x").subList(3, 6)).isEqualTo(imported).startsWith("2 2 1 0");
    }
  }

  @Test
  void anUpdateOfOneRawColumnUpdatesTheFeaturesAlsoAfterCompaction() {
    Path store = tables.store(tables.people(PEOPLE));
    try (LiveGraph graph = LiveGraph.open(store)) {
      graph.commit(
          List.of(
              Event.edge("d", "e"),
              Event.node("a").with("age", 70),
              Event.node("d").with("age", 10)));
      graph.compact();
    }
    try (LiveGraph graph = LiveGraph.open(store)) {
      graph.commit(
          List.of(
              Event.node("a").with("height", 9),
              Event.node("a").with("city", List.of("lima", "oslo"))));
      assertThat(latest(graph, "x"))
          .containsExactly("9 4 1 0", "3 1 0 1", "2 3 1 0", "2 -2 0 0", "2 0 0 0");
    }
  }

  @Test
  void aQueryBringsARawNode() {
    try (Graph graph = Store.open(tables.store(tables.people(PEOPLE)));
        OnDemand batches = OnDemand.of(SampleSource.of(graph), Plan.nodes("all"));
        Batch batch =
            batches.get(
                Query.nodes("d").events(Event.node("d").with("age", 50).with("city", "paris")))) {
      assertThat(rows(batch.nodes(), "x")).containsExactly("2 2 0 1");
    }
  }

  private Path payments() {
    return tables.store(
        GraphImport.of(
            Table.edges(tables.file("src,dst,t,sum,fee/a,b,1,10,1/b,a,2,30,3"))
                .time("t")
                .standardize("sum,fee")));
  }

  @Test
  void eachWayOfAnEdgeKeepsItsOwnRawValues() {
    try (LiveGraph graph = LiveGraph.open(payments())) {
      graph.commit(
          List.of(
              Event.update("a", "b").with("sum", 50).bothWays(),
              Event.edge("a", "c").with("t", 3).with("sum", 0).with("fee", 2).bothWays()));
      assertThat(latest(graph, "edge_attr")).containsExactly("3 -1", "3 1", "-2 0", "-2 0");
    }
  }

  @Test
  void vectorsGapsAndOtherSpellingsAreRefused() {
    try (LiveGraph edges = LiveGraph.open(payments());
        LiveGraph nodes = LiveGraph.open(tables.store(tables.people(PEOPLE)))) {
      Event edge = Event.edge("a", "c").with("t", 3);
      assertThatThrownBy(() -> edges.commit(List.of(edge.with("edge_attr", List.of(10, 1)))))
          .hasMessageContaining("give those by name: sum, fee");
      assertThatThrownBy(() -> nodes.commit(List.of(Event.node("d").with("x", List.of(10)))))
          .hasMessageContaining("give those by name: height, age, city");
      assertThatThrownBy(() -> edges.commit(List.of(edge.with("sum", 5))))
          .hasMessageContaining("\"fee\" needs a number");
      assertThatThrownBy(() -> nodes.commit(List.of(Event.node("d").with("city", "Oslo"))))
          .hasMessageContaining("\"oslo\" and \"Oslo\" differ only in letter case");
      assertThat(List.of(edges.latest(), nodes.latest())).containsOnly(0L);
    }
  }

  @Test
  void aLateUpdateDoesNotCarryALaterRawValueIntoThePast() {
    Event later = Event.update("a", "b").with("t", 100).with("sum", 50);
    Event late = Event.update("a", "b").with("t", 50).with("fee", 3);
    try (LiveGraph graph = LiveGraph.open(payments())) {
      assertThatThrownBy(() -> graph.commit(List.of(later, late)))
          .hasMessageContaining("before its time");
      graph.commit(List.of(later));
      assertThatThrownBy(() -> graph.commit(List.of(late))).hasMessageContaining("before its time");
      graph.commit(List.of(late.with("t", 100), later.with("t", 101)));
      assertThat(latest(graph, "edge_attr")).startsWith("3 1");
      graph.commit(List.of(late.with("sum", 20)));
      assertThat(latest(graph, "edge_attr")).startsWith("0 1");
    }
  }
}
