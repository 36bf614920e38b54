package io.graphflux.sample.internal.samplers;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Draw;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Sample;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.SamplerSetup;
import io.graphflux.sample.SubgraphBuilder;
import io.graphflux.sample.internal.block.SampleCheck;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import io.graphflux.stream.SampleSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What holds for every sampler, and what a loader does with one that breaks its terms. */
class SamplerSeamTest {
  private static final SmallGraph GRAPH = SmallGraph.typed(8);
  static final Plan SEEDS = Plan.nodes().nodeType("a").visible("train").batchSize(4);

  @TempDir Path folder;

  static Stream<Plan> plans() {
    Plan ppr = SEEDS.sampler("shadow").samplerOption("by", "ppr").samplerOption("top", 5);
    Plan walk = SEEDS.sampler("walk").samplerOption("metapath", "aa").samplerOption("q", 0.5);
    return Stream.of(
        SEEDS.sampler("saint"),
        SEEDS.sampler("saint").weight("pull").balance("w").samplerOption("presamples", 0),
        SEEDS.sampler("shadow").fanout(2, 2),
        ppr,
        ppr.time("time"),
        Plan.links(SmallGraph.AB)
            .negatives(1)
            .sampler("shadow")
            .samplerOption("by", "ppr")
            .samplerOption("epsilon", 0.01),
        SEEDS
            .sampler("hgt")
            .samplerOption("budget", "3,3")
            .samplerOption("neighbors", 2)
            .nodeTypes("a", "b"),
        SEEDS.sampler("parts").samplerOption("column", "part").batchSize(2),
        SEEDS.sampler("parts").samplerOption("parts", 9).asOf(70),
        walk,
        walk.time("time").weight("pull"),
        SEEDS.seedWeight("w"),
        Plan.links(List.of(SmallGraph.AA, SmallGraph.BA), "train")
            .negatives(2)
            .negativeWeight("w")
            .time("time")
            .seedWeight("pull")
            .batchSize(50));
  }

  private static List<String> digests(SampleSource source, Plan plan, Flow flow) {
    List<String> digests = new ArrayList<>();
    try (Loader loader = Loader.of(source, plan, flow)) {
      loader.forEach(
          0,
          2,
          batch -> {
            batch
                .sample()
                .lifetime()
                .pinned(
                    () -> {
                      SampleCheck.of(batch.sample(), loader.graph());
                      return batch;
                    });
            digests.add(batch.digest());
          });
    }
    return digests;
  }

  @ParameterizedTest
  @MethodSource("plans")
  void batchesAreTheSameOnAnyThreadsOnShardsAndOnALiveGraph(Plan plan) {
    try (Graph graph = GRAPH.buildDated()) {
      Store.save(graph, folder.resolve("live"));
      ShardedStore.save(
          graph, folder.resolve("shards"), 3, AdjacencyFormat.CSC, AdjacencyFormat.CSR);
      List<String> digests = digests(SampleSource.of(graph), plan, Flow.defaults().threads(1));
      assertThat(digests)
          .isNotEqualTo(digests(SampleSource.of(graph), plan.seed(1), Flow.defaults()));
      try (ShardedStore shards = ShardedStore.open(folder.resolve("shards"));
          LiveGraph live = LiveGraph.open(folder.resolve("live"))) {
        for (SampleSource source :
            List.of(SampleSource.of(graph), SampleSource.of(shards), SampleSource.of(live))) {
          assertThat(digests(source, Plan.fromJson(plan.toJson()), Flow.defaults().threads(3)))
              .isEqualTo(digests);
        }
      }
    }
  }

  /** A change to these is a new version of the sampler, or else breaks every saved position. */
  @Test
  void theBatchesOfEachVersionArePinned() {
    try (Graph graph = GRAPH.buildDated()) {
      assertThat(
              plans()
                  .map(
                      plan ->
                          digests(SampleSource.of(graph), plan, Flow.defaults())
                              .get(1)
                              .substring(0, 8))
                  .collect(joining(" ")))
          .isEqualTo(
              "e588c450 a2d2d808 e5e1f9b8 e7cb897a 33e35b53 7fead16a 0dd633e9"
                  + " 38b2e857 9e63f832 f82404d2 a6179724 6d194f83 11036560");
    }
  }

  @Test
  void aPositionFitsOnlyTheSameSamplerVersionAndOptions() {
    Function<SamplerSetup, Sampler.Prepared> seedsOnly =
        setup -> {
          setup.number("share", 0.5, 0, 1);
          return (graph, seeds, key) -> graph.startSubgraph().build();
        };
    try (Graph graph = GRAPH.build()) {
      BiFunction<Integer, Plan, Position> start =
          (version, plan) -> {
            try (Loader loader =
                Loader.of(
                    graph,
                    plan,
                    Flow.defaults().samplers(List.of(new OwnSampler(version, seedsOnly))))) {
              return loader.position(0, 0);
            }
          };
      Plan own = SEEDS.sampler("own");
      assertThat(
              List.of(
                  start.apply(1, own),
                  start.apply(2, own),
                  start.apply(1, own.samplerOption("share", 0.25)),
                  start.apply(1, SEEDS),
                  start.apply(1, SEEDS.sampler("shadow"))))
          .doesNotHaveDuplicates();
      assertThat(start.apply(1, own.samplerOption("share", " 5e-1")))
          .isEqualTo(start.apply(1, own));
      assertThat(start.apply(1, own.samplerOption("share", ".250")))
          .isEqualTo(start.apply(1, own.samplerOption("share", 0.25)));
      assertThat(start.apply(1, own.samplerOption("share", 1).sampler("neighbor")))
          .isEqualTo(start.apply(1, SEEDS));
      assertThat(start.apply(1, SEEDS.sampler("shadow").samplerOption("by", "Hops")))
          .isEqualTo(start.apply(1, SEEDS.sampler("shadow")));
      assertThatThrownBy(() -> start.apply(1, own.with(PlanKey.SAMPLER_VERSION, 2)))
          .hasMessageContainingAll("version 2 of the sampler own", "has version 1");
      assertThatThrownBy(() -> start.apply(1, own.samplerOption("share", "NaN")))
          .hasMessageContaining("share is a number from 0 to 1");
      assertThatThrownBy(() -> start.apply(1, SEEDS.sampler("sant")))
          .hasMessageContainingAll("no sampler \"sant\"", "own, parts, saint");
    }
  }

  static void run(Plan plan, Function<SamplerSetup, Sampler.Prepared> make) {
    try (Graph graph = GRAPH.buildDated()) {
      digests(
          SampleSource.of(graph),
          plan.sampler("own"),
          Flow.defaults().threads(1).samplers(List.of(new OwnSampler(1, make))));
    }
  }

  private static void assertFault(Plan plan, Sampler.Prepared sampler, String words) {
    assertThatThrownBy(() -> run(plan, setup -> sampler))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(words);
  }

  @Test
  void aSamplerThatBreaksItsTermsGivesAnErrorAndNoBatch() {
    assertFault(
        SEEDS,
        (graph, seeds, key) -> Sample.builder().nodes("a", new int[] {1, 3, 5, 7}, 4).build(),
        "must start with the 4 seeds");
    assertFault(
        SEEDS.time("time"),
        (graph, seeds, key) ->
            Sample.builder().nodes("a", seeds.nodes("a"), seeds.nodes("a").length).build(),
        "only a SubgraphBuilder");
    assertFault(
        SEEDS,
        (graph, seeds, key) -> graph.startSubgraph().build().withExtra("more", new int[2], 1),
        "but should have none");
    assertFault(
        SEEDS,
        (graph, seeds, key) -> graph.startSubgraph(Map.of(), new long[0]).build(),
        "batchOwnItems");
    assertFault(
        SEEDS,
        (graph, seeds, key) -> {
          SubgraphBuilder subgraph = graph.startSubgraph();
          subgraph.add("b", new int[] {20}, null);
          return subgraph.build();
        },
        "20");
    assertFault(
        SEEDS,
        (graph, seeds, key) -> {
          SubgraphBuilder subgraph = graph.startSubgraph();
          subgraph.makeBidirectional();
          return subgraph.build();
        },
        "declareEdges");
    assertFault(
        SEEDS,
        (graph, seeds, key) -> {
          SubgraphBuilder subgraph = graph.startSubgraph();
          Sample sample = subgraph.build();
          subgraph.add("b", new int[1], null);
          return sample;
        },
        "after induce");
  }

  @Test
  void aSamplerCannotReuseASampleOrSeePastItsSeeds() {
    AtomicReference<Sample> kept = new AtomicReference<>();
    assertFault(
        SEEDS,
        (graph, seeds, key) ->
            kept.updateAndGet(old -> old != null ? old : graph.startSubgraph().build()),
        "of another batch");
    for (int[] rows : new int[][] {null, {4}}) {
      assertFault(
          SEEDS.time("time"),
          (graph, seeds, key) -> {
            graph.degrees(SmallGraph.AA, new int[1], rows);
            return graph.startSubgraph().build();
          },
          "row");
    }
    assertThatThrownBy(
            () ->
                run(
                    SEEDS,
                    setup -> {
                      setup.declareNodeField("score");
                      return (graph, seeds, key) ->
                          graph
                              .startSubgraph()
                              .build()
                              .withNodeField("a", "score", new float[1])
                              .withNodeField("b", "score", new float[0]);
                    }))
        .hasMessageContaining("1 values for the 4 rows");
    assertThatThrownBy(
            () ->
                run(
                    SEEDS.time("time"),
                    setup -> {
                      setup.graph().neighbors(SmallGraph.AA, new int[1], new int[1], Draw.all(), 0);
                      return (graph, seeds, key) -> graph.startSubgraph().build();
                    }))
        .hasMessageContaining("has 0 seed nodes");
  }

  @Test
  void aQueryGetsTheSubgraphOfItsSampler() {
    try (Graph graph = GRAPH.build();
        OnDemand queries = OnDemand.of(SampleSource.of(graph), SEEDS.sampler("shadow").fanout(-1));
        Batch batch = queries.get(Query.nodes("3", "5"))) {
      GRAPH.train().assertInduced(batch, 1);
      assertThat(SmallGraph.nodesOf(batch, 1))
          .containsAll(
              GRAPH.train().into(new SmallGraph.Node("a", 5)).stream()
                  .map(SmallGraph.Edge::from)
                  .toList());
    }
  }

  @Test
  void ownSeedsNeedAnInputIdEach() {
    assertThatThrownBy(
            () ->
                run(
                    SEEDS,
                    setup -> {
                      setup.batchOwnItems(1, 1);
                      return (graph, seeds, key) ->
                          graph.startSubgraph(Map.of("a", new int[3]), new long[5]).build();
                    }))
        .hasMessageContaining("5 input ids for 3 seeds");
  }
}
