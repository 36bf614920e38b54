package io.graphflux.sample.internal.samplers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A graph as plain lists, with slow and obvious answers about it. */
record SmallGraph(Map<String, Integer> counts, List<Edge> edges) {
  static final Relation AA = new Relation("a", "aa", "a");
  static final Relation AB = new Relation("a", "ab", "b");
  static final Relation BA = new Relation("b", "ba", "a");

  record Node(String type, int id) {}

  record Edge(Relation relation, long id, int source, int destination, long time, boolean isTest) {
    Node from() {
      return new Node(relation.source(), source);
    }

    Node to() {
      return new Node(relation.destination(), destination);
    }
  }

  /** A quarter of the edges are in the split test. */
  static SmallGraph typed(long seed) {
    Random random = new Random(seed);
    Map<String, Integer> counts = new TreeMap<>(Map.of("a", 30, "b", 20));
    List<Edge> edges = new ArrayList<>();
    for (Relation relation : List.of(AA, AB, BA)) {
      for (int id = 0; id < 80; id++) {
        edges.add(
            new Edge(
                relation,
                id,
                random.nextInt(counts.get(relation.source())),
                random.nextInt(counts.get(relation.destination())),
                random.nextInt(100),
                id % 4 == 0));
      }
    }
    return new SmallGraph(counts, edges);
  }

  /** Of one type, with each pair of ends linked both ways. */
  static SmallGraph undirected(int nodes, int... ends) {
    List<Edge> edges = new ArrayList<>();
    for (int i = 0; i < ends.length; i++) {
      edges.add(new Edge(AA, i, ends[i], ends[i ^ 1], 0, false));
    }
    return new SmallGraph(Map.of("a", nodes), edges);
  }

  static int partOf(int id) {
    return id % 7 == 0 ? -1 : id % 5 * 10;
  }

  static long timeOf(int id) {
    return id * 3L;
  }

  GraphBuilder builder() {
    GraphBuilder builder = Graph.builder();
    counts.forEach(
        (type, count) ->
            builder
                .nodes(type, count)
                .nodeColumn(
                    type,
                    "part",
                    Column.of(IntStream.range(0, count).map(SmallGraph::partOf).toArray()))
                .nodeColumn(
                    type, "w", Column.of(IntStream.range(0, count).map(id -> id % 4).toArray()))
                .split(
                    type, "train", IntStream.range(0, count).filter(id -> id % 2 == 0).toArray()));
    for (Relation relation : edges.stream().map(Edge::relation).distinct().toList()) {
      List<Edge> own = edges.stream().filter(edge -> edge.relation.equals(relation)).toList();
      builder
          .edges(
              relation,
              own.stream().mapToInt(Edge::source).toArray(),
              own.stream().mapToInt(Edge::destination).toArray())
          .edgeColumn(relation, "time", Column.of(own.stream().mapToLong(Edge::time).toArray()))
          .edgeColumn(
              relation, "pull", Column.of(own.stream().mapToLong(edge -> edge.id % 3).toArray()))
          .split(
              relation,
              "train",
              own.stream().filter(edge -> !edge.isTest).mapToLong(Edge::id).toArray())
          .split(relation, "test", own.stream().filter(Edge::isTest).mapToLong(Edge::id).toArray());
    }
    return builder;
  }

  Graph build() {
    return builder().build();
  }

  /** With times of nodes too. */
  Graph buildDated() {
    GraphBuilder builder = builder();
    counts.forEach(
        (type, count) ->
            builder.nodeColumn(
                type,
                "time",
                Column.of(IntStream.range(0, count).mapToLong(SmallGraph::timeOf).toArray())));
    return builder.build();
  }

  SmallGraph only(Predicate<Edge> visible) {
    return new SmallGraph(counts, edges.stream().filter(visible).toList());
  }

  SmallGraph train() {
    return only(edge -> !edge.isTest);
  }

  List<Edge> into(Node node) {
    return edges.stream().filter(edge -> edge.to().equals(node)).toList();
  }

  List<Edge> between(Collection<Node> nodes) {
    return edges.stream()
        .filter(edge -> nodes.contains(edge.from()) && nodes.contains(edge.to()))
        .toList();
  }

  /** The nodes of a batch; in a disjoint one, those of one seed. */
  static List<Node> nodesOf(Batch batch, int seed) {
    List<Node> nodes = new ArrayList<>();
    for (String type : batch.nodeTypes()) {
      int[] ids = batch.nodes(type).column("n_id").toIntArray();
      IntStream.range(0, ids.length)
          .filter(local -> seedOf(batch, type, local) == seed)
          .forEach(local -> nodes.add(new Node(type, ids[local])));
    }
    return nodes;
  }

  private static long seedOf(Batch batch, String type, long local) {
    Column seeds = batch.nodes(type).columns().get("batch");
    return seeds == null ? 0 : seeds.getLong(local);
  }

  /** The nodes of a type that one hop reached; hop 0 has the seeds. */
  static List<Node> hopOf(Batch batch, String type, int hop) {
    int[] counts = batch.numSampledNodes(type);
    return Arrays.stream(batch.nodes(type).column("n_id").toIntArray())
        .skip(Arrays.stream(counts, 0, hop).sum())
        .limit(counts[hop])
        .mapToObj(id -> new Node(type, id))
        .toList();
  }

  /** Likewise its edges, each of which must have the ends that its id has here. */
  List<Edge> edgesOf(Batch batch, int seed) {
    List<Edge> found = new ArrayList<>();
    for (Relation relation : batch.relations()) {
      Column ends = batch.edgeIndex(relation);
      long[] ids = batch.edges(relation).column("e_id").toLongArray();
      for (int row = 0; row < ids.length; row++) {
        long id = ids[row];
        if (seedOf(batch, relation.destination(), ends.getLong(1, row)) == seed) {
          Edge edge =
              edges.stream()
                  .filter(each -> each.relation.equals(relation) && each.id == id)
                  .findFirst()
                  .orElseThrow();
          assertThat(batch.nodes(relation.source()).column("n_id").getLong(ends.getLong(0, row)))
              .isEqualTo(edge.source);
          assertThat(
                  batch.nodes(relation.destination()).column("n_id").getLong(ends.getLong(1, row)))
              .isEqualTo(edge.destination);
          assertThat(seedOf(batch, relation.source(), ends.getLong(0, row))).isEqualTo(seed);
          found.add(edge);
        }
      }
    }
    return found;
  }

  void assertInduced(Batch batch, int seed) {
    assertThat(nodesOf(batch, seed)).doesNotHaveDuplicates();
    assertThat(edgesOf(batch, seed))
        .containsExactlyInAnyOrderElementsOf(between(nodesOf(batch, seed)));
  }

  /**
   * Runs a check on each batch of some epochs, of which there must be one, and closes the graph.
   */
  static void each(Graph graph, Plan plan, int epochs, Consumer<Batch> check) {
    try (graph;
        Loader loader = Loader.of(graph, plan)) {
      assertThat(loader.batchCount()).isPositive();
      loader.forEach(0, epochs, check);
    }
  }

  static void assertRefused(Graph graph, Plan plan, String... words) {
    assertThatThrownBy(() -> each(graph, plan, 1, batch -> {}))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(words);
  }

  /** Each count lies within four standard deviations of its share of all. */
  static <T> void assertOdds(Map<T, Integer> counts, Map<T, Double> weights) {
    double draws = counts.values().stream().mapToInt(Integer::intValue).sum();
    double total = weights.values().stream().mapToDouble(Double::doubleValue).sum();
    assertThat(draws).isGreaterThan(500);
    assertThat(weights.keySet()).containsAll(counts.keySet());
    weights.forEach(
        (outcome, weight) -> {
          double chance = weight / total;
          assertThat((double) counts.getOrDefault(outcome, 0))
              .as("%s", outcome)
              .isCloseTo(
                  draws * chance, within(4 * Math.sqrt(draws * chance * (1 - chance)) + 1e-9));
        });
  }
}
