package io.graphflux.draw.internal;

import io.graphflux.internal.Mix;
import java.util.Arrays;
import java.util.Objects;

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

  private long permute(long value) {
    long mask = (1L << halfBits) - 1;
    long left = value >>> halfBits;
    long right = value & mask;
    for (long roundKey : roundKeys) {
      long mixed = left ^ (Mix.at(roundKey, right) & mask);
      left = right;
      right = mixed;
    }
    return left << halfBits | right;
  }
}
