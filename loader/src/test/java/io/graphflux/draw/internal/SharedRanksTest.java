package io.graphflux.draw.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Mix;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SharedRanksTest {
  private static final int NODES = 300;

  @ParameterizedTest
  @CsvSource({"8, 1", "8, 5", "64, 5", "200, 3", "64, 34", "200, 60"})
  void aNodeTakesTheEdgesWhoseNeighboursHaveTheSmallestNumbers(int degree, int fanout) {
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
              new Hop(fanout, Hop.Method.LABOR, key, true),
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
                        : own.stream()
                            .sorted(
                                Comparator.comparingLong(edge -> Mix.at(key, sources[edge]) >>> 33))
                            .limit(fanout);
                  })
              .toList();
      assertThat(IntStream.range(0, draws.edgeIds().size()).map(i -> (int) draws.edgeIds().get(i)))
          .containsExactlyElementsOf(expected);
    }
  }
}
