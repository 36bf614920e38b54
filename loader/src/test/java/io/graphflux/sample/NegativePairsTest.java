package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.stream.Loader;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.inference.ChiSquareTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NegativePairsTest {
  private static final Relation BUYS = new Relation("user", "buys", "item");

  /** User u of 3 buys item u of 4, at time 10 u + 5, and appears at time 10 u. */
  private final Graph graph =
      Graph.builder()
          .nodes("item", 4)
          .nodeColumn("user", "time", Column.of(new long[] {0, 10, 20}))
          .edges(BUYS, new int[] {0, 1, 2}, new int[] {0, 1, 2})
          .edgeColumn(BUYS, "time", Column.of(new long[] {5, 15, 25}))
          .build();

  private final Plan plan =
      Plan.links(BUYS).negatives(3000).negativePairs(true).fanout(1).noShuffle();

  /** The negatives of one link, each as 4 user + item. */
  private int[] negativesOf(Plan asked, int link) {
    Batch batch = Fixtures.batches(graph, asked).get(0);
    int[] users = batch.nodes("user").column("n_id").toIntArray();
    int[] items = batch.nodes("item").column("n_id").toIntArray();
    Column pairs = batch.edgeLabelIndex();
    return IntStream.range(3 + 3000 * link, 3 + 3000 * (link + 1))
        .map(at -> 4 * users[(int) pairs.getLong(0, at)] + items[(int) pairs.getLong(1, at)])
        .toArray();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyPairThatIsNoEdgeIsEquallyLikely(boolean disjoint) {
    long[] counts = new long[12];
    Arrays.stream(negativesOf(plan.disjoint(disjoint), 1)).forEach(pair -> counts[pair]++);

    assertThat(IntStream.range(0, 12).filter(pair -> counts[pair] == 0)).containsExactly(0, 5, 10);
    double[] even = {1, 1, 1, 1, 1, 1, 1, 1, 1};
    assertThat(
            new ChiSquareTest()
                .chiSquareTest(even, Arrays.stream(counts).filter(count -> count > 0).toArray()))
        .isGreaterThan(1e-4);
  }

  @Test
  void aSourceMustExistAtTheTimeOfItsSeed() {
    assertThat(Arrays.stream(negativesOf(plan.time("time"), 1)).distinct().sorted())
        .containsExactly(1, 2, 3, 4, 6, 7);
    assertThat(negativesOf(plan.time("time").futureNegatives(true), 1)).contains(8, 10);
  }

  @Test
  void tripletsAreRefused() {
    assertThatThrownBy(() -> Loader.of(graph, plan.negativeMode(NegativeMode.TRIPLET)))
        .hasMessageContainingAll("negativePairs", "negativeMode");
  }
}
