package io.graphflux.graph.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class CountingSortTest {
  @Property(tries = 200, seed = "5")
  void bucketsOfAnySizeGiveAStableSort(@ForAll long seed) {
    Random random = new Random(seed);
    int ownerCount = 1 + random.nextInt(40);
    long[] owners =
        random
            .doubles(random.nextInt(10) == 0 ? 9000 : random.nextInt(200))
            .mapToLong(u -> (long) (Math.pow(u, 4) * ownerCount) * 7 % ownerCount)
            .toArray();
    int[] others = random.ints(owners.length, 0, 1000).toArray();
    Compressed sorted =
        CountingSort.compress(
            Column.of(owners).rows(),
            Column.of(others).rows(),
            ownerCount,
            Space.COLLECTED,
            1 + random.nextInt(60));
    List<Long> expected =
        LongStream.range(0, owners.length)
            .boxed()
            .sorted(Comparator.comparing(edge -> owners[edge.intValue()]))
            .toList();
    assertThat(LongStream.range(0, owners.length).map(sorted::edgeId).boxed().toList())
        .isEqualTo(expected);
    assertThat(LongStream.range(0, owners.length).map(sorted.neighbors()::integer).toArray())
        .isEqualTo(expected.stream().mapToLong(edge -> others[edge.intValue()]).toArray());
    assertThat(LongStream.rangeClosed(0, ownerCount).map(sorted.offsets()::integer).toArray())
        .isEqualTo(
            LongStream.rangeClosed(0, ownerCount)
                .map(owner -> Arrays.stream(owners).filter(each -> each < owner).count())
                .toArray());
  }

  @Test
  void aLargeSortOnTwoThreadsKeepsEveryEdgeAndNamesTheFirstBadOne() {
    int[] sources = new Random(1).ints(1_200_000, 0, 5000).toArray();
    int[] destinations = new Random(2).ints(sources.length, 0, 5000).toArray();
    Adjacency edges =
        Graph.builder().edges(sources, destinations).build().edgeSet(Relation.DEFAULT).adjacency();
    assertThat(edges.csc().walk(5000, true, (edge, source, destination) -> {}))
        .isEqualTo(
            IntStream.range(0, sources.length)
                .mapToLong(edge -> EdgeList.hash(edge, sources[edge], destinations[edge]))
                .sum())
        .isEqualTo(edges.hash());
    sources[1_100_000] = -1;
    assertThatThrownBy(() -> Graph.builder().edges(sources, destinations).build())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith("Edge 1100000 ");
    sources[500_000] = -1;
    assertThatThrownBy(() -> Graph.builder().edges(sources, destinations).build())
        .hasMessageStartingWith("Edge 500000 ");
  }

  @Test
  void rangesAreReadAndWrittenAcrossChunks() {
    Rows rows =
        Rows.mapped(
            IntStream.of(16, 16, 8).mapToObj(Space.COLLECTED::allocate).toList(),
            10,
            Integer.BYTES,
            2,
            null);
    rows.writeRange(1, new long[] {1, 2, 3, 4, 5, 6, 7, 8}, 8);
    rows.writeIntegers(new long[] {9, 0}, 2, new long[] {90, -1});
    long[] read = new long[20];
    assertThat(rows.readRange(0, 10, read)).isEqualTo(10);
    assertThat(read).startsWith(-1, 1, 2, 3, 4, 5, 6, 7, 8, 90, 0);
  }
}
