package io.graphflux.live.internal.overlay;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.KeyIndex;
import io.graphflux.live.internal.event.GrowingRows;
import io.graphflux.memory.internal.PairTable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * A hash table from a key to its last row, among the nodes that commits have added. One thread
 * adds, and readers take no lock. A slot is 0, or half of a key's hash above its row plus one.
 */
final class AddedKeys {
  private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(long[].class);
  private static final int MOST_SLOTS = 1 << 30;

  private final GrowingRows keys;
  private volatile long[] slots = new long[16];
  private int count;

  AddedKeys(GrowingRows keys) {
    this.keys = keys;
  }

  /** Takes in the rows that the keys have gained, but for those that have lost their key. */
  void catchUp(IntPredicate isErased) {
    for (; count < keys.count(); count++) {
      if (count >= slots.length / 2 && slots.length < MOST_SLOTS) {
        long[] larger = new long[2 * slots.length];
        Arrays.stream(slots).filter(slot -> slot != 0).forEach(slot -> put(larger, slot));
        slots = larger;
      }
      if (!isErased.test(count)) {
        byte[] key = keyAt(count);
        int hash = hash(key);
        SLOT.setRelease(slots, placeOf(slots, key, hash), PairTable.pair(hash, count + 1));
      }
    }
  }

  /** A key's row, or -1. */
  int find(String text) {
    byte[] key = text.getBytes(UTF_8);
    int hash = hash(key);
    long[] all = slots;
    for (int at = hash; ; at++) {
      long slot = (long) SLOT.getAcquire(all, at & (all.length - 1));
      if (slot == 0 || holds(slot, key, hash)) {
        return PairTable.low(slot) - 1;
      }
    }
  }

  /** The slot that holds a key, or the empty one where it would go. */
  private int placeOf(long[] all, byte[] key, int hash) {
    for (int at = hash & (all.length - 1); ; at = (at + 1) & (all.length - 1)) {
      long slot = (long) SLOT.getAcquire(all, at);
      if (slot == 0 || holds(slot, key, hash)) {
        return at;
      }
    }
  }

  private boolean holds(long slot, byte[] key, int hash) {
    return PairTable.high(slot) == hash && Arrays.equals(keyAt(PairTable.low(slot) - 1), key);
  }

  /** As {@link KeyIndex#touch}, for the thread that adds. */
  long touch(List<String> wanted) {
    long[] all = slots;
    int[] rows = new int[count == 0 ? 0 : wanted.size()];
    Arrays.setAll(rows, i -> hash(wanted.get(i).getBytes(UTF_8)) & (all.length - 1));
    for (int i = 0; i < rows.length; i++) {
      rows[i] = Math.max(0, PairTable.low(all[rows[i]]) - 1);
    }
    long sum = 0;
    for (int row : rows) {
      sum += keyAt(row).length;
    }
    return sum;
  }

  private static void put(long[] all, long slot) {
    int at = PairTable.high(slot) & (all.length - 1);
    while (all[at] != 0) {
      at = (at + 1) & (all.length - 1);
    }
    SLOT.setRelease(all, at, slot);
  }

  private byte[] keyAt(int row) {
    return keys.type().element() == ElementType.TEXT
        ? keys.bytes(row)
        : Long.toString(keys.integer(row)).getBytes(UTF_8);
  }

  private static int hash(byte[] key) {
    return (int) (KeyIndex.hash(key) >>> (Integer.SIZE + 1));
  }
}
