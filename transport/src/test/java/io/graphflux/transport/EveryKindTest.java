package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Mix;
import io.graphflux.sample.Direction;
import io.graphflux.sample.NegativeMode;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Subgraph;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Local equals remote, for random plans of every kind on random typed graphs. */
class EveryKindTest {
  private static final int LAST_TIME = 40;

  @Property(tries = 150, seed = "4")
  void workersGiveTheLocalBatchesOfNodesTablesAndLinks(@ForAll("seeds") long seed) {
    Random random = new Random(Mix.scramble(seed));
    try (Graph graph = timedGraph(seed, random)) {
      assertLocalEqualsRemote(graph, anyPlan(graph, random).seed(seed));
    }
  }

  static Plan anyPlan(Graph graph, Random random) {
    boolean temporal = random.nextInt(3) == 0;
    Plan plan =
        random.nextBoolean() ? nodes(graph, random, temporal) : links(graph, random, temporal);
    return neighborhood(plan, graph, random, temporal).batchSize(8 + random.nextInt(100));
  }

  @Property(tries = 15, seed = "5")
  void workersGiveTheLocalBatchesOfWholeGraphs(@ForAll("seeds") long seed) {
    Random random = new Random(Mix.scramble(seed));
    int count = 2 + random.nextInt(12);
    List<Graph> members = IntStream.range(0, count).mapToObj(i -> member(random)).toList();
    try (GraphList list =
        GraphList.of(members)
            .withColumn("y", Column.of(random.ints(count).toArray()))
            .withSplit("train", 1, 0)) {
      Plan plan =
          Plan.graphs(random.nextBoolean() ? "all" : "train").batchSize(1 + random.nextInt(5));
      assertLocalEqualsRemote(list.union(), random.nextBoolean() ? plan.shuffle(seed) : plan);
    }
  }

  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(Random::nextLong);
  }

  private static void assertLocalEqualsRemote(Graph graph, Plan plan) {
    Flow flow = Flow.defaults().threads(1);
    try (Worker a = Worker.start(graph, 0, flow);
        Worker b = Worker.start(graph, 0, flow);
        Loader local = Loader.of(graph, plan, flow);
        Loader remote = Loader.of(Workers.at(a.address(), b.address()), plan)) {
      assertThat(digests(remote)).as(plan.toJson()).isNotEmpty().isEqualTo(digests(local));
      assertThat(remote.notices()).isEqualTo(local.notices());
    }
  }

  private static List<String> digests(Loader loader) {
    List<String> digests = new ArrayList<>();
    loader.forEach(0, 2, batch -> digests.add(batch.digest()));
    return digests;
  }

  private static Graph member(Random random) {
    int atoms = 1 + random.nextInt(6);
    int bonds = random.nextInt(10);
    Relation bond = new Relation("atom", "bond", "atom");
    GraphBuilder builder =
        Graph.builder()
            .nodeColumn("atom", "x", Column.of(random.ints(2L * atoms).toArray(), 2))
            .edges(
                bond,
                random.ints(bonds, 0, atoms).toArray(),
                random.ints(bonds, 0, atoms).toArray())
            .edgeColumn(bond, "order", Column.of(random.doubles(bonds).toArray()));
    return random.nextBoolean()
        ? builder.build()
        : builder.edges(new Relation("atom", "in", "ring"), new int[] {0}, new int[] {1}).build();
  }

  /** The relation {@code link} ends at {@code t0}, and has times, weights and splits. */
  static Graph timedGraph(long seed, Random random) {
    Graph plain = RandomGraphs.typed(seed);
    GraphBuilder builder = plain.toBuilder();
    Relation link =
        new Relation("t" + random.nextInt(plain.info().nodeTypes().size()), "link", "t0");
    int edges = 10 + random.nextInt(150);
    builder
        .edges(link, ids(plain, link.source(), edges, random), ids(plain, "t0", edges, random))
        .edgeColumn(link, "time", times(edges, random))
        .edgeColumn(link, "w", Column.of(random.ints(edges, 0, 4).asDoubleStream().toArray()));
    List<String> splits = List.of("train", "val", "test");
    splits.forEach(
        name ->
            builder.split(
                link,
                name,
                LongStream.range(0, edges)
                    .filter(edge -> edge % 3 == splits.indexOf(name))
                    .toArray()));
    plain
        .info()
        .nodeTypes()
        .forEach(
            (type, nodes) -> {
              if (type.equals("t0") || random.nextBoolean()) {
                builder.nodeColumn(type, "time", times(nodes.count(), random));
              }
            });
    return builder.build();
  }

  private static Plan nodes(Graph graph, Random random, boolean temporal) {
    Plan plan = Plan.nodes("train").nodeType("t0");
    return random.nextBoolean()
        ? plan
        : plan.seedTable(table(graph, random, temporal, Map.of("key", "t0"), false));
  }

  private static Plan links(Graph graph, Random random, boolean temporal) {
    Relation link =
        graph.info().relations().keySet().stream()
            .filter(relation -> relation.name().equals("link"))
            .findFirst()
            .orElseThrow();
    Plan plan =
        Plan.links(link, pick(random, "train", "val", "test", "all"))
            .keepSupervision(random.nextBoolean());
    NegativeMode mode = pick(random, NegativeMode.values());
    Map<String, String> ends = new TreeMap<>(Map.of("src", link.source(), "dst", "t0"));
    switch (random.nextInt(5)) {
      case 0:
        return plan.seedTable(table(graph, random, temporal, ends, true));
      case 1:
        ends.putAll(Map.of("dst_neg_a", "t0", "dst_neg_b", "t0"));
        return plan.negativeMode(mode).seedTable(table(graph, random, temporal, ends, false));
      default:
        return (random.nextBoolean()
                ? plan
                : plan.seedTable(table(graph, random, temporal, ends, false)))
            .negatives(1 + random.nextInt(3))
            .negativeMode(mode)
            .negativesByDegree(random.nextBoolean())
            .uncheckedNegatives(random.nextBoolean())
            .futureNegatives(temporal && random.nextBoolean());
    }
  }

  private static Plan neighborhood(Plan seeds, Graph graph, Random random, boolean temporal) {
    int hops = 1 + random.nextInt(2);
    Plan plan =
        seeds
            .fanout(random.ints(hops, -1, 4).toArray())
            .fanout(
                pick(random, graph.info().relations().keySet().toArray(Relation[]::new)),
                random.ints(hops, 0, 3).toArray())
            .direction(pick(random, Direction.values()))
            .subgraph(pick(random, Subgraph.values()))
            .disjoint(random.nextBoolean())
            .visible(pick(random, "train", "train,val", "all").split(",", -1));
    if (temporal) {
      plan = plan.time("time").inclusive(random.nextBoolean());
      plan = random.nextBoolean() ? plan.timeWindow(Duration.ofSeconds(15)) : plan;
    } else if (random.nextInt(4) == 0) {
      plan = plan.asOf(random.nextInt(LAST_TIME));
    }
    return switch (random.nextInt(4)) {
      case 0 -> plan.weight("w").replace(random.nextBoolean());
      case 1 -> plan.labor(true);
      case 2 -> plan.mostRecent(temporal);
      default -> plan.replace(random.nextBoolean());
    };
  }

  /** {@code keys} gives the node type of each column of keys. Only {@code t0} has keys of text. */
  private static Frame table(
      Graph graph, Random random, boolean temporal, Map<String, String> keys, boolean labelled) {
    int rows = 1 + random.nextInt(60);
    Map<String, Column> columns = new HashMap<>();
    keys.forEach(
        (name, type) -> {
          int[] ids = ids(graph, type, rows, random);
          columns.put(
              name,
              type.equals("t0")
                  ? Column.of(Arrays.stream(ids).mapToObj(id -> "k" + id).toList())
                  : Column.of(ids));
        });
    columns.put(labelled ? "edge_label" : "score", Column.of(random.ints(rows, 0, 2).toArray()));
    byte[] bits = new byte[rows * 2];
    IntStream.range(0, bits.length).forEach(i -> bits[i] = (byte) random.nextInt(2));
    columns.put("flags", Column.of(ColumnType.of(ElementType.BOOL, 2), ByteBuffer.wrap(bits)));
    columns.put("half", Column.of(ColumnType.of(ElementType.BFLOAT16), ByteBuffer.wrap(bits)));
    if (temporal) {
      columns.put(
          "time",
          inUnit(TimeUnit.MILLISECONDS, random.longs(rows, 0, 1000L * LAST_TIME).toArray()));
    }
    return Frame.of(rows, columns);
  }

  private static Column times(long count, Random random) {
    return inUnit(TimeUnit.SECONDS, random.longs(count, 0, LAST_TIME).toArray());
  }

  private static Column inUnit(TimeUnit unit, long[] values) {
    return Column.of(ColumnType.time(unit), Column.of(values).buffer());
  }

  private static int[] ids(Graph graph, String type, int count, Random random) {
    return random.ints(count, 0, (int) graph.nodes(type).length()).toArray();
  }

  @SafeVarargs
  private static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
