package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.IntList;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Numbers distinct texts in the order of their first appearance, with no object for each. */
public final class KeyDictionary {
  private static final int MOST_KEYS = 1 << 29;
  private static final int MOST_CHARS = Integer.MAX_VALUE - 8;

  /** An entry is its number and its length, two chars each, and then its text: one cache miss. */
  private static final int HEAD = 4;

  private final IntList entries = new IntList();
  private char[] chars = new char[1 << 10];
  private int used = 1;

  /**
   * Each slot is 0, or a key's hash in the high half and where its entry starts in the low half.
   */
  private long[] slots = new long[1 << 10];

  public int size() {
    return entries.size();
  }

  /** The number of a text, or -1. */
  public int find(Cell key) {
    long slot = slots[slotOf(key, hash(key))];
    return slot == 0 ? -1 : intAt((int) slot);
  }

  /** The number of a text, which is the next free one if the text is new. */
  public int add(Cell key) {
    return add(key, hash(key));
  }

  int add(Cell key, int hash) {
    int slot = slotOf(key, hash);
    if (slots[slot] != 0) {
      return intAt((int) slots[slot]);
    }
    slots[slot] = (long) hash << Integer.SIZE | append(key);
    if (2L * size() > slots.length) {
      grow();
    }
    return size() - 1;
  }

  public String text(int number) {
    int entry = entries.array()[number];
    return new String(chars, entry + HEAD, intAt(entry + 2));
  }

  Stream<String> texts() {
    return IntStream.range(0, size()).mapToObj(this::text);
  }

  /**
   * Reads the slot where a lookup starts, and gives its entry. With {@link #touch}, it warms the
   * cache.
   */
  int firstEntryFor(int hash) {
    return (int) slots[hash & (slots.length - 1)];
  }

  int touch(int entry) {
    return chars[entry];
  }

  private int slotOf(Cell key, int hash) {
    int mask = slots.length - 1;
    int slot = hash & mask;
    while (slots[slot] != 0
        && ((int) (slots[slot] >>> Integer.SIZE) != hash || !holds((int) slots[slot], key))) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private boolean holds(int entry, Cell key) {
    return Arrays.equals(
        chars, entry + HEAD, entry + HEAD + intAt(entry + 2), key.chars(), key.start(), key.end());
  }

  private int append(Cell key) {
    int entry = used;
    if (size() == MOST_KEYS || HEAD + key.length() > MOST_CHARS - entry) {
      throw new GraphFluxException(
          "A node type has at most "
              + Messages.count(MOST_KEYS)
              + " distinct ids in tables, of 2^31 characters in all. Number the nodes, and import"
              + " .npy arrays.");
    }
    used += HEAD + key.length();
    if (used > chars.length) {
      chars = Arrays.copyOf(chars, (int) Math.min(2L * used, MOST_CHARS));
    }
    putInt(entry, size());
    putInt(entry + 2, key.length());
    System.arraycopy(key.chars(), key.start(), chars, entry + HEAD, key.length());
    entries.add(entry);
    return entry;
  }

  private int intAt(int at) {
    return chars[at] << Character.SIZE | chars[at + 1];
  }

  private void putInt(int at, int value) {
    chars[at] = (char) (value >>> Character.SIZE);
    chars[at + 1] = (char) value;
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    int mask = slots.length - 1;
    for (long entry : old) {
      if (entry != 0) {
        int slot = (int) (entry >>> Integer.SIZE) & mask;
        while (slots[slot] != 0) {
          slot = (slot + 1) & mask;
        }
        slots[slot] = entry;
      }
    }
  }

  static int hash(Cell key) {
    char[] text = key.chars();
    long hash = 0;
    for (int i = key.start(); i < key.end(); i++) {
      hash = (hash + text[i]) * 0x100000001b3L;
    }
    return (int) Mix.scramble(hash);
  }
}
