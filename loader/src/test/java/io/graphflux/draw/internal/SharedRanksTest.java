package io.graphflux.draw.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.Fixtures;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Mix;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.inference.ChiSquareTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SharedRanksTest {
  private static final int NODES = 300;

  @ParameterizedTest
  @CsvSource({
    "8, 1, 0",
    "8, 5, 0",
    "64, 5, 0",
    "200, 3, 0",
    "64, 34, 0",
    "200, 60, 0",
    "8, 5, 2",
    "8, 3, 7",
    "64, 5, 16",
    "200, 10, 100"
  })
  void aNodeTakesTheCandidatesWhoseNeighboursHaveTheSmallestNumbers(
      int degree, int fanout, int candidates) {
    Graph graph = RandomGraphs.communities(NODES, degree, 1, 2, degree);
    Relation relation = Relation.parse("node:edge:node");
    long[] sources = graph.sources(relation).toLongArray();
    long[] destinations = graph.destinations(relation).toLongArray();
    int[] nodes = IntStream.range(0, NODES).toArray();
    long key = Mix.at(degree, fanout);
    Exclusions.Pairs hidden =
        new Exclusions.Pairs(nodes, IntStream.of(nodes).map(node -> (node + 2) % NODES).toArray());
    for (boolean hides : new boolean[] {false, true}) {
      Draws draws = new Draws();
      new GraphSnapshot(graph)
          .open(new EdgeView(relation, false, null, null, Long.MAX_VALUE, false, false, null))
          .draw(
              new Hop(fanout, Hop.Method.LABOR, key, true, candidates),
              new Frontier(
                  nodes,
                  null,
                  0,
                  NODES,
                  null,
                  hides ? Exclusions.ofBatch(List.of(hidden)) : Exclusions.NONE),
              draws);

      List<Integer> expected =
          IntStream.of(nodes)
              .boxed()
              .flatMap(
                  node -> {
                    List<Integer> own =
                        IntStream.range(0, sources.length)
                            .filter(
                                edge ->
                                    destinations[edge] == node
                                        && !(hides && sources[edge] == hidden.neighbors()[node]))
                            .boxed()
                            .toList();
                    return own.size() <= fanout
                        ? own.stream()
                        : candidatesOf(
                                own,
                                candidates == 0 ? own.size() : Math.max(candidates, fanout),
                                Mix.at(key, node))
                            .sorted(
                                Comparator.comparingLong(edge -> Mix.at(key, sources[edge]) >>> 33))
                            .limit(fanout);
                  })
              .toList();
      assertThat(IntStream.range(0, draws.edgeIds().size()).map(i -> (int) draws.edgeIds().get(i)))
          .containsExactlyElementsOf(expected);
    }
  }

  /** Two edges at a distance d round the list are together among 5 - d of the runs of five. */
  @Test
  void everyRunOfCandidatesAndEveryPairInItIsEquallyLikely() {
    int degree = 12;
    Neighborhoods star =
        new GraphSnapshot(Fixtures.star(degree))
            .open(
                new EdgeView(
                    Relation.DEFAULT, false, null, null, Long.MAX_VALUE, false, false, null));
    Frontier centre = new Frontier(new int[1], null, 0, 1, null, Exclusions.NONE);
    long[] seen = new long[4 * degree];
    for (int batch = 0; batch < 30_000; batch++) {
      Draws draws = new Draws();
      star.draw(new Hop(2, Hop.Method.LABOR, Mix.at(0, batch), true, 5), centre, draws);
      int one = (int) draws.edgeIds().get(0);
      int other = (int) draws.edgeIds().get(1);
      int first = Math.floorMod(other - one, degree) < degree / 2 ? one : other;
      int distance = Math.floorMod(one + other - 2 * first, degree);
      seen[(distance - 1) * degree + first]++;
    }

    double[] odds =
        IntStream.range(0, seen.length).mapToDouble(i -> 4.0 - Math.floorDiv(i, degree)).toArray();
    assertThat(new ChiSquareTest().chiSquareTest(odds, seen)).isGreaterThan(1e-4);
  }

  private static Stream<Integer> candidatesOf(List<Integer> edges, int most, long nodeKey) {
    int first = (int) Mix.below(nodeKey, 0, edges.size());
    return IntStream.range(first, first + Math.min(most, edges.size()))
        .mapToObj(rank -> edges.get(rank % edges.size()))
        .sorted();
  }
}
