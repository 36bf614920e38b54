package io.graphflux.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.GraphInfoJson;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.SplitEnd;
import io.graphflux.internal.Json;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.shard.ShardedStore;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SplitEndsTest {
  private static final Map<String, SplitEnd> OF_NODES = Map.of("train", new SplitEnd("at", 20));
  private static final Map<String, SplitEnd> OF_EDGES = Map.of("train", new SplitEnd("at", 7));

  @TempDir private Path folder;

  private static GraphBuilder withoutEnds() {
    return Graph.builder()
        .nodeColumn("at", Column.of(new long[] {10, 20, 30}))
        .split("train", 0, 1)
        .edges(new int[] {0, 1}, new int[] {1, 2})
        .edgeColumn("at", Column.of(new long[] {7, 8}))
        .split(Relation.DEFAULT, "train", 0L);
  }

  private static Graph graph() {
    return withoutEnds().splitEnds("node", OF_NODES).splitEnds(Relation.DEFAULT, OF_EDGES).build();
  }

  private static List<Map<String, SplitEnd>> ends(GraphInfo info) {
    return Part.all(info).stream().map(part -> part.info(info).splitEnds()).toList();
  }

  @Test
  void cutoffsSurviveBuildersStoresShardsAndJson() {
    try (Graph graph = graph()) {
      Store.save(graph, folder.resolve("fixed"));
      ShardedStore.save(graph, folder.resolve("sharded"), 2);
      try (ShardedStore sharded = ShardedStore.open(folder.resolve("sharded"))) {
        assertThat(
                List.of(
                    graph.toBuilder().build().info(),
                    Store.update(folder.resolve("fixed"), stored -> stored),
                    sharded.info(),
                    GraphInfoJson.read(Json.parse(graph.info().toJson().getBytes(UTF_8)))))
            .allSatisfy(
                info -> {
                  assertThat(ends(info)).containsExactly(OF_NODES, OF_EDGES);
                  assertThat(info.version()).isEqualTo(graph.info().version());
                });
      }
    }
  }

  @Test
  void cutoffsSurviveCommitsAndCompaction() {
    try (Graph graph = graph()) {
      Store.save(graph, folder);
    }
    try (LiveGraph live = LiveGraph.open(folder)) {
      live.commit(List.of(Event.edge("2", "0").with("at", 9)));
      assertThat(ends(live.info())).containsExactly(OF_NODES, OF_EDGES);
      live.compact();
    }
    try (LiveGraph live = LiveGraph.read(folder)) {
      assertThat(ends(live.info())).containsExactly(OF_NODES, OF_EDGES);
    }
  }

  @Test
  void replacingASplitDropsItsCutoffAndWithItItsShareOfTheVersion() {
    try (Graph graph = graph();
        Graph plain = withoutEnds().build()) {
      GraphInfo replaced =
          graph.toBuilder()
              .split("train", 0, 1)
              .splits(Relation.DEFAULT, Map.of("train", Column.of(new long[] {0})))
              .build()
              .info();

      assertThat(ends(replaced)).containsExactly(Map.of(), Map.of());
      assertThat(replaced.version())
          .isEqualTo(plain.info().version())
          .isNotEqualTo(graph.info().version());
    }
  }
}
