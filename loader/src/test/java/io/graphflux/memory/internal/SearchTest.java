package io.graphflux.memory.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SearchTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 20, 31, 32, 33, 50, 63})
  void theOrderIsThatOfAStableSortOfObjects(int shift) {
    long[] distinct = new Random(shift).longs(900).map(key -> key >> shift).toArray();
    long[] keys = new Random(0).ints(5000, 0, 900).mapToLong(i -> distinct[i]).toArray();
    for (int count : new int[] {0, 1, RadixSort.DIGITS - 1, RadixSort.DIGITS, 4900}) {
      int[] expected =
          IntStream.range(0, count)
              .boxed()
              .sorted(Comparator.comparingLong(place -> keys[place]))
              .mapToInt(Integer::intValue)
              .toArray();
      assertThat(Search.order(keys, count)).isEqualTo(expected);
    }
  }
}
