package io.graphflux.sample;

import static io.graphflux.Fixtures.hexRows;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Mix;
import io.graphflux.sample.PlainGraph.Edge;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SamplerOracleTest {
  private static final int[] FANOUTS = {-1, 0, 1, 2, 3, 5, 9, 32, 33, 48, 49, 64, 70};

  @Property(seed = "1", tries = 150)
  void randomPlansOnRandomTypedGraphsEqualTheOracle(@ForAll long seed) {
    Random random = new Random(Mix.at(seed, 1));
    try (Graph graph = RandomGraphs.typed(seed)) {
      int count = (int) graph.nodes("t0").length();
      int[] listed = random.ints(random.nextInt(40), 0, count).toArray();
      int kind = random.nextInt(4);
      Plan plan =
          switch (kind) {
            case 0 -> Plan.nodeIds(listed);
            case 1 -> Plan.nodeKeys(Arrays.stream(listed).mapToObj(id -> "k" + id).toList());
            case 2 -> Plan.nodes("train");
            default -> Plan.nodes("all");
          };
      int[] seeds =
          switch (kind) {
            case 0, 1 -> listed;
            case 2 -> graph.split("t0", "train").toIntArray();
            default -> IntStream.range(0, count).toArray();
          };
      plan =
          plan.nodeType("t0")
              .fanout(
                  random.ints(random.nextInt(4), 0, FANOUTS.length).map(i -> FANOUTS[i]).toArray())
              .replace(random.nextInt(3) == 0)
              .batchSize(4 + random.nextInt(40))
              .dropLast(random.nextBoolean())
              .seed(random.nextLong());
      check(graph, random.nextBoolean() ? plan : plan.noShuffle(), "t0", seeds, random.nextInt(3));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "-1,false",
    "3,false",
    "32,false",
    "33,false",
    "48,false",
    "49,false",
    "130,false",
    "3,true",
    "40,true"
  })
  void hubsAndFrontiersOfSeveralBlocksEqualTheOracle(int fanout, boolean replace) {
    try (Graph graph = Fixtures.skewed(9000, 40_000, 1, fanout)) {
      int[] seeds = IntStream.range(0, 2500).map(i -> i % 2400).toArray();
      Plan plan = Plan.nodeIds(seeds).fanout(fanout, 2).replace(replace).batchSize(2300);
      check(graph, plan, Graph.DEFAULT_TYPE, seeds, 1);
    }
  }

  @Test
  void columnsOfEveryTypeEqualTheOracle() {
    try (Graph graph = Fixtures.everyType()) {
      check(
          graph,
          Plan.nodes().fanout(3, 2).batchSize(9),
          Graph.DEFAULT_TYPE,
          graph.split("train").toIntArray(),
          0);
    }
  }

  private static void check(Graph graph, Plan plan, String seedType, int[] seeds, long epoch) {
    List<OracleSampler.Result> expected =
        new OracleSampler(graph).epoch(plan.spec(), seedType, boxed(seeds), epoch);
    try (Loader loader =
        Loader.of(graph, Fixtures.withAllColumns(plan, graph), Flow.defaults().threads(1))) {
      Iterator<OracleSampler.Result> next = expected.iterator();
      assertThat(loader.batchCount()).isEqualTo(expected.size());
      loader.forEach(epoch, batch -> compare(graph, batch, next.next()));
      assertThat(next).isExhausted();
    }
  }

  private static void compare(Graph graph, Batch batch, OracleSampler.Result expected) {
    assertThat(boxed(batch.seeds().column("input_id"))).isEqualTo(expected.inputIds());
    expected
        .nodes()
        .forEach(
            (type, nodes) -> {
              assertThat(boxed(batch.nodes(type).column("n_id").toIntArray()))
                  .isEqualTo(nodes.ids());
              assertThat(boxed(batch.numSampledNodes(type))).isEqualTo(nodes.perHop());
              assertThat(batch.batchSize(type)).isEqualTo(nodes.perHop().get(0));
              compareColumns(batch.nodes(type), graph.nodes(type), nodes.ids());
            });
    expected
        .edges()
        .forEach(
            (relation, edges) -> {
              List<Long> ids = edges.drawn().stream().map(Edge::id).toList();
              List<Integer> ends =
                  Stream.concat(
                          edges.drawn().stream().map(Edge::source),
                          edges.drawn().stream().map(Edge::destination))
                      .toList();
              assertThat(boxed(batch.edges(relation).column("e_id"))).isEqualTo(ids);
              assertThat(boxed(batch.edgeIndex(relation).toIntArray())).isEqualTo(ends);
              assertThat(boxed(batch.numSampledEdges(relation))).isEqualTo(edges.perHop());
              compareColumns(batch.edges(relation), graph.edges(relation), ids);
            });
  }

  private static void compareColumns(Frame gathered, Frame whole, List<? extends Number> rows) {
    whole
        .columns()
        .forEach(
            (name, column) -> {
              assertThat(gathered.column(name).type()).isEqualTo(column.type());
              assertThat(hexRows(gathered.column(name))).as(name).isEqualTo(hexRows(column, rows));
            });
  }

  private static List<Integer> boxed(int[] values) {
    return Arrays.stream(values).boxed().toList();
  }

  private static List<Long> boxed(Column column) {
    return Arrays.stream(column.toLongArray()).boxed().toList();
  }
}
