package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.Fixtures;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Mix;
import io.graphflux.shard.ShardedStore;
import io.graphflux.split.NodeSplit;
import io.graphflux.split.SplitBy;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The oracle for leaks: whatever a seed must not see is drawn anew, and its batch must stay the
 * same. Each edge keeps its id and its split, so that {@code e_id} does not move.
 */
class UnseenChangesTest {
  private static final int GRAPHS = Integer.getInteger("graphflux.graphs", 12);
  private static final int ON_SHARDS = 1;
  private static final Relation LINK = new Relation("node", "edge", "node");
  private static final Relation OTHER = new Relation("node", "other", "node");
  private static final List<String> SPLITS = List.of("train", "val", "test");
  private static final int NODES = 24;
  private static final int EDGES = 120;

  /** The seeds of temporal plans are the first nodes, none of them later than {@link #NOW}. */
  private static final int SEEDS = 6;

  private static final int NOW = 5;
  private static final int END = 10;

  @TempDir Path folder;

  /** Whose view it is, and so what may change. */
  private enum Seen {
    /** Links of train, or nodes that see only train. */
    BY_TRAIN,
    /** Links of val. */
    BY_VAL,
    /** Seeds with times of their own. */
    BY_TIME,
    /** The nodes of a split that ends at {@link #NOW}, in a plan with no time. */
    BY_SPLIT_END
  }

  /** Draws each value from one of two generators, as the seeds may or may not see it. */
  private record Values(long seen, long unseen) {
    int of(String name, int row, boolean isHidden, int bound) {
      return (int) Mix.below(Mix.with(isHidden ? unseen : seen, name), row, bound);
    }

    /** Whether it is past, later or missing stays as it is. */
    long time(String name, int row, boolean isHidden) {
      int kind = of(name + " kind", row, false, 8);
      return kind == 0
          ? -1
          : kind < 3 ? NOW + of(name, row, true, END - NOW) : of(name, row, isHidden, NOW);
    }

    Column column(String name, int count, IntPredicate isHidden, int bound) {
      return Column.of(
          IntStream.range(0, count).map(row -> of(name, row, isHidden.test(row), bound)).toArray());
    }
  }

  private static boolean isPast(long time) {
    return time >= 0 && time < NOW;
  }

  private static Graph graph(Seen seen, Values values) {
    boolean byTime = seen == Seen.BY_TIME || seen == Seen.BY_SPLIT_END;
    Values ofTimes = byTime ? values : new Values(values.seen, values.seen);
    long[] times =
        IntStream.range(0, NODES)
            .mapToLong(node -> node < SEEDS ? 0 : ofTimes.time("node", node, false))
            .toArray();
    long[] learnt =
        IntStream.range(0, NODES)
            .mapToLong(
                node ->
                    new Values(values.seen, seen == Seen.BY_TIME ? values.unseen : values.seen)
                        .time("learnt", node, false))
            .toArray();
    IntPredicate isLater = node -> byTime && times[node] >= NOW;
    GraphBuilder builder =
        Graph.builder()
            .nodeColumn("time", Column.of(times))
            .nodeColumn("learnt", Column.of(learnt))
            .nodeColumn("x", values.column("x", NODES, isLater, 1000))
            .nodeColumn(
                "y",
                values.column(
                    "y", NODES, isLater.or(node -> seen == Seen.BY_TIME && node >= SEEDS), 1000))
            .nodeColumn(
                "score",
                values.column(
                    "score",
                    NODES,
                    isLater.or(node -> seen == Seen.BY_TIME && !isPast(learnt[node])),
                    1000));
    for (Relation relation : List.of(LINK, OTHER)) {
      String name = relation.name();
      IntUnaryOperator split = edge -> values.of("split", edge, false, SPLITS.size());
      IntPredicate isHeldOut =
          edge -> relation.equals(LINK) && split.applyAsInt(edge) > (seen == Seen.BY_VAL ? 1 : 0);
      long[] edgeTimes =
          IntStream.range(0, EDGES)
              .mapToLong(
                  edge ->
                      isHeldOut.test(edge)
                          ? values.of(name, edge, true, END)
                          : ofTimes.time(name, edge, false))
              .toArray();
      IntPredicate isHidden = isHeldOut.or(edge -> byTime && !isPast(edgeTimes[edge]));
      builder
          .edges(
              relation,
              values.column(name + " from", EDGES, isHidden, NODES),
              values.column(name + " to", EDGES, isHidden, NODES))
          .edgeColumn(relation, "time", Column.of(edgeTimes))
          .edgeColumn(relation, "w", values.column(name + " w", EDGES, isHidden, 4))
          .edgeColumn(
              relation,
              "y",
              values.column(name + " y", EDGES, isHidden.or(edge -> seen == Seen.BY_TIME), 1000));
      for (int part = 0; relation.equals(LINK) && part < SPLITS.size(); part++) {
        int wanted = part;
        builder.split(
            relation,
            SPLITS.get(part),
            IntStream.range(0, EDGES)
                .filter(edge -> split.applyAsInt(edge) == wanted)
                .asLongStream()
                .toArray());
      }
    }
    return seen == Seen.BY_SPLIT_END
        ? NodeSplit.of(SplitBy.cutoffs("time", List.of("" + NOW, "" + END)))
            .applyTo(builder.build())
        : builder.build();
  }

  private static Plan plan(Seen seen, Random random) {
    boolean links = seen == Seen.BY_VAL || (seen != Seen.BY_SPLIT_END && random.nextBoolean());
    Plan plan =
        switch (seen) {
          case BY_TRAIN -> links ? Plan.links(LINK, "train") : Plan.nodes("all").visible("train");
          case BY_VAL -> Plan.links(LINK, "val");
          case BY_SPLIT_END -> Plan.nodes("train").visible("train");
          case BY_TIME -> temporal(links, random);
        };
    if (seen != Seen.BY_TIME && random.nextInt(3) == 0) {
      plan = plan.asOf(random.nextInt(2 * END));
    }
    if (links) {
      plan = plan.negatives(3).keepSupervision(random.nextInt(4) == 0);
      plan =
          random.nextBoolean()
              ? plan.negativePairs(random.nextBoolean())
              : plan.negativesByDegree(true);
    }
    plan =
        switch (random.nextInt(5)) {
          case 0 -> plan.weight("w");
          case 1 -> plan.labor(true);
          case 2 -> plan.replace(true);
          case 3 -> plan.mostRecent(seen == Seen.BY_TIME);
          default -> plan;
        };
    return plan.fanout(random.nextBoolean() ? -1 : 2, 2)
        .direction(Direction.values()[random.nextInt(2)])
        .subgraph(Subgraph.values()[random.nextInt(3)])
        .disjoint(random.nextBoolean())
        .batchSize(32)
        .seed(random.nextLong());
  }

  private static Plan temporal(boolean links, Random random) {
    Map<String, Column> table = new HashMap<>();
    for (String end : links ? List.of("src", "dst") : List.of("key")) {
      table.put(end, Column.of(random.ints(SEEDS, 0, SEEDS).toArray()));
    }
    table.put("time", Column.of(random.longs(SEEDS, NOW - 2, NOW + 1).toArray()));
    return (links ? Plan.links(LINK) : Plan.nodes())
        .seedTable(Frame.of(SEEDS, table))
        .time("time")
        .knownAt("score", "learnt")
        .visible("train");
  }

  @ParameterizedTest
  @EnumSource(Seen.class)
  void aBatchStaysTheSameWhenWhatItsSeedsMustNotSeeChanges(Seen seen) {
    int toldApart = 0;
    for (int seed = 0; seed < GRAPHS; seed++) {
      Random random = new Random(Mix.at(seen.ordinal(), seed));
      long key = random.nextLong();
      Graph before = graph(seen, new Values(key, random.nextLong()));
      Graph after = graph(seen, new Values(key, random.nextLong()));
      List<Plan> plans =
          Stream.generate(() -> plan(seen, random)).limit(seed < ON_SHARDS ? 6 : 2).toList();
      for (Plan plan : plans) {
        assertThat(Fixtures.digests(after, plan))
            .as("graph %d, %s", seed, plan)
            .isNotEmpty()
            .isEqualTo(Fixtures.digests(before, plan));
      }
      if (seed < ON_SHARDS) {
        assertSameOnShards(before, after, plans);
      }
      Plan shown = plans.get(0).visible("all").pastSplitEnd(true);
      toldApart += Fixtures.digests(after, shown).equals(Fixtures.digests(before, shown)) ? 0 : 1;
    }
    assertThat(toldApart).as("plans that ask to see the changes").isGreaterThan(GRAPHS / 2);
  }

  private void assertSameOnShards(Graph before, Graph after, List<Plan> plans) {
    Path store = folder.resolve(after.info().version());
    ShardedStore.save(after, store, 2, AdjacencyFormat.CSC, AdjacencyFormat.CSR);
    try (ShardedStore shards = ShardedStore.open(store)) {
      for (Plan any : plans) {
        Plan plan = any.negativesByDegree(false);
        try (Loader loader = Loader.of(SampleSource.of(shards), plan)) {
          assertThat(Fixtures.digests(loader))
              .as("%s", plan)
              .isEqualTo(Fixtures.digests(before, plan));
        }
      }
    }
  }
}
