package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.graphflux.Fixtures;
import io.graphflux.frame.Column;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.shard.ShardedStore;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every kind of plan, on random typed graphs in one, two and five shards. */
@Tag("slow")
class ShardsEqualWholeTest {
  private static final int GRAPHS = Integer.getInteger("graphflux.graphs", 12);

  @TempDir Path folder;

  private static List<String> digests(ShardedStore shards, Plan plan) {
    try (Loader loader = Loader.of(SampleSource.of(shards), plan)) {
      return Fixtures.digests(loader);
    }
  }

  @Test
  void shardsGiveTheBatchesOfTheWholeGraph() {
    int compared = 0;
    for (int seed = 0; seed < GRAPHS; seed++) {
      RandomCase random = new RandomCase(seed);
      Map<Plan, List<String>> whole = new LinkedHashMap<>();
      Stream.generate(random::plan)
          .filter(plan -> !plan.spec().has(PlanKey.NEGATIVES_BY_DEGREE))
          .limit(20)
          .forEach(plan -> whole.put(plan, Fixtures.digests(random.graph, plan)));
      for (int count : new int[] {1, 2, 5}) {
        Path store = folder.resolve(seed + "-" + count);
        ShardedStore.save(random.graph, store, count, AdjacencyFormat.CSC, AdjacencyFormat.CSR);
        try (ShardedStore shards = ShardedStore.open(store)) {
          assertThat(shards.info().toJson()).isEqualTo(random.graph.info().toJson());
          whole.forEach(
              (plan, expected) ->
                  assertThat(digests(shards, plan))
                      .as("%s in %s", plan, store)
                      .isEqualTo(expected));
        }
      }
      compared += whole.values().stream().mapToInt(List::size).sum();
    }
    assertThat(compared).isGreaterThan(20 * GRAPHS);
  }

  @Test
  void soDoColumnsOfEveryType() {
    Graph graph = Fixtures.everyType();
    Plan plan =
        Fixtures.withAllColumns(
            Plan.nodes("all")
                .nodeType(graph.info().nodeTypes().keySet().iterator().next())
                .batchSize(3),
            graph);
    ShardedStore.save(graph, folder, 3);
    try (ShardedStore shards = ShardedStore.open(folder)) {
      assertThat(digests(shards, plan)).isNotEmpty().isEqualTo(Fixtures.digests(graph, plan));
    }
  }

  @Test
  void aPositionOfTheWholeGraphResumesOnItsShards() {
    Graph graph = Fixtures.skewed(200, 900, 4, 1);
    Plan plan = Plan.nodes("all").batchSize(50);
    ShardedStore.save(graph, folder, 2);
    try (ShardedStore shards = ShardedStore.open(folder);
        Loader whole = Loader.of(graph, plan);
        Loader sharded = Loader.of(SampleSource.of(shards), plan)) {
      List<String> rest = new ArrayList<>();
      sharded.forEach(whole.position(0, 2), 1, batch -> rest.add(batch.digest()));
      assertThat(rest).isEqualTo(Fixtures.digests(whole).subList(2, 4));
    }
  }

  @Test
  void whatShardsCannotDoIsRefusedByThePlanCheck() {
    Graph graph =
        Fixtures.ring(6).toBuilder()
            .nodeColumn("year", Column.of(new long[6]))
            .edgeColumn("w", Column.of(new double[] {1, 1, 1, -2, 1, 1}))
            .build();
    ShardedStore.save(graph, folder, 2);
    Map<Plan, String> refused =
        Map.of(
            Plan.nodes("all").direction(Direction.OUT), "formats(CSC,CSR)",
            Plan.nodes("all").time("year"), "Import \"year\" with Table.time",
            Plan.nodes("all").weight("w"), "Edge 3 of node:edge:node has the weight -2",
            Plan.links(Relation.DEFAULT).negatives(1).negativesByDegree(true), "uniformly");
    try (ShardedStore shards = ShardedStore.open(folder)) {
      refused.forEach(
          (plan, advice) ->
              assertThatIllegalArgumentException()
                  .isThrownBy(() -> Loader.of(SampleSource.of(shards), plan))
                  .withMessageContaining(advice));
    }
  }
}
