package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.index.Index;
import io.graphflux.sample.internal.plan.PlanKey;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** In a list, each graph keeps to itself. */
class ListCasesTest {
  /** Rings of 4, 7, 5, 6 and 9 nodes. A node's index is its successor, and an edge's its source. */
  private static GraphList rings() {
    return GraphList.of(IntStream.of(4, 7, 5, 6, 9).mapToObj(ListCasesTest::ring).toList());
  }

  private static Graph ring(int size) {
    int[] nodes = IntStream.range(0, size).toArray();
    int[] next = Arrays.stream(nodes).map(node -> (node + 1) % size).toArray();
    return Graph.builder()
        .edges(nodes, next)
        .nodeColumn("size", Column.of(Arrays.stream(nodes).map(node -> size).toArray()))
        .nodeColumn("time", Column.of(nodes))
        .nodeColumn(
            "next",
            Index.of(Arrays.stream(next).asLongStream().toArray()).withDimSize(size).toColumn())
        .edgeColumn("from", Index.of(Column.of(nodes)).withDimSize(size).toColumn())
        .build();
  }

  static Stream<Plan> linkPlans() {
    Plan plan = Plan.links(Relation.DEFAULT).negatives(30).batchSize(8);
    return Stream.of(
        plan,
        plan.negativePairs(true),
        plan.negativesByDegree(true),
        plan.uncheckedNegatives(true),
        plan.time("time"),
        plan.time("time").negativesByDegree(true));
  }

  @ParameterizedTest
  @MethodSource("linkPlans")
  void negativesComeFromTheLinksOwnGraph(Plan plan) {
    Set<Integer> drawn = new HashSet<>();
    try (GraphList list = rings()) {
      for (Batch batch : Fixtures.batches(list.union(), plan)) {
        int[] pairs = batch.edgeLabelIndex().toIntArray();
        int[] sizes = batch.nodes().column("size").toIntArray();
        int[] times = batch.nodes().column("time").toIntArray();
        int[] ids = batch.nodes().column("n_id").toIntArray();
        int links = (int) batch.seeds().length();
        for (int pair = links, count = pairs.length / 2; pair < count; pair++) {
          int link = (pair - links) / 30;
          int negative = pairs[count + pair];
          assertThat(new int[] {sizes[pairs[pair]], sizes[negative]})
              .containsOnly(sizes[pairs[link]]);
          if (batch.edgeLabel().getDouble(pair) == 0) {
            drawn.add(ids[negative]);
            if (plan.spec().has(PlanKey.TIME)) {
              assertThat(times[negative])
                  .isLessThan((int) batch.seeds().column("seed_time").getLong(link));
            }
          }
        }
      }
    }
    assertThat(drawn).hasSizeGreaterThan(plan.spec().has(PlanKey.TIME) ? 15 : 30);
  }

  @Test
  void indexColumnsAreShiftedAsEdgeIndexIs() {
    try (GraphList list = rings()) {
      List<Batch> batches =
          Fixtures.batches(list.union(), Plan.graphs("all").shuffle(1).batchSize(3));
      assertThat(batches).hasSize(2);
      for (Batch batch : batches) {
        int[] ends = batch.edgeIndex().toIntArray();
        int[] sources = Arrays.copyOf(ends, ends.length / 2);
        int[] next = batch.nodes().column("next").toIntArray();

        assertThat(batch.edges().column("from").toIntArray()).isEqualTo(sources);
        assertThat(Arrays.stream(sources).map(source -> next[source]).toArray())
            .isEqualTo(Arrays.copyOfRange(ends, sources.length, ends.length));
        assertThat(Arrays.stream(batch.nodes().column("time").toIntArray()))
            .as("no index")
            .allMatch(time -> time < 9);
      }
    }
  }
}
