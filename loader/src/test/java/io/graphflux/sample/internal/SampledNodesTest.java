package io.graphflux.sample.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SampledNodesTest {
  @Test
  void localIndicesStayRightWhileTheBaseWrapsAround() {
    SampledNodes nodes = new SampledNodes(20, Integer.MAX_VALUE - 200);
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

      nodes.start(seeds);
      nodes.relabel(localIndices, 0, localIndices.length);

      assertThat(Arrays.stream(nodes.nodeIds.toArray()).boxed().toList()).isEqualTo(expected);
      assertThat(localIndices).isEqualTo(Arrays.stream(neighbors).map(expected::indexOf).toArray());
    }
  }
}
