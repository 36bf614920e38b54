package io.graphflux.sample;

import static io.graphflux.Fixtures.hexRows;
import static io.graphflux.sample.Referee.ints;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class WholeGraphsTest {
  private static final List<String> TYPES = List.of("atom", "ring");
  private static final List<Relation> RELATIONS =
      List.of(new Relation("atom", "bond", "atom"), new Relation("atom", "in", "ring"));

  /** A graph that may have no atoms, and may lack the type and the relation of rings. */
  private static Graph molecule(Random random, boolean rings) {
    GraphBuilder builder = Graph.builder();
    Map<String, Integer> counts = Map.of("atom", random.nextInt(6), "ring", 1 + random.nextInt(2));
    for (String type : TYPES.subList(0, rings ? 2 : 1)) {
      builder.nodeColumn(type, "x", Column.of(random.ints(2L * counts.get(type)).toArray(), 2));
      builder.nodeColumn(
          type, "name", Column.of(random.ints(counts.get(type)).mapToObj(n -> "é" + n).toList()));
    }
    for (Relation relation : RELATIONS.subList(0, rings ? 2 : 1)) {
      int edges = counts.get("atom") == 0 ? 0 : random.nextInt(9);
      builder.edges(
          relation,
          random.ints(edges, 0, Math.max(1, counts.get("atom"))).toArray(),
          random.ints(edges, 0, Math.max(1, counts.get(relation.destination()))).toArray());
      builder.edgeColumn(relation, "w", Column.of(random.doubles(edges).toArray()));
    }
    return builder.build();
  }

  private static List<Graph> molecules(long seed, int count) {
    Random random = new Random(seed);
    return IntStream.range(0, count)
        .mapToObj(nth -> molecule(random, nth == count - 1 || random.nextBoolean()))
        .toList();
  }

  @ParameterizedTest
  @EnumSource(AdjacencyFormat.class)
  void aBatchHoldsItsGraphsOneAfterTheOther(AdjacencyFormat format, @TempDir Path folder) {
    List<Graph> graphs = molecules(format.ordinal(), 60);
    GraphList list =
        GraphList.of(graphs).withColumn("y", Column.of(IntStream.range(100, 160).toArray()));
    Store.save(list, folder, format);
    try (GraphList stored = Store.openList(folder)) {
      for (Plan given :
          List.of(
              Plan.graphs("all"),
              Plan.graphs("all").batchSize(1),
              Plan.graphs("all").batchSize(7).shuffle(5))) {
        Plan plan = given.columns("x", "name", "w", "e_id", "y");
        List<Integer> seen = new ArrayList<>();
        for (Batch batch : Fixtures.batches(stored.union(), plan)) {
          List<Integer> members = ints(batch.seeds().column("g_id"));
          seen.addAll(members);
          assertThat(ints(batch.seeds().column("y")))
              .isEqualTo(members.stream().map(member -> 100 + member).toList());
          TYPES.forEach(type -> checkNodes(batch, type, graphs, members));
          RELATIONS.forEach(relation -> checkEdges(batch, relation, graphs, members));
        }
        assertThat(seen).hasSize(60).doesNotHaveDuplicates();
        assertThat(Fixtures.digests(stored.union(), plan))
            .isEqualTo(Fixtures.digests(list.union(), plan));
      }
    }
  }

  private static void checkNodes(
      Batch batch, String type, List<Graph> graphs, List<Integer> members) {
    ToIntFunction<Graph> count =
        graph -> graph.info().nodeTypes().containsKey(type) ? (int) graph.nodes(type).length() : 0;
    List<Integer> ptr = new ArrayList<>(List.of(0));
    List<String> due = new ArrayList<>();
    for (int row = 0; row < members.size(); row++) {
      Graph graph = graphs.get(members.get(row));
      int first = graphs.stream().limit(members.get(row)).mapToInt(count).sum();
      for (int node = 0; node < count.applyAsInt(graph); node++) {
        due.add(row + " " + (first + node) + " " + values(graph.nodes(type), node, "x", "name"));
      }
      ptr.add(due.size());
    }
    Frame nodes = batch.nodes(type);
    assertThat(
            IntStream.range(0, (int) nodes.length())
                .mapToObj(
                    at ->
                        nodes.column("batch").getLong(at)
                            + " "
                            + nodes.column("n_id").getLong(at)
                            + " "
                            + values(nodes, at, "x", "name"))
                .toList())
        .isEqualTo(due);
    assertThat(ints(batch.ptr(type))).isEqualTo(ptr);
    assertThat(batch.batchSize(type)).isEqualTo(members.size());
  }

  private static void checkEdges(
      Batch batch, Relation relation, List<Graph> graphs, List<Integer> members) {
    ToIntFunction<Graph> count =
        graph ->
            graph.info().relations().containsKey(relation)
                ? (int) graph.edges(relation).length()
                : 0;
    List<String> due = new ArrayList<>();
    for (int row = 0; row < members.size(); row++) {
      Graph graph = graphs.get(members.get(row));
      int first = graphs.stream().limit(members.get(row)).mapToInt(count).sum();
      for (int edge = 0; edge < count.applyAsInt(graph); edge++) {
        long from =
            batch.ptr(relation.source()).getLong(row) + graph.sources(relation).getLong(edge);
        long to =
            batch.ptr(relation.destination()).getLong(row)
                + graph.destinations(relation).getLong(edge);
        due.add(
            (first + edge)
                + " "
                + from
                + " "
                + to
                + " "
                + values(graph.edges(relation), edge, "w"));
      }
    }
    Frame edges = batch.edges(relation);
    Column ends = batch.edgeIndex(relation);
    assertThat(
            IntStream.range(0, (int) edges.length())
                .mapToObj(
                    at ->
                        edges.column("e_id").getLong(at)
                            + " "
                            + ends.getLong(0, at)
                            + " "
                            + ends.getLong(1, at)
                            + " "
                            + values(edges, at, "w")))
        .containsExactlyInAnyOrderElementsOf(due);
    assertThat(ints(ends).subList(due.size(), 2 * due.size())).as("destinations").isSorted();
  }

  private static List<List<String>> values(Frame frame, int row, String... columns) {
    return Arrays.stream(columns).map(name -> hexRows(frame.column(name), List.of(row))).toList();
  }

  @Test
  void byDefaultGraphsComeInOrderAnd128ToABatch() {
    List<Batch> batches =
        Fixtures.batches(GraphList.of(molecules(1, 130)).union(), Plan.graphs("all"));

    assertThat(batches).hasSize(2);
    assertThat(batches.get(0).seeds().column("g_id").toIntArray())
        .isEqualTo(IntStream.range(0, 128).toArray());
    assertThat(batches.get(1).seeds().column("input_id").toIntArray()).containsExactly(128, 129);
    assertThat(batches.get(1).nodes("atom").columns()).containsOnlyKeys("n_id", "batch", "x");
  }

  @ParameterizedTest
  @ValueSource(strings = {"val", "VAL", "Val"})
  void aSplitIsNamedInAnyCaseAndBringsTheLabelsThatHaveARowAGraph(String split) {
    GraphList list =
        GraphList.of(molecules(2, 5))
            .withLabel("energy", Column.of(IntStream.range(0, 10).toArray(), 2))
            .withLabel("class_weights", Column.of(new float[3]))
            .withSplit("val", 1, 3, 4);
    try (Loader loader = Loader.of(list, Plan.graphs(split).batchSize(2).dropLast(true))) {
      Frame seeds = loader.map(0, Batch::copy).single().block().seeds();

      assertThat(seeds.columns()).containsOnlyKeys("input_id", "g_id", "energy");
      assertThat(seeds.column("input_id").toIntArray()).containsExactly(0, 1);
      assertThat(seeds.column("g_id").toIntArray()).containsExactly(1, 3);
      assertThat(seeds.column("energy").toIntArray()).containsExactly(2, 3, 6, 7);
    }
  }

  @Test
  void aMissingSplitIsAnErrorThatListsThoseThereAre() {
    GraphList list = GraphList.of(molecules(3, 3)).withSplit("train", 0).withSplit("val", 1);
    assertThatThrownBy(() -> Loader.of(list, Plan.graphs("test")))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("\"test\"", "train, val");
  }
}
