package io.graphflux.draw.internal;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.Fixtures;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Mix;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a hub's indexes give, against the scans that they spare. */
class HubDrawsTest {
  private static final int HUBS = 3;
  private static final int NODES = 3000;
  private static final int TIMES = 500;
  private static final int SEEDS = 12;

  /** Counts the weights that a draw reads. */
  private static final class Counted implements EdgeWeights {
    private final OfColumn column;
    long reads;

    Counted(Graph graph) {
      column = new OfColumn("w", graph.edges().column("w"));
    }

    @Override
    public double of(long edgeId, int seedRow) {
      reads++;
      return column.of(edgeId, seedRow);
    }

    @Override
    public OfColumn stored() {
      return column;
    }
  }

  private static Graph hubs(Random random, String weights) {
    int edges = HUBS * (6000 + random.nextInt(6000));
    return Graph.builder()
        .nodes(NODES)
        .edges(random.ints(edges, 0, NODES).toArray(), random.ints(edges, 0, HUBS).toArray())
        .edgeColumn("time", Column.of(random.longs(edges, 0, TIMES).toArray()))
        .edgeColumn(
            "w",
            Column.of(DoubleStream.generate(() -> weight(random, weights)).limit(edges).toArray()))
        .build();
  }

  private static double weight(Random random, String kind) {
    return switch (kind) {
      case "whole" -> random.nextInt(3);
      case "skewed" -> Math.exp(60 * random.nextGaussian());
      case "mostly 0" -> random.nextInt(1500) == 0 ? random.nextDouble() : 0;
      case "overflowing" -> Double.MAX_VALUE / 4000 * random.nextDouble();
      case "subnormal" -> Double.MIN_VALUE * random.nextInt(4);
      default -> random.nextDouble();
    };
  }

  private static VisibleEdges edgesOf(Graph graph, boolean byTime, long budget) {
    String time = byTime ? "time" : null;
    VisibleEdges all =
        EdgeFilter.apply(
            graph,
            new EdgeView(Relation.DEFAULT, false, null, time, Long.MAX_VALUE, byTime, false, null));
    return new VisibleEdges(
        all.view(),
        all.groups(),
        all.times(),
        all.neighborCount(),
        all.edgeCount(),
        new HubIndexes(new IndexBudget(budget)));
  }

  private static Frontier frontier(Random random, boolean byTime) {
    int[] owners = random.ints(SEEDS, 0, HUBS).toArray();
    long[] latest = random.longs(SEEDS, TIMES / 2, TIMES).toArray();
    Exclusions.Pairs pairs = new Exclusions.Pairs(owners, random.ints(SEEDS, 0, NODES).toArray());
    List<Exclusions> excluded =
        List.of(
            Exclusions.NONE,
            Exclusions.ofBatch(List.of(pairs, pairs)),
            Exclusions.ofEachSeed(List.of(pairs), byTime ? latest : null));
    return new Frontier(
        owners,
        IntStream.range(0, SEEDS).toArray(),
        0,
        SEEDS,
        byTime ? new Frontier.Spans(random.longs(SEEDS, 0, TIMES / 4).toArray(), latest) : null,
        excluded.get(random.nextInt(excluded.size())));
  }

  private static String drawn(Entries edges, EdgeWeights weights, Hop hop, Frontier frontier) {
    Draws draws = new Draws();
    Drawing.draw(edges, weights, hop, frontier, draws);
    return Arrays.toString(draws.counts().toArray())
        + Arrays.toString(Arrays.copyOf(draws.edgeIds().array(), draws.edgeIds().size()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"even", "whole", "skewed", "mostly 0", "overflowing", "subnormal"})
  void sumsGiveTheDrawsOfAScan(String kind) {
    List<Hop.Method> methods =
        List.of(Hop.Method.WITHOUT_REPLACEMENT, Hop.Method.WITH_REPLACEMENT, Hop.Method.COUNT);
    for (int seed = 0; seed < 4; seed++) {
      Random random = new Random(kind.hashCode() + seed);
      Graph graph = hubs(random, kind);
      boolean byTime = seed % 2 == 0;
      VisibleEdges indexed = edgesOf(graph, byTime, Long.MAX_VALUE);
      VisibleEdges scanned = edgesOf(graph, byTime, 0);
      Counted few = new Counted(graph);
      Counted all = new Counted(graph);
      for (int round = 0; round < 12; round++) {
        Hop hop = new Hop(1 + random.nextInt(20), methods.get(round % 3), random.nextLong(), true);
        Frontier frontier = frontier(random, byTime);
        assertThat(drawn(indexed, few, hop, frontier))
            .as("seed %d, %s", seed, hop)
            .isEqualTo(drawn(scanned, all, hop, frontier));
      }
      if (!byTime && !kind.equals("overflowing") && !kind.equals("subnormal")) {
        assertThat(few.reads).as("weights read").isLessThan(all.reads / 10);
      }
    }
  }

  /** The last weight is chosen so that only rounding decides between two edges. */
  @Test
  void aPointBetweenTwoEdgesIsDrawnAsInAScan() {
    Random random = new Random(0);
    int degree = 5000;
    int turn = WeightedRanks.leftmostRank(degree);
    Graph star = Fixtures.star(degree);
    Frontier hub = new Frontier(new int[1], null, 0, 1, null, Exclusions.NONE);
    for (int round = 0; round < 60; round++) {
      Hop hop = new Hop(1, Hop.Method.WITHOUT_REPLACEMENT, random.nextLong(), true);
      double share = Mix.uniform(hub.key(hop, 0), 0);
      double[] weights = random.doubles(degree).toArray();
      weights[turn - 1] = 0;
      double before = 0;
      double others = Arrays.stream(weights).sum();
      for (int leaf = 0; before <= share * others; leaf++) {
        before += weights[(turn + leaf) % degree];
      }
      weights[turn - 1] = before / share - others;
      Graph graph = star.toBuilder().edgeColumn("w", Column.of(weights)).build();
      Counted counted = new Counted(graph);

      assertThat(drawn(edgesOf(graph, false, Long.MAX_VALUE), counted, hop, hub))
          .isEqualTo(drawn(edgesOf(graph, false, 0), new Counted(graph), hop, hub));
      assertThat(counted.reads).as("weights read by the tree and the scan").isGreaterThan(degree);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anIndexFindsTheNeighboursThatTheEdgesHave(boolean byTime) {
    Random random = new Random(1);
    Graph graph = hubs(random, "even");
    VisibleEdges edges = edgesOf(graph, byTime, Long.MAX_VALUE);
    int[] sources = graph.sources(Relation.DEFAULT).toIntArray();
    int[] destinations = graph.destinations(Relation.DEFAULT).toIntArray();
    long[] times = graph.edges().column("time").toLongArray();
    int[] owners = random.ints(600, 0, HUBS).toArray();
    int[] neighbors = random.ints(owners.length, 0, NODES).toArray();
    long[] latest = random.longs(owners.length, TIMES / 2, TIMES).toArray();
    boolean[] expected = new boolean[owners.length];
    for (int i = 0; i < owners.length; i++) {
      for (int edge = 0; edge < sources.length; edge++) {
        expected[i] |=
            sources[edge] == neighbors[i]
                && destinations[edge] == owners[i]
                && (!byTime || times[edge] <= latest[i]);
      }
    }

    assertThat(Drawing.test(edges, owners, neighbors, latest))
        .contains(true, false)
        .isEqualTo(expected);
    assertThat(edges.hubs().neighbors(requireNonNull(edges.storedGroup(0)), 0)).isNotNull();
  }

  @Test
  void anIndexIsBuiltOnlyOnceItPaysAndIfItFits() {
    Graph star = Fixtures.star(5000);
    VisibleEdges roomy = edgesOf(star, false, 100_000);
    VisibleEdges tight = edgesOf(star, false, 10_000);
    StoredGroup group = requireNonNull(roomy.storedGroup(0));

    assertThat(roomy.hubs().neighbors(group, 5000)).isNull();
    assertThat(roomy.hubs().neighbors(group, 500_000))
        .isNotNull()
        .isSameAs(roomy.hubs().neighbors(group, 0));
    assertThat(tight.hubs().neighbors(group, 500_000)).isNull();
  }

  @Test
  void smallIndexesLeaveHalfOfTheBudgetToLargeOnes() {
    IndexBudget budget = new IndexBudget(4 << 20);
    assertThat(IntStream.range(0, 9).filter(i -> budget.take(this, 1 << 19))).hasSize(4);
    assertThat(IntStream.range(0, 9).filter(i -> budget.take(this, 1 << 20))).hasSize(2);
  }

  @Test
  void aCollectedHoldersBytesComeBack() throws InterruptedException {
    IndexBudget budget = new IndexBudget(1 << 20);
    assertThat(budget.take(new Object(), 1 << 20)).isTrue();
    while (!budget.take(this, 1 << 20)) {
      System.gc();
      Thread.sleep(10);
    }
  }
}
