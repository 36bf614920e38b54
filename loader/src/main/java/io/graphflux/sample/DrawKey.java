package io.graphflux.sample;

import io.graphflux.draw.internal.SeedOrder;
import io.graphflux.internal.Mix;
import java.util.Arrays;
import java.util.Objects;

/**
 * Random numbers that follow from a key and an index alone, and are the same in all releases. Use
 * each pair of key and index for one purpose.
 */
public final class DrawKey {
  private DrawKey() {}

  /** A further key, such as that of one hop. */
  public static long child(long key, long index) {
    return Mix.at(key, index);
  }

  /** A number from 0 up to, and not including, a positive bound, each equally likely. */
  public static int below(long key, long index, int bound) {
    return (int) Mix.below(key, index, Objects.checkIndex(bound - 1, Integer.MAX_VALUE) + 1L);
  }

  /** A number from 0 up to, and not including, 1. */
  public static double uniform(long key, long index) {
    return Mix.uniform(key, index);
  }

  /** A stretch of a shuffle of the numbers below {@code count}. The rest of it is not computed. */
  public static int[] shuffled(long key, int count, int from, int to) {
    return Arrays.stream(new SeedOrder(count, key, 0).seedPositions(from, to - from))
        .mapToInt(Math::toIntExact)
        .toArray();
  }
}
