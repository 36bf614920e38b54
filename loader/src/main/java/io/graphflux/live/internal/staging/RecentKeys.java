package io.graphflux.live.internal.staging;

import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.PairTable;
import java.util.Arrays;
import java.util.List;

/**
 * The writer's cache from short keys to node ids. A key is stored inside its slot, so a hit costs
 * one cache miss where the key index costs three or four. It stays valid across compactions, since
 * no id ever changes. Any key may be evicted, and a cached id may have been deleted since. For one
 * thread at a time.
 *
 * <pre>
 * a slot: | 24 ASCII characters, padded with zeros | the node table plus one, above the id
 * </pre>
 */
public final class RecentKeys {
  private static final int WORDS = 4;
  private static final int LONGEST = (WORDS - 1) * Long.BYTES;

  /** A key may lie in so many slots that are next to each other. */
  private static final int WAYS = 4;

  private static final int FEWEST_SLOTS = 1 << 10;
  private static final long MOST_SLOTS =
      Math.min(1 << 24, Runtime.getRuntime().maxMemory() / 16 / (WORDS * Long.BYTES));

  private final long[] key = new long[WORDS - 1];
  private long[] slots = new long[FEWEST_SLOTS * WORDS];
  private int stored;

  /** The id that a key had in a node table, or -1. */
  int find(int table, String text) {
    if (!pack(text)) {
      return -1;
    }
    int at = slotOf(table, startOf(table));
    return at < 0 || slots[at + WORDS - 1] == 0 ? -1 : PairTable.low(slots[at + WORDS - 1]);
  }

  void put(int table, String text, int id) {
    if (++stored > slots.length / WORDS / 2 && slots.length / WORDS * 2L <= MOST_SLOTS) {
      grow();
    }
    if (pack(text)) {
      putPacked(table, id);
    }
  }

  /**
   * Reads where some keys would lie, so that the cache misses overlap. Gives a sum of no meaning.
   */
  long touch(int table, List<String> texts) {
    int[] starts = texts.stream().mapToInt(text -> pack(text) ? startOf(table) : 0).toArray();
    long sum = 0;
    for (int start : starts) {
      sum += slots[start] + slots[start + 2 * WORDS];
    }
    return sum;
  }

  /** So that no erased key stays in memory. */
  public void clear() {
    Arrays.fill(slots, 0);
    stored = 0;
  }

  private void putPacked(int table, int id) {
    int start = startOf(table);
    int found = slotOf(table, start);
    int at = found < 0 ? start + (id & (WAYS - 1)) * WORDS : found;
    System.arraycopy(key, 0, slots, at, key.length);
    slots[at + WORDS - 1] = PairTable.pair(table + 1, id);
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    for (int at = 0; at < old.length; at += WORDS) {
      long last = old[at + WORDS - 1];
      if (last != 0) {
        System.arraycopy(old, at, key, 0, key.length);
        putPacked(PairTable.high(last) - 1, PairTable.low(last));
      }
    }
  }

  /** The slot of the packed key, or an empty one for it, or -1. */
  private int slotOf(int table, int start) {
    for (int at = start; at < start + WAYS * WORDS; at += WORDS) {
      long last = slots[at + WORDS - 1];
      if (last == 0
          || (PairTable.high(last) == table + 1
              && slots[at] == key[0]
              && slots[at + 1] == key[1]
              && slots[at + 2] == key[2])) {
        return at;
      }
    }
    return -1;
  }

  private int startOf(int table) {
    long hash = Mix.scramble(Mix.scramble(Mix.scramble(key[2] + table) + key[1]) + key[0]);
    return (int) hash & (slots.length - WAYS * WORDS);
  }

  /** False for a key that no slot can hold. */
  private boolean pack(String text) {
    if (text.length() > LONGEST) {
      return false;
    }
    Arrays.fill(key, 0);
    for (int i = 0; i < text.length(); i++) {
      char character = text.charAt(i);
      if (character == 0 || character > Byte.MAX_VALUE) {
        return false;
      }
      key[i / Long.BYTES] |= (long) character << (i % Long.BYTES * Byte.SIZE);
    }
    return true;
  }
}
