package io.graphflux.stream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.draw.internal.ColumnRef;
import io.graphflux.draw.internal.Draws;
import io.graphflux.draw.internal.GraphSnapshot;
import io.graphflux.draw.internal.Hop;
import io.graphflux.draw.internal.SeedOrder;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.RowIds;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.stream.internal.LocalSource;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The literals hold on every JVM. A release that changes one breaks saved positions and stores. */
class ReproducibilityTest {
  private static final Plan PLAN = Plan.nodes().fanout(50, 3).batchSize(100).shuffle(42);
  private static final List<String> DIGESTS =
      List.of(
          "33b49ed9bb5a731d9f1f4cc78918304b",
          "79618b05dd288fa000426ebf965eb2fd",
          "2d39e5bbcab4a08dc7078b94b8b25b27",
          "912a45bfe216a1e68f201d6b1f59a613",
          "9c1449e65818c8d919518335c12952df",
          "592a308cd156720b5ed98c1c57285027");

  private final Graph graph = Fixtures.skewed(300, 3000, 2, 7);

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5})
  void anyNumberOfThreadsGivesThePinnedBatches(int threads) {
    try (Loader loader = Loader.of(graph, PLAN, Flow.defaults().threads(threads))) {
      assertThat(Fixtures.digests(loader)).isEqualTo(DIGESTS);
      assertThat(loader.map(1, Batch::digest).collectList().block())
          .isEqualTo(DIGESTS.subList(3, 6));
    }
  }

  @Test
  void aSnapshotThatSplitsEachFrontierGivesThePinnedBatches() {
    try (Loader loader = Loader.of(new LocalSource(new Halving(new GraphSnapshot(graph))), PLAN)) {
      assertThat(Fixtures.digests(loader)).isEqualTo(DIGESTS);
    }
  }

  @Test
  void planIdAndGraphVersionArePinned() {
    assertThat(
            List.of(
                CheckedPlan.of(PLAN, new GraphSnapshot(graph)).id(),
                graph.info().version(),
                Fixtures.everyType().info().version()))
        .isEqualTo(
            List.of(
                "0913ab951f490ea2eb021e0a407eb6ae",
                "0-f90882f27329f11eadf1e41bacb0f9d8",
                "0-51ae1300d63b411073d39c947f317972"));
  }

  @Test
  void seedOrdersArePinned() {
    assertThat(List.of(firstSeeds(5, 0, 0), firstSeeds(4097, 42, 1), firstSeeds(1L << 40, -1, 7)))
        .isEqualTo(
            List.of(
                "1 2 4 3 0",
                "2169 40 1282 2502 3950",
                "667208104843 1057085541621 449046329765 593046160365 822146042691"));
  }

  @Test
  void noTwoSeedsOrEpochsShareTheirDraws() {
    Plan ordered = PLAN.noShuffle();
    assertThat(
            Stream.of(1, 2).flatMap(seed -> Fixtures.digests(graph, ordered.seed(seed)).stream()))
        .hasSize(12)
        .doesNotHaveDuplicates();
  }

  private static String firstSeeds(long count, long seed, long epoch) {
    SeedOrder order = new SeedOrder(count, seed, epoch);
    return LongStream.range(0, 5)
        .mapToObj(place -> "" + order.seedPosition(place))
        .collect(joining(" "));
  }

  /** Draws for each half of a frontier apart, as two shards would. */
  private record Halving(Snapshot whole) implements Snapshot {
    @Override
    public void draw(Hop hop, int[] frontier, int from, int to, Draws into) {
      int middle = (from + to) / 2;
      whole.draw(hop, frontier, from, middle, into);
      whole.draw(hop, Arrays.copyOfRange(frontier, middle, to), 0, to - middle, into);
    }

    @Override
    public GraphInfo info() {
      return whole.info();
    }

    @Override
    public Lifetime lifetime() {
      return whole.lifetime();
    }

    @Override
    public void expect(boolean edgeIds, List<ColumnRef> columns) {
      whole.expect(edgeIds, columns);
    }

    @Override
    public int[] findSeeds(String type, String split, long[] seedPositions) {
      return whole.findSeeds(type, split, seedPositions);
    }

    @Override
    public int[] lookUp(String type, List<String> keys) {
      return whole.lookUp(type, keys);
    }

    @Override
    public long textBytes(ColumnRef column, RowIds rows) {
      return whole.textBytes(column, rows);
    }

    @Override
    public void gather(ColumnRef column, RowIds rows, List<Region> buffers) {
      whole.gather(column, rows, buffers);
    }
  }
}
