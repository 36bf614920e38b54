package io.graphflux.draw.internal;

import io.graphflux.internal.Mix;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * An epoch's shuffle as a keyed bijection, so that a batch finds its seeds without a shuffled list:
 * a Feistel network, walked in cycles until it lands inside the range. It is the same in all
 * releases.
 */
public final class SeedOrder {
  /** Fewer rounds, or fewer bits, are measurably biased on small sets. */
  private static final int ROUNDS = 12;

  private static final int FEWEST_BITS = 8;
  private static final long DOMAIN = Mix.with(0, "seed order");

  private final long count;
  private final int halfBits;
  private final long[] roundKeys = new long[ROUNDS];

  public SeedOrder(long count, long seed, long epoch) {
    this.count = count;
    halfBits = (Math.max(FEWEST_BITS, Long.SIZE - Long.numberOfLeadingZeros(count - 1)) + 1) / 2;
    long key = Mix.at(Mix.at(DOMAIN, seed), epoch);
    Arrays.setAll(roundKeys, round -> Mix.at(key, round));
  }

  /** The position in the seed list of the seed that comes at this place in the epoch. */
  public long seedPosition(long place) {
    long value = Objects.checkIndex(place, count);
    do {
      value = permute(value);
    } while (value >= count);
    return value;
  }

  /**
   * As {@link #seedPosition} for so many places in a row. It takes them all through a round before
   * the next, since one value's rounds wait for each other and those of many do not.
   */
  public long[] seedPositions(long first, int places) {
    Objects.checkFromIndexSize(first, places, count);
    long[] positions = new long[places];
    long[] values = LongStream.range(first, first + places).toArray();
    int[] slots = IntStream.range(0, places).toArray();
    for (int open = places, walking; open > 0; open = walking) {
      for (long roundKey : roundKeys) {
        for (int i = 0; i < open; i++) {
          values[i] = round(values[i], roundKey);
        }
      }
      walking = 0;
      for (int i = 0; i < open; i++) {
        long value = values[i];
        positions[slots[i]] = value;
        slots[walking] = slots[i];
        values[walking] = value;
        walking += (int) ((count - 1 - value) >>> 63);
      }
    }
    return positions;
  }

  private long round(long value, long roundKey) {
    long mask = (1L << halfBits) - 1;
    long right = value & mask;
    return right << halfBits | ((value >>> halfBits) ^ (Mix.at(roundKey, right) & mask));
  }

  private long permute(long value) {
    long permuted = value;
    for (long roundKey : roundKeys) {
      permuted = round(permuted, roundKey);
    }
    return permuted;
  }
}
