package io.graphflux.sample.internal.samplers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.sample.NegativeMode;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.SampleSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeds by weight, by class and of several types, and negatives by weight. */
class SeedChoicesTest {
  private static final SmallGraph GRAPH = SmallGraph.typed(7);
  private static final Plan OF_A =
      Plan.nodes("all").nodeType("a").visible("train").fanout().batchSize(7);

  private static List<Integer> seeds(Plan plan, int epochs) {
    List<Integer> seeds = new ArrayList<>();
    SmallGraph.each(
        GRAPH.build(),
        plan,
        epochs,
        batch -> SmallGraph.hopOf(batch, "a", 0).forEach(node -> seeds.add(node.id())));
    return seeds;
  }

  private static <T> Map<T, Integer> counts(Stream<T> values) {
    return values.collect(Collectors.toMap(value -> value, value -> 1, Integer::sum));
  }

  private static Map<Integer, Double> odds(int nodes, ToDoubleFunction<Integer> weight) {
    return IntStream.range(0, nodes)
        .boxed()
        .collect(Collectors.toMap(id -> id, weight::applyAsDouble));
  }

  @Test
  void seedsAreDrawnByTheirWeightWhateverTheBatchSize() {
    List<Integer> seeds = seeds(OF_A.seedWeight("w"), 300);
    assertThat(seeds)
        .hasSize(9000)
        .startsWith(seeds(OF_A.seedWeight("w").batchSize(11), 2).toArray(Integer[]::new));
    SmallGraph.assertOdds(counts(seeds.stream()), odds(30, id -> id % 4));
  }

  @Test
  void eachEpochHasEachClassEquallyOftenAndNoSeedWithoutOne() {
    List<Integer> seeds = seeds(OF_A.balance("part"), 300);
    for (int first = 0; first < seeds.size(); first += 30) {
      assertThat(counts(seeds.subList(first, first + 30).stream().map(SmallGraph::partOf)))
          .isEqualTo(Map.of(0, 6, 10, 6, 20, 6, 30, 6, 40, 6));
    }
    Map<Integer, Integer> sizes = counts(IntStream.range(0, 30).mapToObj(SmallGraph::partOf));
    SmallGraph.assertOdds(
        counts(seeds.stream()),
        odds(30, id -> SmallGraph.partOf(id) < 0 ? 0 : 1.0 / sizes.get(SmallGraph.partOf(id))));
  }

  @Test
  void aSeedTablesOwnColumnComesBeforeTheGraphs() {
    Frame table =
        Frame.of(
            3,
            Map.of("key", Column.of(new int[] {4, 5, 6}), "w", Column.of(new float[] {1, 0, 0})));
    assertThat(seeds(OF_A.seedTable(table).seedWeight("w"), 2)).containsExactly(4, 4, 4, 4, 4, 4);
  }

  @Test
  void weightsAndClassesThatCannotBeDrawnByAreRefused() {
    SmallGraph.assertRefused(GRAPH.build(), OF_A.seedWeight("part"), "Seed 0 has the weight -1.0");
    SmallGraph.assertRefused(GRAPH.build(), OF_A.seedWeight("w").balance("w"), "does not go with");
    SmallGraph.assertRefused(
        GRAPH.build(),
        Plan.nodeIds(0, 4).nodeType("a").visible("all").seedWeight("w"),
        "All weights are 0");
    SmallGraph.assertRefused(
        GRAPH.build(),
        Plan.nodeIds(0, 7).nodeType("a").visible("all").balance("part"),
        "No seed has a class");
    Frame table =
        Frame.of(1, Map.of("key", Column.of(new int[] {4}), "y", Column.of(new float[] {0.5f})));
    SmallGraph.assertRefused(
        GRAPH.build(), OF_A.seedTable(table).balance("y"), "a class is a whole number");
  }

  @Test
  void aPositionIsRefusedOnceTheWeightsHaveChanged() {
    int[] ones = IntStream.range(0, 30).map(id -> 1).toArray();
    for (Plan plan :
        List.of(
            OF_A.seedWeight("w"),
            OF_A.balance("w"),
            Plan.links(SmallGraph.AA).negatives(1).negativeWeight("w"))) {
      try (Graph graph = GRAPH.build();
          Graph other = GRAPH.builder().nodeColumn("a", "w", Column.of(ones)).build();
          Loader first = Loader.of(graph, plan.columns());
          Loader second = Loader.of(other, plan.columns())) {
        assertThatThrownBy(() -> second.resume(first.position(0, 0), 1))
            .hasMessageContaining("another graph");
      }
    }
  }

  /**
   * With 1e-9, all but the last draws hit a node that is refused, and the nodes that are left are
   * listed.
   */
  @ParameterizedTest
  @ValueSource(doubles = {1, 1e-9})
  void negativesAreDrawnByWeightAmongThoseThatExistAndAreNoLinks(double scale) {
    SmallGraph graph = SmallGraph.undirected(12, 0, 1, 0, 2);
    Graph weighted =
        graph
            .builder()
            .nodeColumn(
                "a",
                "w",
                Column.of(
                    IntStream.range(0, 12)
                        .mapToDouble(id -> id < 3 ? 1 : scale * (id % 4))
                        .toArray()))
            .nodeColumn(
                "a",
                "time",
                Column.of(LongStream.range(0, 12).map(id -> id == 7 ? 99 : 0).toArray()))
            .build();
    Frame link =
        Frame.of(1, Map.of("src", Column.of(new int[] {0}), "dst", Column.of(new int[] {1})));
    List<Integer> negatives = new ArrayList<>();
    SmallGraph.each(
        weighted,
        Plan.links(SmallGraph.AA)
            .seedTable(link)
            .visible("all")
            .asOf(50)
            .fanout()
            .negatives(500)
            .negativeMode(NegativeMode.TRIPLET)
            .negativeWeight("w"),
        10,
        batch ->
            Arrays.stream(batch.dstNegIndex().toIntArray())
                .forEach(
                    local -> negatives.add((int) batch.nodes().column("n_id").getLong(local))));
    SmallGraph.assertOdds(
        counts(negatives.stream()), odds(12, id -> id < 3 || id == 7 ? 0 : id % 4));
  }

  @Test
  void seedsOfTwoTypesEachComeOnceAndSeeTheirOwnPast() {
    List<SmallGraph.Node> epoch = new ArrayList<>();
    SmallGraph.each(
        GRAPH.buildDated(),
        Plan.nodes("train")
            .nodeTypes("b", "a")
            .visible("train")
            .time("time")
            .fanout(-1)
            .batchSize(6),
        1,
        batch -> {
          List<SmallGraph.Node> seeds = new ArrayList<>(SmallGraph.hopOf(batch, "b", 0));
          seeds.addAll(SmallGraph.hopOf(batch, "a", 0));
          for (int row = 0; row < seeds.size(); row++) {
            SmallGraph.Node seed = seeds.get(row);
            int type = seed.type().equals("b") ? 0 : 1;
            assertThat(batch.seeds().column("seed_type").getLong(row)).isEqualTo(type);
            assertThat(batch.seeds().column("input_id").getLong(row))
                .isEqualTo(10 * type + seed.id() / 2);
            assertThat(GRAPH.edgesOf(batch, row))
                .containsExactlyInAnyOrderElementsOf(
                    GRAPH
                        .train()
                        .only(
                            edge ->
                                Math.max(edge.time(), SmallGraph.timeOf(edge.source()))
                                    < SmallGraph.timeOf(seed.id()))
                        .into(seed));
          }
          epoch.addAll(seeds);
        });
    assertThat(epoch).hasSize(25).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void linksOfTwoRelationsHaveTheirOwnPairsAndAreLeftOut(boolean temporal) {
    List<Relation> relations = List.of(SmallGraph.AB, SmallGraph.AA);
    Plan plan = Plan.links(relations, "train").negatives(2).fanout(-1).batchSize(16);
    List<SmallGraph.Edge> epoch = new ArrayList<>();
    SmallGraph.each(
        GRAPH.build(),
        temporal ? plan.time("time").inclusive(true) : plan,
        1,
        batch -> {
          List<SmallGraph.Edge> links = new ArrayList<>();
          for (int row = 0; row < batch.seeds().length(); row++) {
            Relation relation = relations.get((int) batch.seeds().column("seed_type").getLong(row));
            long id = batch.seeds().column("e_id").getLong(row);
            links.add(
                GRAPH
                    .only(edge -> edge.relation().equals(relation) && edge.id() == id)
                    .edges()
                    .get(0));
          }
          relations.forEach(relation -> assertPairs(batch, relation, links, temporal));
          for (int row = 0; row < links.size(); row++) {
            SmallGraph.Edge link = links.get(row);
            List<SmallGraph.Edge> edges = GRAPH.edgesOf(batch, temporal ? row : 0);
            assertThat(edges)
                .doesNotContain(link)
                .allMatch(edge -> !edge.isTest() && (!temporal || edge.time() <= link.time()));
            Set<Set<SmallGraph.Node>> hidden =
                links.stream()
                    .map(each -> Set.copyOf(List.of(each.from(), each.to())))
                    .collect(Collectors.toSet());
            assertThat(edges)
                .containsAll(
                    GRAPH
                        .train()
                        .only(
                            edge ->
                                temporal
                                    ? edge.time() < link.time()
                                    : !hidden.contains(Set.copyOf(List.of(edge.from(), edge.to()))))
                        .into(link.to()));
          }
          assertThatThrownBy(batch::edgeLabelIndex).hasMessageContaining("Name the relation");
          epoch.addAll(links);
        });
    assertThat(epoch)
        .containsExactlyInAnyOrderElementsOf(
            GRAPH.train().only(edge -> relations.contains(edge.relation())).edges());
  }

  private static void assertPairs(
      Batch batch, Relation relation, List<SmallGraph.Edge> all, boolean temporal) {
    List<SmallGraph.Edge> links =
        all.stream().filter(edge -> edge.relation().equals(relation)).toList();
    Column pairs = batch.edgeLabelIndex(relation);
    assertThat(batch.edgeLabel(relation).length()).isEqualTo(3L * links.size());
    for (int pair = 0; pair < 3 * links.size(); pair++) {
      boolean isLink = pair < links.size();
      SmallGraph.Edge link = links.get(isLink ? pair : (pair - links.size()) / 2);
      long destination =
          batch.nodes(relation.destination()).column("n_id").getLong(pairs.getLong(1, pair));
      assertThat(batch.nodes(relation.source()).column("n_id").getLong(pairs.getLong(0, pair)))
          .isEqualTo(link.source());
      assertThat(batch.edgeLabel(relation).getDouble(pair)).isEqualTo(isLink ? 1 : 0);
      assertThat(
              GRAPH.train().edges().stream()
                  .anyMatch(
                      edge ->
                          edge.relation().equals(relation)
                              && edge.source() == link.source()
                              && edge.destination() == destination
                              && (!temporal || edge.time() <= link.time())))
          .isEqualTo(isLink);
      if (temporal) {
        assertThat(
                batch.nodes(relation.destination()).column("batch").getLong(pairs.getLong(1, pair)))
            .isEqualTo(all.indexOf(link));
      }
    }
  }

  @Test
  void whatTakesOneTypeRefusesSeveral() {
    Plan two = Plan.nodes().nodeTypes("a", "b").visible("all");
    SmallGraph.assertRefused(GRAPH.build(), Plan.nodeIds(0).nodeTypes("a", "b"), "names several");
    SmallGraph.assertRefused(GRAPH.build(), two.nodeTypes("a", "a"), "given twice");
    SmallGraph.assertRefused(
        GRAPH.build(),
        Plan.links(List.of(SmallGraph.AA, SmallGraph.AB), "train")
            .negatives(1)
            .negativeMode(NegativeMode.TRIPLET),
        "names several");
    try (Graph graph = GRAPH.build()) {
      assertThatThrownBy(() -> OnDemand.of(SampleSource.of(graph), two))
          .hasMessageContaining("take one");
    }
  }
}
