package io.graphflux.sample;

import static io.graphflux.Fixtures.hexRows;
import static io.graphflux.sample.BatchView.sorted;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.sample.BatchView.Arc;
import io.graphflux.sample.BatchView.Node;
import io.graphflux.sample.OracleRules.Seed;
import io.graphflux.sample.internal.plan.PlanKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Checks every field of a node or link plan's batches against the oracle. */
final class Referee {
  private final Graph graph;
  private final OracleRules rules;
  private final Consumer<String> met;

  private Referee(Graph graph, Plan plan, Consumer<String> met) {
    this.graph = graph;
    this.met = met;
    rules = new OracleRules(new PlainGraph(graph), plan, met);
  }

  /** The batches of epoch 0, with all columns, once they have passed. */
  static List<Batch> check(Graph graph, Plan plan) {
    return check(graph, plan, rule -> {});
  }

  static List<Batch> check(Graph graph, Plan given, Consumer<String> met) {
    Plan plan = Fixtures.withAllColumns(given, graph);
    List<Batch> batches = Fixtures.batches(graph, plan);
    // The kind of subgraph changes no draw, so the directional batch tells what was drawn.
    List<Batch> directional =
        plan.spec().has(PlanKey.SUBGRAPH)
            ? Fixtures.batches(graph, plan.subgraph(Subgraph.DIRECTIONAL))
            : batches;
    Referee referee = new Referee(graph, plan, met);
    List<Seed> seeds = referee.rules.seeds();
    referee.checkOrder(batches, seeds.size());
    for (int number = 0; number < batches.size(); number++) {
      Batch batch = batches.get(number);
      referee.check(
          batch,
          directional.get(number),
          ints(batch.seeds().column("input_id")).stream().map(seeds::get).toList());
    }
    return batches;
  }

  private void checkOrder(List<Batch> batches, int seeds) {
    int size = rules.spec.batchSize();
    int kept = rules.spec.get(PlanKey.DROP_LAST) ? seeds / size * size : seeds;
    List<Integer> order = new ArrayList<>();
    for (Batch batch : batches) {
      assertThat(batch.seeds().length())
          .isPositive()
          .isEqualTo(Math.min(size, kept - order.size()));
      order.addAll(ints(batch.seeds().column("input_id")));
    }
    assertThat(order).hasSize(kept).doesNotHaveDuplicates();
    if (!rules.spec.get(PlanKey.SHUFFLE)) {
      assertThat(order).isEqualTo(IntStream.range(0, kept).boxed().toList());
    }
  }

  private void check(Batch batch, Batch directional, List<Seed> seeds) {
    OracleWalk walk = new OracleWalk(rules, seeds, met);
    if (rules.links.isPresent()) {
      new LinkReferee(rules, batch, seeds, met).check(walk);
    } else {
      IntStream.range(0, seeds.size())
          .forEach(row -> walk.start(rules.sourceType(), row, seeds.get(row).source()));
    }
    Map<String, int[]> trees = walk.trees(directional);
    BatchView drawn = BatchView.of(directional, trees);
    BatchView due = walk.finish(drawn);
    compare(drawn, due);
    BatchView view = BatchView.of(batch, trees);
    switch (rules.spec.get(PlanKey.SUBGRAPH)) {
      case INDUCED -> compare(view, walk.induced());
      case BIDIRECTIONAL -> compare(view, walk.bidirectional());
      default -> {}
    }
    checkSeedRows(batch.seeds(), seeds);
    view.nodes().forEach((type, nodes) -> checkNodes(batch, type, nodes, walk));
    view.edges().keySet().forEach(relation -> checkEdges(batch, view, relation));
  }

  private static void compare(BatchView view, BatchView due) {
    assertThat(view.nodes().keySet()).isEqualTo(due.nodes().keySet());
    assertThat(view.edges().keySet()).isEqualTo(due.edges().keySet());
    due.nodes()
        .forEach(
            (type, nodes) ->
                assertThat(seeds(view.nodes().get(type)))
                    .as("seeds of " + type)
                    .isEqualTo(seeds(nodes)));
    due.edges()
        .forEach(
            (relation, arcs) ->
                assertThat(sorted(view.edges().get(relation).stream()))
                    .as("edges of " + relation)
                    .isEqualTo(sorted(arcs.stream())));
    due.nodes()
        .forEach(
            (type, nodes) ->
                assertThat(sorted(view.nodes().get(type).stream()))
                    .as("nodes of " + type)
                    .isEqualTo(sorted(nodes.stream())));
  }

  private static List<Node> seeds(List<Node> nodes) {
    return nodes.stream().filter(node -> node.hop() == 0).toList();
  }

  private void checkSeedRows(Frame rows, List<Seed> seeds) {
    assertThat(rows.columns().containsKey("seed_time")).isEqualTo(rules.temporal);
    if (rules.temporal) {
      assertThat(rows.column("seed_time").toLongArray())
          .isEqualTo(seeds.stream().mapToLong(Seed::time).toArray());
    }
    if (rules.table.isPresent()) {
      rules
          .table
          .get()
          .columns()
          .forEach(
              (name, column) -> {
                if (!name.matches("key|src|dst|dst_neg.*|edge_label")
                    && !(rules.temporal
                        && (name.equals("time") || name.equals(rules.spec.get(PlanKey.TIME))))) {
                  assertThat(hexRows(rows.column(name)))
                      .as(name)
                      .isEqualTo(hexRows(column, ints(rows.column("input_id"))));
                }
              });
    } else if (rules.links.isPresent()) {
      List<Integer> ids = seeds.stream().map(seed -> (int) seed.edgeId()).toList();
      assertThat(ints(rows.column("e_id"))).isEqualTo(ids);
      checkRows(rows, graph.edges(rules.links.get()), ids);
    }
  }

  private void checkNodes(Batch batch, String type, List<Node> nodes, OracleWalk walk) {
    int[] counts = batch.numSampledNodes(type);
    assertThat(counts).hasSize(rules.spec.hops() + 1).startsWith(batch.batchSize(type));
    assertThat(Arrays.stream(counts).sum()).isEqualTo(nodes.size());
    assertThat(batch.nodes(type).columns().containsKey("batch")).isEqualTo(rules.disjoint);
    if (rules.disjoint) {
      assertThat(ints(batch.nodes(type).column("batch")))
          .isEqualTo(nodes.stream().map(walk::seedRow).toList());
    }
    checkRows(batch.nodes(type), graph.nodes(type), nodes.stream().map(Node::id).toList());
  }

  private void checkEdges(Batch batch, BatchView view, Relation shown) {
    List<Arc> arcs = view.edges().get(shown);
    int[] counts = batch.numSampledEdges(shown);
    assertThat(counts).hasSize(rules.spec.hops());
    assertThat(Arrays.stream(counts).sum()).isEqualTo(counts.length == 0 ? 0 : arcs.size());
    assertThat(ints(batch.edgeIndex(shown)).subList(arcs.size(), 2 * arcs.size()))
        .as("destinations of " + shown)
        .isSorted();

    Relation relation = rules.inBatch(shown);
    boolean added = !rules.graph.relations().contains(relation);
    Relation origin = added ? PlainGraph.opposite(relation) : relation;
    boolean mirrors = added || rules.reverse(relation).equals(Optional.of(relation));
    List<Long> ids = new ArrayList<>();
    for (Arc arc : arcs) {
      ids.add(
          arc.id() < 0 && mirrors
              ? mirrored(view.edges().get(rules.inBatch(origin)), arc)
              : arc.id());
    }
    checkRows(batch.edges(shown), graph.edges(origin), ids);
  }

  private static long mirrored(List<Arc> arcs, Arc back) {
    return arcs.stream()
        .filter(arc -> arc.from().equals(back.to()) && arc.to().equals(back.from()))
        .findFirst()
        .orElseThrow()
        .id();
  }

  /** A row of -1 has missing values. */
  private static void checkRows(Frame gathered, Frame whole, List<? extends Number> rows) {
    whole
        .columns()
        .forEach(
            (name, column) -> {
              assertThat(gathered.column(name).type()).as(name).isEqualTo(column.type());
              List<String> all = hexRows(column);
              assertThat(hexRows(gathered.column(name)))
                  .as(name)
                  .isEqualTo(
                      rows.stream()
                          .map(
                              row ->
                                  row.intValue() < 0
                                      ? missing(column.type())
                                      : all.get(row.intValue()))
                          .toList());
            });
  }

  private static String missing(ColumnType type) {
    String element =
        switch (type.element()) {
          case FLOAT16 -> "007e";
          case BFLOAT16 -> "c07f";
          case FLOAT32 -> "0000c07f";
          case FLOAT64 -> "000000000000f87f";
          case BOOL, UINT8 -> "00";
          default -> "ff".repeat(type.element().bytes());
        };
    return element.repeat(type.width());
  }

  static List<Integer> ints(Column column) {
    return Arrays.stream(column.toIntArray()).boxed().toList();
  }
}
