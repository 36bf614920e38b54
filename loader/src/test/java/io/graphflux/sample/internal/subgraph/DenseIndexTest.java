package io.graphflux.sample.internal.subgraph;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.memory.internal.IntList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DenseIndexTest {
  @Test
  void localIndicesStayRightWhileTheBaseWrapsAround() {
    DenseIndex index = new DenseIndex(20, Integer.MAX_VALUE - 200);
    Random random = new Random(0);
    for (int batch = 0; batch < 100; batch++) {
      int[] seeds = random.ints(6, 0, 20).toArray();
      int[] neighbors = random.ints(30, 0, 20).toArray();
      List<Integer> expected = new ArrayList<>(Arrays.stream(seeds).boxed().toList());
      Arrays.stream(neighbors)
          .distinct()
          .filter(id -> !expected.contains(id))
          .forEachOrdered(expected::add);

      int[] localIndices = neighbors.clone();
      IntList nodeIds = new IntList(seeds.clone());
      index.start(seeds);
      index.relabel(localIndices, 0, localIndices.length, nodeIds);

      assertThat(Arrays.stream(nodeIds.toArray()).boxed().toList()).isEqualTo(expected);
      assertThat(localIndices).isEqualTo(Arrays.stream(neighbors).map(expected::indexOf).toArray());
    }
  }
}
