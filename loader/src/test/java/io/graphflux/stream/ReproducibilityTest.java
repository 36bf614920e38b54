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
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Sha256;
import io.graphflux.live.internal.History;
import io.graphflux.sample.Direction;
import io.graphflux.sample.NegativeMode;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.internal.Direct;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.stream.internal.source.LocalSource;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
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
    try (Loader loader =
        Loader.of(
            new LocalSource(
                History.of(graph, halving(new GraphSnapshot(graph))), OptionalLong.empty()),
            PLAN)) {
      assertThat(Fixtures.digests(loader)).isEqualTo(DIGESTS);
    }
  }

  @Test
  void planIdAndGraphVersionArePinned() {
    assertThat(
            List.of(
                Direct.check(PLAN, new GraphSnapshot(graph)).id(),
                graph.info().version(),
                Fixtures.everyType().info().version()))
        .isEqualTo(
            List.of(
                "0913ab951f490ea2eb021e0a407eb6ae",
                "0-f90882f27329f11eadf1e41bacb0f9d8",
                "0-51ae1300d63b411073d39c947f317972"));
  }

  static Stream<Arguments> kinds() {
    Plan nodes = PLAN.fanout(4, 3);
    Plan links = Plan.links(Relation.DEFAULT).fanout(3, 2).batchSize(1000).negatives(2);
    Frame rows =
        Frame.of(
            3,
            Map.of(
                "key", Column.of(new int[] {0, 0, 9}), "time", Column.of(new long[] {50, 90, 70})));
    return Stream.of(
        Arguments.of(
            nodes.fanout(Relation.DEFAULT, 2, 5).direction(Direction.OUT),
            "3547b50773d3d8d4b291d3634aadea15 a4d45dc3fa2f7ae75cb0a7f5b1df2fd8"),
        Arguments.of(
            nodes.weight("w"), "1e4fe6bbf5f77c8cf80ed0682d6a6319 f9ef04ce95576cf7d2b83ae663c31850"),
        Arguments.of(
            nodes.weight("w").replace(true),
            "bf907990134fa4a418b86fe445310c4f 902a0868eb111098c26cae8c1e46b978"),
        Arguments.of(
            nodes.labor(true), "1e159aefcf926c21c2bcf0ef75dbdbac 901760b2840ebaa707b01231ad4b0c4f"),
        Arguments.of(
            nodes.disjoint(true),
            "baadee4045f725d3a6f3132ae7bfc283 2ddaba6e0ad9e07f09b35f247ec862ea"),
        Arguments.of(
            nodes.subgraph(Subgraph.INDUCED),
            "4adeaa64af018d51a5943f1cb4bb6e16 7856239a7bdce3d0057a4fa566a9f725"),
        Arguments.of(
            nodes.subgraph(Subgraph.BIDIRECTIONAL),
            "88203810e658bd31d28f1eaecfe2ebdd 2a2ab6161b8f316c19fcad4549a0ba7b"),
        Arguments.of(
            nodes.asOf(50), "d940c3887eaa015fadd169dbd086b658 93d6f2af1ab9163185eee69832867a01"),
        Arguments.of(
            nodes.seedTable(rows).time("time").timeWindow(40),
            "a37c4d6c0a556b4896caa6470785dbe8 941d420bd84db744f5750f4d799c1bc8"),
        Arguments.of(
            nodes.seedTable(rows).time("time").inclusive(true).mostRecent(true),
            "c1ff20ffe8e77e26bdea88d699f31541 890c290666d856e15d070af961eda769"),
        Arguments.of(links, "5396b1c8d87a1ce20522cf07562ba716 3f3b6d20d0ab469a4473465efd58a1c6"),
        Arguments.of(
            links.negativesByDegree(true).negativeMode(NegativeMode.TRIPLET),
            "8d2b6458bfc5042f1184d74ec428cac0 2ac2cdf724d3ea2417233b3b164750a5"),
        Arguments.of(
            links.time("time"),
            "2d7abb755847ad3411dd9204bf2711f8 735d6aa0f21d4e2b754d2e09730f34f2"),
        Arguments.of(
            Plan.graphs("all").batchSize(2).shuffle(42),
            "184722b05268ea240f13306eb199e92e 241c3d2da9b9a3eee9cb82afe0e940c1"));
  }

  /** Pins the plan's id, and a hash of the digests of two epochs. */
  @ParameterizedTest
  @MethodSource("kinds")
  void eachKindOfPlanGivesThePinnedBatches(Plan plan, String pinned) {
    Graph source =
        plan.spec().has(PlanKey.GRAPHS)
            ? GraphList.of(
                    IntStream.range(0, 5)
                        .mapToObj(nth -> Fixtures.skewed(4 + nth, 9, 2, nth))
                        .toList())
                .union()
            : graph.toBuilder()
                .edgeColumn(
                    "time",
                    Column.of(LongStream.range(0, 3000).map(edge -> edge * 37 % 100).toArray()))
                .build();
    Sha256 digests = new Sha256();
    Fixtures.digests(source, plan).forEach(digests::add);

    assertThat(Direct.check(plan, new GraphSnapshot(source)).id() + " " + digests.finish())
        .isEqualTo(pinned);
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
    public Candidates ownersByDegree(String time) {
      return whole.ownersByDegree(time);
    }
  }
}
