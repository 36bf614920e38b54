package io.graphflux.index;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Plan;
import io.graphflux.sample.RandomBatches;
import io.graphflux.sample.Sample;
import io.graphflux.sample.Subgraph;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What becomes of an index's claims when it travels as a column. */
@Tag("device")
class IndexColumnTest {
  private static final Column RISING = Index.of(0, 1, 1, 4).withDimSize(6).markSorted().toColumn();

  private final Graph graph =
      Fixtures.ring(4).toBuilder().nodeColumn("c", RISING).edgeColumn("c", RISING).build();

  /** The column's index, once its claims are seen to be true. */
  private static Index checked(Column column) {
    Index index = Index.of(column);
    return index.dimSize().isPresent() || index.isSorted() ? index.validate() : index;
  }

  @Test
  void gatheredRowsKeepTheDimSizeButNotTheOrder() {
    Batch batch = Fixtures.batches(graph, Plan.nodeIds(3, 0).fanout(1).noShuffle()).get(0);
    assertThat(checked(batch.nodes().column("c")))
        .hasToString("Index([4, 0, 1], int64, dimSize=6)");
    assertThat(checked(batch.edges().column("c"))).hasToString("Index([4, 0], int64, dimSize=6)");
  }

  @Test
  void aSeedTablesColumnKeepsItsDimSizeThroughAShuffle() {
    Column keys = Index.of(0, 1, 2, 3).markSorted().fillCache().toColumn();
    Plan plan =
        Plan.nodes().seedTable(Frame.of(4, Map.of("key", keys, "group", RISING))).shuffle(1);
    Index group = checked(Fixtures.batches(graph, plan).get(0).seeds().column("group"));
    assertThat(group.toList())
        .containsExactlyInAnyOrder(0L, 1L, 1L, 4L)
        .isNotEqualTo(List.of(0L, 1L, 1L, 4L));
    assertThat(group.dimSize()).hasValue(6);
  }

  @Test
  void edgesThatTheGraphLacksLeaveNoFalseClaim() {
    Sample sample =
        Sample.builder()
            .nodes("node", new int[] {3, 0}, 2)
            .edges(Relation.DEFAULT, new int[] {1, 0}, new int[] {0, 1})
            .edgeIds(Relation.DEFAULT, 3, -1)
            .extra("own", RISING)
            .build();
    try (Loader loader =
            Loader.of(SampleSource.of(graph, 1, (epoch, number) -> sample), Plan.nodes());
        Batch own = loader.epoch(0).blockFirst()) {
      assertThat(checked(own.edges().column("c")).toList()).containsExactly(4L, -1L);
      assertThat(checked(own.nodes().column("c")).dimSize()).hasValue(6);
      assertThat(checked(own.extras().get("own")).toList()).containsExactly(0L, 1L, 1L, 4L);
    }
    Batch bothWays =
        Fixtures.batches(graph, Plan.nodeIds(3).fanout(1).subgraph(Subgraph.BIDIRECTIONAL)).get(0);
    assertThat(checked(bothWays.edges().column("c")).length()).isEqualTo(2);
  }

  @Test
  void aListTakesTheLargestDimSizeAndOnlyItsBatchesShiftValues() {
    Graph other =
        Graph.builder()
            .nodeColumn("y", Column.of(new long[2]))
            .nodeColumn("c", Index.of(2, 8).withDimSize(9).markSorted().toColumn())
            .build();
    GraphList list = GraphList.of(List.of(graph, other));
    Batch batch = Fixtures.batches(list.union(), Plan.graphs("all")).get(0);
    Index collated = checked(batch.nodes().column("c"));

    assertThat(collated).hasToString("Index([0, 1, 1, 4, 6, 12], int64)");
    assertThat(checked(list.get(1).nodes().column("c")))
        .hasToString("Index([2, 8], int64, dimSize=9)");
    assertThat(batch.batchIndex("node").validate())
        .hasToString("Index([0, 0, 0, 0, 1, 1], int32, dimSize=2, sorted)");
    assertThat(batch.batchIndex("node").indptr().toIntArray()).containsExactly(0, 4, 6);

    Graph plain =
        Graph.builder()
            .nodeColumn("y", Column.of(new long[1]))
            .nodeColumn("c", Column.of(new long[] {70}))
            .build();
    for (List<Graph> mixed : List.of(List.of(graph, plain), List.of(plain, graph))) {
      assertThat(checked(GraphList.of(mixed).union().nodes().column("c")).dimSize()).isEmpty();
    }
  }

  @Test
  void aSubListInAnotherOrderIsNotSorted() {
    GraphList list =
        GraphList.of(Collections.nCopies(4, graph))
            .withColumn("y", RISING)
            .withLabel("z", RISING)
            .withSplit("some", 3, 0)
            .subList("some");
    assertThat(checked(list.columns().column("y"))).hasToString("Index([4, 0], int64, dimSize=6)");
    assertThat(checked(list.labels().get("z"))).hasToString("Index([4, 0], int64, dimSize=6)");
    assertThat(checked(list.union().edges().column("c")).dimSize()).hasValue(6);
  }

  @Test
  void anArrowVectorThatWasChangedBringsNoClaimBack() {
    try (BufferAllocator allocator = new RootAllocator();
        BigIntVector vector = (BigIntVector) RISING.toArrow("c", allocator)) {
      assertThat(vector.getField().getMetadata())
          .containsEntry("graphflux.dim_size", "6")
          .containsKey("graphflux.sorted");
      vector.set(0, 9);
      assertThat(checked(Column.of(vector)).toList()).containsExactly(9L, 1L, 1L, 4L);
    }
  }

  @Test
  void otherBytesOfTheSameTypeTakeNoClaimOver() {
    assertThat(checked(Column.of(RISING.type(), Column.of(new long[] {9, 0}).buffer())).toList())
        .containsExactly(9L, 0L);
  }

  @Test
  void everyBatchsOwnIndicesClaimOnlyWhatIsTrue() {
    for (int seed = 0; seed < 80; seed++) {
      RandomBatches.Drawn drawn = RandomBatches.draw(seed);
      Batch batch = drawn.batch();
      for (Relation relation : batch.relations()) {
        assertThat(batch.sources(relation).validate().dimSize())
            .hasValue(batch.nodes(relation.source()).length());
        Index destinations = batch.destinations(relation).validate();
        assertThat(destinations.dimSize()).hasValue(batch.nodes(relation.destination()).length());
        assertThat(destinations.isSorted())
            .isEqualTo(
                destinations.toList().equals(destinations.toList().stream().sorted().toList()));
        assertThat(batch.sources(relation).cat(List.of(destinations)).toArray())
            .isEqualTo(batch.edgeIndex(relation).toLongArray());
      }
      batch.nodeTypes().stream()
          .filter(type -> batch.nodes(type).columns().containsKey("batch"))
          .forEach(
              type ->
                  assertThat(batch.batchIndex(type).validate().dimSize())
                      .as("%s", drawn.plan())
                      .isPresent());
    }
  }
}
