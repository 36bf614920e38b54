package io.graphflux.memory.internal;

import io.graphflux.internal.Messages;
import io.graphflux.internal.PlanLimitException;
import io.graphflux.internal.Setting;
import java.util.Arrays;

/** A hash table from pairs of ints to ints, none negative, which is reused between batches. */
public final class PairTable {
  public static final int ABSENT = -1;

  private static final long GOLDEN = 0x9e3779b97f4a7c15L;
  private static final int FEWEST_SLOTS = 1 << 10;
  private static final int MOST_SLOTS = 1 << 29;

  /** A slot is two longs, so that a probe reads one cache line: the pair, and its value. */
  private long[] slots = empty(FEWEST_SLOTS);

  private int size;

  /** Pairs sort by their high half, and then by their low one. */
  public static long pair(int high, int low) {
    return (long) high << Integer.SIZE | low;
  }

  public static int high(long pair) {
    return (int) (pair >>> Integer.SIZE);
  }

  public static int low(long pair) {
    return (int) pair;
  }

  public void clear() {
    Arrays.fill(slots, ABSENT);
    size = 0;
  }

  public int get(long pair) {
    return (int) slots[slotOf(pair) + 1];
  }

  /** The pair's value, which is the given one if it had none. */
  public int putIfAbsent(long pair, int value) {
    int slot = slotOf(pair);
    if (slots[slot] != ABSENT) {
      return (int) slots[slot + 1];
    }
    slots[slot] = pair;
    slots[slot + 1] = value;
    if (++size > slots.length / 4) {
      grow();
    }
    return value;
  }

  /** Brings the pair's first slot into the cache, and gives what it holds. */
  public long touch(long pair) {
    return slots[firstSlotOf(pair)];
  }

  private int firstSlotOf(long pair) {
    int mask = slots.length - 2;
    return (int) ((pair * GOLDEN) >>> Long.numberOfLeadingZeros(mask)) & mask;
  }

  private int slotOf(long pair) {
    int mask = slots.length - 2;
    int slot = firstSlotOf(pair);
    while (slots[slot] != pair && slots[slot] != ABSENT) {
      slot = (slot + 2) & mask;
    }
    return slot;
  }

  private void grow() {
    long[] old = slots;
    if (old.length > MOST_SLOTS) {
      throw new PlanLimitException(
          "A batch would have more than "
              + Messages.count(size - 1L)
              + " nodes or edges of a type. Lower "
              + Setting.FANOUT
              + " or "
              + Setting.BATCH_SIZE
              + ".");
    }
    slots = empty(old.length);
    for (int from = 0; from < old.length; from += 2) {
      if (old[from] != ABSENT) {
        System.arraycopy(old, from, slots, slotOf(old[from]), 2);
      }
    }
  }

  private static long[] empty(int count) {
    long[] fresh = new long[2 * count];
    Arrays.fill(fresh, ABSENT);
    return fresh;
  }
}
