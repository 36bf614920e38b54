package io.graphflux.live.internal.overlay;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TailsTest {
  @Test
  void tailsHaveTheirEdgesWhetherOrNotTheArraysReachTheirOwners() {
    Random random = new Random(1);
    // The owners outrun the arrays, which catch up, more than once.
    int[] owners =
        IntStream.range(0, 300).map(edge -> random.nextInt(20) * (edge < 100 ? 20 : 200)).toArray();
    Tails tails = new Tails(true);
    for (int edge = 0; edge < owners.length; edge++) {
      tails.add(owners[edge], 1000 + edge, edge);

      int[] asked = {owners[edge], owners[random.nextInt(owners.length)], 1};
      int below = edge + 1 - random.nextInt(2);
      long[] lengths = new long[asked.length];
      tails.lengths(asked, asked.length, below, lengths);
      for (int i = 0; i < asked.length; i++) {
        int owner = asked[i];
        int[] own = IntStream.range(0, below).filter(id -> owners[id] == owner).toArray();
        int[] found = IntStream.range(0, (int) lengths[i]).toArray();
        tails.neighbors(IntStream.of(found).map(rank -> owner).toArray(), found, found.length);
        assertThat(found).isEqualTo(IntStream.of(own).map(id -> 1000 + id).toArray());
      }
      assertThat(tails.ownersInArrays()).isLessThanOrEqualTo(24 * edge + 16);
    }
    assertThat(tails.ownersInArrays()).isGreaterThan(3800);
  }
}
