package io.graphflux.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * SplitMix64's arithmetic. Seed orders, draws and stored hashes rest on it, so it never changes.
 */
public final class Mix {
  private static final long GAMMA = 0x9e3779b97f4a7c15L;
  private static final long FIRST_FACTOR = 0xbf58476d1ce4e5b9L;
  private static final long SECOND_FACTOR = 0x94d049bb133111ebL;

  private Mix() {}

  /** A bijection in which every input bit moves every output bit. */
  public static long scramble(long value) {
    long z = multiplied(value);
    return z ^ (z >>> 31);
  }

  private static long multiplied(long value) {
    long z = (value ^ (value >>> 30)) * FIRST_FACTOR;
    return (z ^ (z >>> 27)) * SECOND_FACTOR;
  }

  /** The state of the counter stream {@code key} at an index. */
  public static long seek(long key, long index) {
    return key + (index + 1) * GAMMA;
  }

  /** The output of the counter stream {@code key} at an index. It also serves as a further key. */
  public static long at(long key, long index) {
    return scramble(seek(key, index));
  }

  /** The stream's number at an index, uniform from 0 up to, and not including, 1. */
  public static double uniform(long key, long index) {
    return (at(key, index) >>> 11) * 0x1p-53;
  }

  /** The highest 31 bits of {@link #at}, which its last step leaves as they are. */
  public static long top31(long key, long index) {
    return multiplied(seek(key, index)) >>> 33;
  }

  /** The same for many indices, in place. The compiler makes vector code only of short loops. */
  public static void top31(long key, long[] indices, int count) {
    long first = seek(key, 0);
    for (int i = 0; i < count; i++) {
      long z = first + indices[i] * GAMMA;
      indices[i] = z ^ (z >>> 30);
    }
    for (int i = 0; i < count; i++) {
      long z = indices[i] * FIRST_FACTOR;
      indices[i] = z ^ (z >>> 27);
    }
    for (int i = 0; i < count; i++) {
      indices[i] = (indices[i] * SECOND_FACTOR) >>> 33;
    }
  }

  /** Folds a name into a key. */
  public static long with(long key, String name) {
    byte[] bytes = name.getBytes(UTF_8);
    long folded = at(key, bytes.length);
    for (byte b : bytes) {
      folded = at(folded, Byte.toUnsignedInt(b));
    }
    return folded;
  }

  /** The stream's number at an index, exactly uniform in [0, bound), for a bound below 2^62. */
  public static long below(long key, long index, long bound) {
    long random = at(key, index);
    if (isBiased(random >>> 1, bound)) {
      random = redraw(random, bound);
    }
    return Math.multiplyHigh(random >>> 1, bound << 1);
  }

  /** The numbers below {@code count}, in the order of Fisher and Yates's shuffle on a stream. */
  public static int[] shuffled(long key, int count) {
    int[] order = new int[count];
    for (int i = 0; i < count; i++) {
      int other = (int) below(key, i, i + 1L);
      order[i] = order[other];
      order[other] = i;
    }
    return order;
  }

  /** Kept apart, since a loop in the usual path would slow the loops that call it. */
  private static long redraw(long rejected, long bound) {
    long random = rejected;
    do {
      random = at(random, 0);
    } while (isBiased(random >>> 1, bound));
    return random;
  }

  /** Lemire's test on 63 bits. The division is reached once in 2^63 / bound calls. */
  private static boolean isBiased(long random, long bound) {
    long low = (random * bound) & Long.MAX_VALUE;
    return low < bound && low < Long.remainderUnsigned(Long.MIN_VALUE, bound);
  }
}
