package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.stream.Loader;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The faults of link loaders: leaked supervision, false negatives, and edges from the test split.
 */
class LinkCasesTest {
  private static final Relation BUYS = new Relation("user", "buys", "item");

  private static Plan pair(Relation relation, int source, int destination) {
    return Plan.links(relation)
        .seedTable(
            Frame.of(
                1,
                Map.of(
                    "src",
                    Column.of(new int[] {source}),
                    "dst",
                    Column.of(new int[] {destination}))));
  }

  private static Batch only(Graph graph, Plan plan) {
    List<Batch> batches = Referee.check(graph, plan);
    assertThat(batches).hasSize(1);
    return batches.get(0);
  }

  private static int[] edgeIds(Batch batch, Relation relation) {
    return Arrays.stream(batch.edges(relation).column("e_id").toIntArray())
        .filter(id -> id >= 0)
        .distinct()
        .sorted()
        .toArray();
  }

  static Stream<Plan> neighborhoods() {
    return Arrays.stream(Subgraph.values())
        .map(subgraph -> pair(Relation.DEFAULT, 1, 2).fanout(5, 5).subgraph(subgraph))
        .flatMap(
            plan ->
                Stream.of(
                    plan,
                    plan.direction(Direction.OUT),
                    plan.disjoint(true),
                    plan.replace(true),
                    plan.labor(true),
                    plan.weight("w")));
  }

  @ParameterizedTest
  @MethodSource("neighborhoods")
  void noEdgeBetweenTheEndsOfALinkIsAMessageEdge(Plan plan) {
    Graph graph =
        Graph.builder()
            .edges(new int[] {1, 1, 2, 0, 2, 0, 1}, new int[] {2, 2, 1, 2, 0, 1, 0})
            .edgeColumn("w", Column.of(new float[] {9, 9, 9, 1, 1, 1, 1}))
            .build();

    assertThat(edgeIds(only(graph, plan), Relation.DEFAULT)).isNotEmpty().doesNotContain(0, 1, 2);
    assertThat(edgeIds(only(graph, plan.keepSupervision(true)), Relation.DEFAULT))
        .containsAnyOf(0, 1, 2);
  }

  @ParameterizedTest
  @CsvSource({"rev_buys,2,false,false", "bought_by,2,false,true", "bought_by,3,true,false"})
  void theReverseRelationLosesTheLinkToo(String name, int edges, boolean named, boolean noticed) {
    Relation reverse = new Relation("item", name, "user");
    Graph graph =
        Graph.builder()
            .edges(BUYS, new int[] {1, 2}, new int[] {2, 1})
            .edges(
                reverse,
                Arrays.copyOf(new int[] {2, 1, 2}, edges),
                Arrays.copyOf(new int[] {1, 2, 1}, edges))
            .build();
    Plan plan = (named ? pair(BUYS, 1, 2).reverse(reverse) : pair(BUYS, 1, 2)).fanout(-1, -1);
    Batch batch = only(graph, plan);

    assertThat(edgeIds(batch, BUYS)).isEmpty();
    assertThat(edgeIds(batch, reverse)).isEmpty();
    try (Loader loader = Loader.of(graph, plan)) {
      assertThat(loader.notices())
          .hasSize(noticed ? 1 : 0)
          .allMatch(notice -> notice.contains(name));
    }
  }

  @Test
  void aRelationThatMayBeTheReverseIsPointedOut() {
    Graph graph =
        Graph.builder()
            .edges(BUYS, new int[] {0, 1}, new int[] {0, 1})
            .edges(new Relation("item", "bought_by", "user"), new int[] {0}, new int[] {0})
            .build();
    try (Loader loader = Loader.of(graph, Plan.links(BUYS))) {
      assertThat(loader.notices()).singleElement().asString().contains("reverse");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4, 33, 65, 200})
  void supervisionIsLeftOutBeforeTheDraw(int degree) {
    for (int source : new int[] {1, 2, degree}) {
      Batch batch =
          only(Fixtures.star(degree), pair(Relation.DEFAULT, source, 0).fanout(degree - 1));
      assertThat(edgeIds(batch, Relation.DEFAULT)).hasSize(degree - 1).doesNotContain(source - 1);
      assertThat(
              only(Fixtures.star(degree), pair(Relation.DEFAULT, source, 0).fanout(degree - 2))
                  .edges()
                  .length())
          .isEqualTo(degree - 2);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 5000})
  void theOneNodeThatIsLeftIsEveryNegative(int nodes) {
    Graph graph =
        Graph.builder()
            .nodes(nodes)
            .edges(new int[nodes - 2], IntStream.range(1, nodes - 1).toArray())
            .build();
    Batch batch =
        Fixtures.batches(
                graph, pair(Relation.DEFAULT, 0, 1).negatives(9).negativeMode(NegativeMode.TRIPLET))
            .get(0);

    assertThat(negatives(batch, "node")).hasSize(9).containsOnly(nodes - 1);
    assertThat(batch.seeds().column("negative_valid").toIntArray()).hasSize(9).containsOnly(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSourceThatLinksToAllOthersGetsInvalidNegatives(boolean byDegree) {
    Graph graph = Graph.builder().edges(new int[4], new int[] {1, 2, 3, 4}).build();
    Batch batch =
        only(
            graph,
            Plan.links(Relation.DEFAULT).negatives(1).negativesByDegree(byDegree).noShuffle());

    assertThat(batch.seeds().column("negative_valid").toIntArray()).containsExactly(0, 0, 0, 0);
    assertThat(batch.edgeLabel().toFloatArray()).containsExactly(1, 1, 1, 1, -1, -1, -1, -1);
    assertThat(batch.edgeLabelIndex().toIntArray()).endsWith(1, 2, 3, 4, 1, 2, 3, 4);
  }

  @ParameterizedTest
  @CsvSource({"3,1000,IN", "3,1000,OUT", "1000,3,IN", "1000,3,OUT"})
  void negativesCoverTheDestinationTypeWhateverTheSizeOfTheSourceType(
      int users, int items, Direction direction) {
    Graph graph =
        Graph.builder()
            .nodes("user", users)
            .nodes("item", items)
            .edges(BUYS, new int[] {0, 1, 2}, new int[] {2, 0, 1})
            .build();
    Plan plan =
        Plan.links(BUYS).negatives(6000).negativeMode(NegativeMode.TRIPLET).direction(direction);
    Batch batch = Fixtures.batches(graph, plan).get(0);

    assertThat(Arrays.stream(negatives(batch, "item")).distinct().sorted().toArray())
        .isEqualTo(IntStream.range(0, items).toArray());
    assertThat(batch.batchSize("user")).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTemporalLinkSeesItsEarlierEventsAndDrawsNegativesFromItsPast(boolean inclusive) {
    Graph graph =
        Graph.builder()
            .edges(new int[] {1, 1, 1, 2, 1}, new int[] {2, 2, 4, 1, 3})
            .edgeColumn("time", Column.of(new long[] {3, 8, 9, 8, 1}))
            .nodeColumn("time", Column.of(new long[] {0, 0, 0, 0, 0, 20}))
            .split(Relation.DEFAULT, "val", 1)
            .build();
    Plan plan =
        Plan.links(Relation.DEFAULT, "val")
            .visible("all")
            .time("time")
            .inclusive(inclusive)
            .timeWindow(6)
            .negatives(60)
            .negativeMode(NegativeMode.TRIPLET)
            .fanout(-1);
    Batch batch = only(graph, plan);

    assertThat(batch.seeds().column("seed_time").toLongArray()).containsExactly(8);
    assertThat(edgeIds(batch, Relation.DEFAULT)).containsExactly(0);
    // The edge to node 3 is older than the window, and still rules it out.
    assertThat(negatives(batch, "node")).containsOnly(0, 4);
    assertThat(negatives(only(graph, plan.futureNegatives(true)), "node")).containsOnly(0, 4, 5);
  }

  @Test
  void aNodeThatTheBatchShowsAsLinkedIsNoNegative() {
    Graph citations =
        Graph.builder()
            .edges(new int[] {3, 3}, new int[] {0, 1})
            .nodeColumn("time", Column.of(new long[] {1, 1, 1, 5}))
            .build();
    Plan plan =
        pair(Relation.DEFAULT, 3, 0)
            .time("time")
            .direction(Direction.OUT)
            .negatives(20)
            .negativeMode(NegativeMode.TRIPLET);
    Batch batch = only(citations, plan);

    assertThat(edgeIds(batch, Relation.DEFAULT)).containsExactly(1);
    assertThat(negatives(batch, "node")).containsOnly(2);
  }

  @Test
  void onlyAPlanThatAsksForTheTestEdgesSeesThem() {
    Graph graph =
        Graph.builder()
            .edges(BUYS, new int[] {0, 1, 2}, new int[3])
            .edgeColumn(BUYS, "time", Column.of(new long[] {1, 2, 3}))
            .split(BUYS, "train", 0)
            .split(BUYS, "val", 1)
            .split(BUYS, "test", 2)
            .build();
    Plan users = Plan.nodes("all").nodeType("user").direction(Direction.OUT).fanout(-1);
    Relation turned = new Relation("item", "rev_buys", "user");

    assertThatThrownBy(() -> Loader.of(graph, users))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("visible(\"train\")", "visible(\"all\")");
    assertThatThrownBy(() -> Loader.of(graph, users.asOf(3))).hasMessageContaining("visible");
    assertThatThrownBy(() -> Loader.of(graph, Plan.links(BUYS, "all")))
        .hasMessageContaining("visible");
    assertThatThrownBy(() -> Loader.of(graph, pair(BUYS, 0, 0))).hasMessageContaining("visible");
    assertThat(edgeIds(only(graph, users.visible("train")), turned)).containsExactly(0);
    assertThat(edgeIds(only(graph, users.visible("Train", "VAL")), turned)).containsExactly(0, 1);
    assertThat(edgeIds(only(graph, users.visible("all")), turned)).containsExactly(0, 1, 2);
    assertThat(edgeIds(only(graph, users.asOf(3).visible("all")), turned)).containsExactly(0, 1);
    assertThat(edgeIds(only(graph, Plan.links(BUYS).keepSupervision(true)), BUYS))
        .containsExactly(0);
    assertThat(edgeIds(only(graph, Plan.links(BUYS, "val").keepSupervision(true)), BUYS))
        .containsExactly(0);
    assertThat(edgeIds(only(graph, Plan.links(BUYS, "test").keepSupervision(true)), BUYS))
        .containsExactly(0, 1);
  }

  @Test
  void outEdgesArriveTurnedRoundAndSoDoTheLinks() {
    Relation sold = new Relation("user", "rev_sold_to", "item");
    Relation knows = new Relation("user", "rev_knows", "user");
    Graph graph =
        Graph.builder()
            .edges(BUYS, new int[] {1, 0, 0}, new int[] {0, 7, 5})
            .edgeColumn(BUYS, "stars", Column.of(new int[] {3, 4, 5}))
            .edges(sold, new int[] {0}, new int[] {6})
            .edges(knows, new int[] {0, 2}, new int[] {1, 0})
            .build();
    Batch batch = only(graph, pair(BUYS, 0, 7).direction(Direction.OUT).fanout(-1).disjoint(true));
    Relation turned = new Relation("item", "rev_buys", "user");

    assertThat(batch.relations())
        .containsExactlyInAnyOrder(turned, new Relation("item", "sold_to", "user"), knows);
    assertThat(batch.nodes("user").column("n_id").toIntArray()).containsExactly(0, 1);
    assertThat(batch.nodes("item").column("n_id").toIntArray()).containsExactly(7, 5, 6);
    assertThat(batch.edgeIndex(turned).toIntArray()).containsExactly(1, 0);
    assertThat(batch.edges(turned).column("stars").toIntArray()).containsExactly(5);
    assertThat(batch.edgeIndex(knows).toIntArray()).containsExactly(1, 0);

    Batch links = only(graph, Plan.links(BUYS).direction(Direction.OUT).noShuffle());
    assertThat(links.edgeLabelIndex().toIntArray()).containsExactly(0, 2, 1, 1, 0, 0);
    assertThat(links.seeds().column("stars").toIntArray()).containsExactly(3, 4, 5);
  }

  private static int[] negatives(Batch batch, String type) {
    int[] nodes = batch.nodes(type).column("n_id").toIntArray();
    return Arrays.stream(batch.dstNegIndex().toIntArray()).map(at -> nodes[at]).toArray();
  }
}
