package io.graphflux.graph.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.frame.Column;
import io.graphflux.internal.DamagedException;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class GroupOffsetsTest {
  @Test
  void sparseEdgesAnswerAsDenseOnesDo() {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      int nodes = seed % 2 == 0 ? 64 << random.nextInt(6) : 4 + random.nextInt(2000);
      int count = random.nextInt(1 + random.nextInt(nodes / 4));
      int[] owners = random.ints(count, random.nextInt(nodes), nodes).toArray();
      Rows ends =
          Column.of(seed % 5 == 0 ? IntStream.of(owners).sorted().toArray() : owners).rows();
      Rows others = Column.of(random.ints(count, 0, 9).toArray()).rows();

      Compressed sparse = Compressed.of(ends, others, nodes, Space.COLLECTED);
      Compressed dense = CountingSort.compress(ends, others, nodes, Space.COLLECTED);

      assertThat(sparse.offsets()).isInstanceOf(SparseOffsets.class);
      assertThat(sparse.edgeIds() == null).isEqualTo(dense.edgeIds() == null);
      assertThat(edges(sparse)).as("seed %d", seed).isEqualTo(edges(dense));
      assertThat(answers(sparse.offsets())).as("seed %d", seed).isEqualTo(answers(dense.offsets()));
      assertThat(answers(halved(sparse))).as("seed %d", seed).isEqualTo(answers(halved(dense)));
    }
  }

  @Test
  void ownersThatAreOutOfOrderOrOutOfRangeAreRefused() {
    for (int[] owners : new int[][] {{3, 2}, {2, 3, 2}, {-1, 2}, {2, 100}}) {
      Rows rows = Column.of(owners).rows();
      Compressed edges =
          new Compressed(
              new SparseOffsets(rows, 100), Column.of(new int[owners.length]).rows(), null);

      assertThatThrownBy(() -> edges(edges)).hasMessageContaining("out of range or out of order");
      assertThatThrownBy(() -> answers(edges.offsets())).isInstanceOf(DamagedException.class);
    }
  }

  private static GroupOffsets halved(Compressed edges) {
    return edges.offsets().resized((start, end) -> (int) (end - start) / 2, Space.COLLECTED);
  }

  private static List<List<Long>> edges(Compressed edges) {
    List<List<Long>> all = new ArrayList<>();
    edges.walk(9, true, (edge, source, destination) -> all.add(List.of(edge, source, destination)));
    return all;
  }

  private static long[] answers(GroupOffsets offsets) {
    int nodes = (int) offsets.count() - 1;
    long[] bounds = new long[2 * nodes];
    offsets.readBounds(IntStream.range(-1, nodes).toArray(), 1, nodes, bounds);
    LongStream.Builder all = LongStream.builder();
    for (int node = 0; node < nodes; node++) {
      all.add(offsets.integer(node));
      LongStream.range(bounds[2 * node], bounds[2 * node + 1])
          .forEach(entry -> all.add(entry).add(offsets.ownerOf(entry)));
    }
    return all.add(offsets.integer(nodes)).build().toArray();
  }
}
