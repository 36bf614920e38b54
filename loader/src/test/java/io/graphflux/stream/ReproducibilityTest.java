package io.graphflux.stream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.draw.internal.Candidates;
import io.graphflux.draw.internal.Draws;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.draw.internal.GraphSnapshot;
import io.graphflux.draw.internal.Hop;
import io.graphflux.draw.internal.Neighborhoods;
import io.graphflux.draw.internal.SeedOrder;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.Graph;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.stream.internal.LocalSource;
import java.lang.reflect.Proxy;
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
    try (Loader loader = Loader.of(LocalSource.of(halving(new GraphSnapshot(graph))), PLAN)) {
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
  private static Snapshot halving(Snapshot whole) {
    return (Snapshot)
        Proxy.newProxyInstance(
            Snapshot.class.getClassLoader(),
            new Class<?>[] {Snapshot.class},
            (proxy, method, arguments) -> {
              Object result = method.invoke(whole, arguments);
              return result instanceof Neighborhoods edges ? new Halving(edges) : result;
            });
  }

  private record Halving(Neighborhoods whole) implements Neighborhoods {
    @Override
    public void draw(Hop hop, Frontier all, Draws into) {
      int middle = (all.from() + all.to()) / 2;
      whole.draw(hop, part(all, all.from(), middle), into);
      whole.draw(hop, part(all, middle, all.to()), into);
    }

    private static Frontier part(Frontier all, int from, int to) {
      return new Frontier(
          Arrays.copyOfRange(all.nodeIds(), from, to),
          all.seedRows() == null ? null : Arrays.copyOfRange(all.seedRows(), from, to),
          0,
          to - from,
          all.spans(),
          all.excluded());
    }

    @Override
    public boolean[] test(int[] owners, int[] neighbors, long[] latest) {
      return whole.test(owners, neighbors, latest);
    }

    @Override
    public Candidates owners(boolean byDegree, String time) {
      return whole.owners(byDegree, time);
    }
  }
}
