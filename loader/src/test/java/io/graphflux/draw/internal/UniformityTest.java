package io.graphflux.draw.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.Fixtures;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Mix;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.math3.stat.inference.ChiSquareTest;
import org.apache.commons.math3.util.CombinatoricsUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Chi-square tests on fixed keys, so each passes or fails for good. */
class UniformityTest {
  private static final double SIGNIFICANCE = 1e-4;

  /** The fanouts near the degree have few outcomes, and make Floyd's fallback the common case. */
  @ParameterizedTest
  @CsvSource({"4,2", "5,3", "33,32", "34,33", "64,2", "64,62", "65,2", "65,63", "66,64"})
  void everySubsetOfTheEdgesIsEquallyLikely(int degree, int fanout) {
    Map<BitSet, Long> seen = new HashMap<>();
    draw(degree, fanout, false, 60_000, ranks -> seen.merge(distinct(ranks), 1L, Long::sum));

    assertThat(seen).hasSize((int) CombinatoricsUtils.binomialCoefficient(degree, fanout));
    assertUniform(seen.values());
  }

  /** Counts the members of a fixed half of the edges, which is hypergeometric if draws are fair. */
  @ParameterizedTest
  @CsvSource({"64,32", "64,33", "64,49", "65,48", "65,49", "200,48", "200,49", "200,128"})
  void largeDrawsFavourNoEdgeAndNoHalf(int degree, int fanout) {
    int draws = 20_000;
    long[] byEdge = new long[degree];
    long[] byLowCount = new long[2];
    int middle = fanout / 2;
    draw(
        degree,
        fanout,
        false,
        draws,
        ranks -> {
          BitSet taken = distinct(ranks);
          taken.stream().forEach(rank -> byEdge[rank]++);
          byLowCount[taken.get(0, degree / 2).cardinality() <= middle ? 0 : 1]++;
        });

    double share = (double) fanout / degree;
    double deviation = Math.sqrt(draws * share * (1 - share));
    assertThat(
            Arrays.stream(byEdge)
                .mapToDouble(count -> Math.abs(count - draws * share))
                .max()
                .orElseThrow())
        .isLessThan(4.5 * deviation);
    double low =
        new org.apache.commons.math3.distribution.HypergeometricDistribution(
                degree, degree / 2, fanout)
            .cumulativeProbability(middle);
    assertThat(new ChiSquareTest().chiSquareTest(new double[] {low, 1 - low}, byLowCount))
        .isGreaterThan(SIGNIFICANCE);
  }

  @ParameterizedTest
  @CsvSource({"4,2", "2,5", "3,3", "65,1"})
  void withReplacementEverySequenceIsEquallyLikely(int degree, int fanout) {
    Map<String, Long> seen = new HashMap<>();
    draw(degree, fanout, true, 60_000, ranks -> seen.merge(Arrays.toString(ranks), 1L, Long::sum));

    assertThat(seen).hasSize((int) Math.pow(degree, fanout));
    assertUniform(seen.values());
  }

  @Test
  void allOrdersOfFiveSeedsAreEquallyLikely() {
    Map<String, Long> seen = new HashMap<>();
    for (int epoch = 0; epoch < 60_000; epoch++) {
      seen.merge(Arrays.toString(order(5, epoch)), 1L, Long::sum);
    }
    assertThat(seen).hasSize(120);
    assertUniform(seen.values());
  }

  @ParameterizedTest
  @ValueSource(ints = {140, 4097})
  void eachPlaceGetsEverySeedEquallyOften(int count) {
    for (int place : new int[] {0, 1, count / 2, count - 1}) {
      long[] seen = new long[count];
      for (int epoch = 0; epoch < 60_000; epoch++) {
        seen[(int) new SeedOrder(count, 0, epoch).seedPosition(place)]++;
      }
      assertUniform(Arrays.stream(seen).boxed().toList());
    }
  }

  @ParameterizedTest
  @CsvSource({"140,20,3000", "4097,241,200"})
  void neighbouringSeedsShareABatchOnlyByChance(int count, int batchSize, int epochs) {
    long together = 0;
    for (int epoch = 0; epoch < epochs; epoch++) {
      long[] order = order(count, epoch);
      int[] batchOf = new int[count];
      for (int place = 0; place < count; place++) {
        batchOf[(int) order[place]] = place / batchSize;
      }
      together +=
          IntStream.range(1, count).filter(seed -> batchOf[seed] == batchOf[seed - 1]).count();
    }
    double expected = (double) epochs * (batchSize - 1);
    assertThat(Math.abs(together - expected)).isLessThan(4 * Math.sqrt(expected));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 255, 256, 257, 1024, 1025, 4097})
  void anEpochHasEachSeedOnce(int count) {
    assertThat(Arrays.stream(order(count, 3)).sorted().toArray())
        .isEqualTo(LongStream.range(0, count).toArray());
  }

  private static long[] order(int count, long epoch) {
    return LongStream.range(0, count).map(new SeedOrder(count, 0, epoch)::seedPosition).toArray();
  }

  /** Draws for the centre of a star, with the keys of so many batches. */
  private static void draw(
      int degree, int fanout, boolean replace, int batches, Consumer<int[]> ranks) {
    Neighborhoods star =
        new GraphSnapshot(Fixtures.star(degree))
            .open(
                new EdgeView(
                    Relation.DEFAULT, false, null, null, Long.MAX_VALUE, false, false, null));
    Hop.Method method = replace ? Hop.Method.WITH_REPLACEMENT : Hop.Method.WITHOUT_REPLACEMENT;
    for (int number = 0; number < batches; number++) {
      long key = DrawKeys.ofRelation(Mix.at(DrawKeys.ofBatch(0, 0, number), 0), Relation.DEFAULT);
      Draws draws = new Draws();
      star.draw(
          new Hop(fanout, method, key, false),
          new Frontier(new int[] {0}, null, 0, 1, null, Exclusions.NONE),
          draws);
      int[] drawn = draws.neighbors().toArray();
      Arrays.setAll(drawn, i -> drawn[i] - 1);
      ranks.accept(drawn);
    }
  }

  private static BitSet distinct(int[] ranks) {
    BitSet taken = new BitSet();
    Arrays.stream(ranks).forEach(taken::set);
    assertThat(taken.cardinality()).isEqualTo(ranks.length);
    return taken;
  }

  private static void assertUniform(Collection<Long> counts) {
    double[] even = new double[counts.size()];
    Arrays.fill(even, 1);
    long[] observed = counts.stream().mapToLong(Long::longValue).toArray();
    assertThat(new ChiSquareTest().chiSquareTest(even, observed)).isGreaterThan(SIGNIFICANCE);
  }
}
