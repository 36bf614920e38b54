package io.graphflux.sample;

import io.graphflux.Fixtures;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.graph.TypeInfo;
import io.graphflux.internal.Mix;
import io.graphflux.sample.PlainGraph.Edge;
import io.graphflux.sample.internal.plan.PlanKey;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A small random typed graph, and random plans that fit it. Times are few, so many are equal. */
final class RandomCase {
  private static final int TIMES = 8;
  private static final List<String> SPLITS = List.of("train", "val", "test");

  private final Random random;
  private final GraphBuilder builder = Graph.builder();
  private final Map<String, Integer> counts = new LinkedHashMap<>();
  private final PlainGraph plain;
  final Graph graph;

  RandomCase(long seed) {
    random = new Random(Mix.at(seed, 4));
    int types = 1 + random.nextInt(3);
    for (int type = 0; type < types; type++) {
      addType("t" + type, type > 0 && oneIn(6) ? 0 : 1 + random.nextInt(oneIn(3) ? 4 : 12));
    }
    boolean split = oneIn(3);
    int relations = 1 + random.nextInt(3);
    for (int relation = 0; relation < relations; relation++) {
      addRelation(
          new Relation(
              any(counts.keySet()), (oneIn(8) ? "rev_r" : "r") + relation, any(counts.keySet())),
          split);
    }
    graph = builder.build();
    plain = new PlainGraph(graph);
  }

  private void addType(String type, int count) {
    counts.put(type, count);
    builder
        .nodes(type, count)
        .nodeColumn(type, "x", Column.of(random.ints(6L * count).toArray(), 2, 3));
    if (oneIn(2)) {
      builder.nodeColumn(
          type, "key", Column.of(IntStream.range(0, count).mapToObj(id -> "é" + id).toList()));
    }
    if (oneIn(3)) {
      builder.nodeColumn(type, "time", times(count));
    }
  }

  private void addRelation(Relation relation, boolean split) {
    int sourceCount = counts.get(relation.source());
    int destinationCount = counts.get(relation.destination());
    int count =
        sourceCount * destinationCount == 0 || oneIn(10) ? 0 : random.nextInt(oneIn(12) ? 90 : 25);
    int[] sources = IntStream.range(0, count).map(e -> random.nextInt(sourceCount)).toArray();
    int[] destinations =
        IntStream.range(0, count)
            .map(e -> random.nextInt(1 + random.nextInt(destinationCount)))
            .toArray();
    Column times = times(count);
    boolean isSplit = split && !oneIn(4);
    addEdges(relation, sources, destinations, times, isSplit);
    if (oneIn(2)) {
      Relation back =
          oneIn(2)
              ? PlainGraph.opposite(relation)
              : new Relation(relation.destination(), "back_" + relation.name(), relation.source());
      int kept = oneIn(3) ? count : count / 2;
      addEdges(
          back,
          Arrays.copyOf(destinations, kept),
          Arrays.copyOf(sources, kept),
          Column.of(Arrays.copyOf(times.toLongArray(), kept)),
          back.equals(PlainGraph.opposite(relation)) ? isSplit : split && !oneIn(4));
    }
  }

  private void addEdges(
      Relation relation, int[] sources, int[] destinations, Column times, boolean split) {
    int count = sources.length;
    builder.edges(relation, sources, destinations);
    if (!oneIn(3)) {
      builder.edgeColumn(relation, "time", times);
    }
    if (!oneIn(3)) {
      int[] weights = random.ints(count, 0, 4).toArray();
      builder.edgeColumn(
          relation,
          "w",
          oneIn(3)
              ? Column.of(weights)
              : Column.of(Arrays.stream(weights).mapToDouble(w -> w / 8.0).toArray()));
    }
    if (oneIn(2)) {
      builder.edgeColumn(
          relation,
          "note",
          Column.of(IntStream.range(0, count).mapToObj(e -> "図".repeat(e % 3) + e).toList()));
      builder.edgeColumn(
          relation, "attr", Fixtures.randomColumn(any(List.of(ElementType.values())), count, 2));
    }
    if (split) {
      int[] parts = random.ints(count, 0, 6).map(part -> Math.max(0, part - 2)).toArray();
      for (String name : SPLITS) {
        builder.split(
            relation,
            name,
            LongStream.range(0, count)
                .filter(e -> parts[(int) e] == SPLITS.indexOf(name))
                .toArray());
      }
    }
  }

  private Column times(int count) {
    int[] times = random.ints(count, -2, TIMES - 2).toArray();
    return oneIn(3) ? Column.of(times) : Column.of(Arrays.stream(times).asLongStream().toArray());
  }

  Plan plan() {
    boolean timed = has(graph.info().nodeTypes(), "time") || has(graph.info().relations(), "time");
    boolean temporal = timed && random.nextInt(5) < 2;
    Relation relation = any(plain.relations());
    boolean links =
        oneIn(2) && counts.get(relation.source()) * counts.get(relation.destination()) > 0;
    Plan plan = neighborhoods(links ? links(relation, temporal) : nodes(temporal), temporal);
    if (temporal) {
      plan = plan.time("time");
      plan = oneIn(3) ? plan.timeWindow(1 + random.nextInt(4)) : plan;
    }
    if (timed && (oneIn(5) || (temporal && lacksSeedTimes(plan)))) {
      plan = plan.asOf(random.nextInt(TIMES) - 1);
    }
    plan = plan.showUndated(oneIn(4));
    plan =
        visibility(plan.inclusive((temporal || plan.spec().has(PlanKey.AS_OF)) && oneIn(2)))
            .batchSize(
                1
                    + random.nextInt(12)
                    + (plan.table().isEmpty() && links ? plain.edges(relation).size() / 4 : 0))
            .dropLast(oneIn(8))
            .seed(random.nextLong());
    return oneIn(2) ? plan.noShuffle() : plan;
  }

  private boolean lacksSeedTimes(Plan plan) {
    return new OracleRules(plain, plan.visible("all"), rule -> {})
            .seeds().stream().mapToLong(OracleRules.Seed::time).max().orElse(PlainGraph.NO_TIME)
        == PlainGraph.NO_TIME;
  }

  private Plan nodes(boolean temporal) {
    String type = any(counts.keySet());
    int rows = 1 + random.nextInt(12);
    if (counts.get(type) == 0 || oneIn(4)) {
      return Plan.nodes("all").nodeType(type);
    }
    int[] ids = random.ints(rows, 0, counts.get(type)).toArray();
    return (oneIn(2)
            ? Plan.nodeIds(ids)
            : Plan.nodes().seedTable(table(rows, Map.of("key", keys(type, ids)), temporal)))
        .nodeType(type);
  }

  private Plan links(Relation relation, boolean temporal) {
    Plan plan = Plan.links(relation);
    if (oneIn(3)) {
      plan = plan.seedTable(pairs(relation, temporal));
    } else if (plain.hasSplits(relation) && !oneIn(4)) {
      plan = Plan.links(relation, any(List.of("train", "val", "test", "Test", "all")));
    }
    Set<String> given =
        plan.table().map(table -> table.frame().columns().keySet()).orElse(Set.of());
    boolean supplied = given.contains("dst_neg_a");
    if (!supplied && !given.contains("edge_label") && !oneIn(5)) {
      plan =
          plan.negatives(1 + random.nextInt(3))
              .negativesByDegree(oneIn(3))
              .uncheckedNegatives(oneIn(4))
              .futureNegatives(temporal && oneIn(3));
    }
    if ((supplied || plan.spec().has(PlanKey.NEGATIVES)) && oneIn(3)) {
      plan = plan.negativeMode(NegativeMode.TRIPLET);
    }
    return nameReverse(plan, relation).keepSupervision(oneIn(5));
  }

  /** Pairs two relations that have no other partner. */
  private Plan nameReverse(Plan plan, Relation relation) {
    Predicate<Relation> single = each -> plain.reverse(each).orElse(each).equals(each);
    return plain.relations().stream()
        .filter(other -> PlainGraph.runOpposite(relation, other) && !other.equals(relation))
        .filter(other -> single.test(relation) && single.test(other) && oneIn(2))
        .findFirst()
        .map(plan::reverse)
        .orElse(plan);
  }

  private Frame pairs(Relation relation, boolean temporal) {
    int rows = 1 + random.nextInt(12);
    int[] sources = random.ints(rows, 0, counts.get(relation.source())).toArray();
    int[] destinations = random.ints(rows, 0, counts.get(relation.destination())).toArray();
    for (int row = 0; row < rows && !plain.edges(relation).isEmpty(); row += 2) {
      Edge edge = any(plain.edges(relation));
      sources[row] = edge.source();
      destinations[row] = edge.destination();
    }
    Map<String, Column> columns =
        new HashMap<>(
            Map.of(
                "src",
                keys(relation.source(), sources),
                "dst",
                keys(relation.destination(), destinations)));
    if (oneIn(4)) {
      columns.put("edge_label", Column.of(random.ints(rows, 0, 5).toArray()));
    } else if (oneIn(3)) {
      for (String name : oneIn(2) ? List.of("dst_neg_a") : List.of("dst_neg_b", "dst_neg_a")) {
        columns.put(
            name,
            keys(
                relation.destination(),
                random.ints(rows, 0, counts.get(relation.destination())).toArray()));
      }
    }
    return table(rows, columns, temporal);
  }

  private Frame table(int rows, Map<String, Column> keys, boolean temporal) {
    Map<String, Column> columns = new HashMap<>(keys);
    if (temporal && !oneIn(4)) {
      columns.put("time", times(rows));
    }
    columns.put("target", Fixtures.randomColumn(any(List.of(ElementType.values())), rows, 3));
    return Frame.of(rows, columns);
  }

  private Column keys(String type, int[] ids) {
    Column keys = graph.nodes(type).columns().get("key");
    return keys == null
        ? Column.of(ids)
        : Column.of(Arrays.stream(ids).mapToObj(keys::getText).toList());
  }

  private Plan neighborhoods(Plan seeds, boolean temporal) {
    int hops = oneIn(25) ? 0 : 1 + random.nextInt(3);
    boolean all = oneIn(5);
    Plan plan =
        seeds
            .fanout(fanout(hops, all))
            .direction(oneIn(3) ? Direction.OUT : Direction.IN)
            .disjoint(oneIn(4))
            .subgraph(any(List.of(Subgraph.values())));
    if (oneIn(3)) {
      plan = plan.fanout(any(plain.relations()), fanout(hops, all));
    }
    if (temporal && oneIn(3)) {
      return plan.mostRecent(true);
    }
    if (oneIn(4)) {
      return plan.labor(true);
    }
    return (has(graph.info().relations(), "w") && oneIn(2) ? plan.weight("w") : plan)
        .replace(oneIn(3));
  }

  private int[] fanout(int hops, boolean all) {
    return IntStream.range(0, hops)
        .map(hop -> all ? -1 : any(List.of(-1, 0, 1, 1, 2, 2, 3, 5, 35)))
        .toArray();
  }

  private Plan visibility(Plan plan) {
    if (plain.relations().stream().noneMatch(plain::hasSplits)) {
      return plan;
    }
    boolean bySeeds =
        plan.table().isEmpty()
            && plan.spec()
                .findOnly(PlanKey.LINKS)
                .map(Relation::parse)
                .filter(plain::hasSplits)
                .isPresent()
            && !plan.spec().find(PlanKey.SEEDS).equals(Optional.of("all"));
    if (bySeeds && !oneIn(3)) {
      return plan;
    }
    return plan.visible(any(List.of("all", "train", "TRAIN,val", "test", "val,test")).split(","));
  }

  private static boolean has(Map<?, TypeInfo> types, String column) {
    return types.values().stream().anyMatch(type -> type.columns().containsKey(column));
  }

  private boolean oneIn(int times) {
    return random.nextInt(times) == 0;
  }

  private <T> T any(Collection<T> choices) {
    return List.copyOf(choices).get(random.nextInt(choices.size()));
  }
}
