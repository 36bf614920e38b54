package io.graphflux.shard.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.feature.FeatureRequest;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.memory.internal.Space;
import io.graphflux.shard.ShardedStore;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShardFeaturesTest {
  private static final Graph GRAPH = RandomGraphs.communities(100, 2, 4, 3, 1);
  private static final ColumnRef LABELS = new ColumnRef(new Part.Nodes("node"), "y");
  private static final ColumnType LABEL = LABELS.type(GRAPH.info());
  private static final IntList IDS = new IntList(new int[] {7, 98, 0});

  @TempDir Path folder;

  @Test
  void aBatchThatIsBeingMadeWhenItsStoreIsClosedStillGetsItsRows() {
    ShardedStore.save(GRAPH, folder.resolve("store"), 2);
    ShardedStore store = ShardedStore.open(folder.resolve("store"));
    Snapshot graph = store.shards().snapshot();
    long[] expected = graph.integers(LABELS, IDS);

    long[] afterClose =
        graph
            .lifetime()
            .pinned(
                () -> {
                  store.close();
                  return graph.integers(LABELS, IDS);
                });

    assertThat(afterClose).isEqualTo(expected);
  }

  @Test
  void aGraphWithMoreNodesThanTheHeapHasBytesIsReadWithoutACache() {
    Map<String, TypeInfo> types = new LinkedHashMap<>();
    int count = 2_000_000_000;
    while ((long) types.size() * count <= Runtime.getRuntime().maxMemory()) {
      types.put("type" + types.size(), new TypeInfo(count, Map.of("y", LABEL), Map.of()));
    }
    GraphInfo graph = GRAPH.info().with("huge", types, Map.of());
    long bytes = (long) IDS.size() * LABEL.rowBytes();
    OtherShards ones =
        new OtherShards() {
          @Override
          public CompletableFuture<Block> ask(int shard, byte[] request, Reservation reservation) {
            Block answer = reservation.reserve(bytes);
            answer.region().zero(0, bytes);
            answer.region().putInt(0, 1);
            return CompletableFuture.completedFuture(answer);
          }

          @Override
          public long cacheBytes() {
            return 1 << 20;
          }
        };

    try (ShardFeatures features = new ShardFeatures(graph, 1, ones)) {
      for (String type : types.keySet()) {
        FeatureRequest request =
            new FeatureRequest(
                ColumnRows.ofNodes(type, "y", IDS), LABEL, Space.COLLECTED.allocate(bytes));
        features.readAll(List.of(request));
        assertThat(request.target().getInt(0)).isEqualTo(1);
      }
    }
  }
}
