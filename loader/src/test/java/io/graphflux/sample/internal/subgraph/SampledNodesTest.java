package io.graphflux.sample.internal.subgraph;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.memory.internal.IntList;
import io.graphflux.sample.internal.seeds.SeedSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SampledNodesTest {
  private final Random random = new Random(0);
  private final List<Long> refused = new ArrayList<>();
  private final SampledNodes withNoRoom = new SampledNodes(entries -> !refused.add(entries));

  @Test
  void aThreadWithNoRoomHashesUntilABatchHasReachedAnEighthOfTheNodes() {
    checkBatch(4000, 300);
    checkBatch(4000, 1500);
    assertThat(refused).containsExactly(4000L, 4000L);
    checkBatch(4000, 300);
    checkBatch(4000, 300);
    assertThat(refused).hasSize(2);
  }

  @Test
  void aGraphThatOutgrowsTheRoomIsHashed() {
    checkBatch(100, 300);
    checkBatch(100, 300);
    checkBatch(4000, 300);
    checkBatch(100, 300);
    assertThat(refused).containsExactly(100L, 4900L);
  }

  private void checkBatch(int nodeCount, int edges) {
    int[] seeds = random.ints(20, 0, nodeCount).toArray();
    int[] neighbors = random.ints(edges, 0, nodeCount).toArray();
    List<Integer> expected = new ArrayList<>(Arrays.stream(seeds).boxed().toList());
    Arrays.stream(neighbors).filter(id -> !expected.contains(id)).forEachOrdered(expected::add);

    IntList localIndices = new IntList(neighbors.clone());
    withNoRoom.start(new SeedSource.Nodes(seeds, new int[0], null), false, nodeCount);
    withNoRoom.relabel(localIndices, 0, withNoRoom, new IntList(new int[edges]));

    assertThat(Arrays.stream(withNoRoom.nodeIds.toArray()).boxed().toList()).isEqualTo(expected);
    assertThat(localIndices.toArray())
        .isEqualTo(Arrays.stream(neighbors).map(expected::indexOf).toArray());
  }
}
