package io.graphflux.transport;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.index.Index;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Subgraph;
import io.graphflux.stream.Loader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RemoteIndexTest {
  private static final Column RISING = Index.of(0, 1, 1, 4).withDimSize(6).markSorted().toColumn();

  private static Graph ring() {
    return Graph.builder()
        .edges(new int[] {1, 2, 3, 0}, new int[] {0, 1, 2, 3})
        .nodeColumn("c", RISING)
        .edgeColumn("c", RISING)
        .build();
  }

  /** All the indices of a plan's batches, which a worker must give as this process does. */
  private static List<String> indices(Graph graph, Plan plan) {
    try (Worker worker = Worker.start(graph, 0);
        Loader remote = Loader.of(Workers.at(worker.address()), plan);
        Loader local = Loader.of(graph, plan)) {
      assertThat(remote.graph().nodeTypes().get("node").columns())
          .isEqualTo(graph.info().nodeTypes().get("node").columns());
      assertThat(remote.schema().edgeOrder()).isEqualTo(local.schema().edgeOrder());
      List<String> indices =
          requireNonNull(remote.map(0, RemoteIndexTest::indices).single().block());
      assertThat(indices).isEqualTo(local.map(0, RemoteIndexTest::indices).single().block());
      return indices;
    }
  }

  private static List<String> indices(Batch batch) {
    Map<String, Index> all = new LinkedHashMap<>();
    all.put("nodes", Index.of(batch.nodes().column("c")));
    all.put("sources", batch.sources(Relation.DEFAULT));
    all.put("destinations", batch.destinations(Relation.DEFAULT));
    if (batch.seeds().columns().containsKey("group")) {
      all.put("seeds", Index.of(batch.seeds().column("group")));
    }
    if (batch.nodes().columns().containsKey("batch")) {
      all.put("batch", batch.batchIndex("node"));
    }
    return all.entrySet().stream()
        .map(each -> each.getKey() + " " + each.getValue().validate())
        .toList();
  }

  @ParameterizedTest
  @EnumSource(Subgraph.class)
  void columnsSeedTablesAndEdgesKeepTheirMetadataOverTheWire(Subgraph subgraph) {
    Frame seeds =
        Frame.of(
            2,
            Map.of(
                "key",
                Column.of(new int[] {3, 1}),
                "group",
                Index.of(2, 5).withDimSize(7).markSorted().toColumn()));
    assertThat(
            indices(ring(), Plan.nodes().seedTable(seeds).fanout(1).subgraph(subgraph).noShuffle()))
        .contains(
            "nodes Index([4, 1, 0, 1], int64, dimSize=6)", "seeds Index([2, 5], int64, dimSize=7)")
        .anyMatch(
            index -> index.startsWith("destinations") && index.endsWith("dimSize=4, sorted)"));
  }

  @Test
  void soDoCollatedGraphs() {
    assertThat(indices(GraphList.of(List.of(ring(), ring())).union(), Plan.graphs("all")))
        .contains(
            "nodes Index([0, 1, 1, 4, 4, 5, 5, 8], int64)",
            "batch Index([0, 0, 0, 0, 1, 1, 1, 1], int32, dimSize=2, sorted)");
  }
}
