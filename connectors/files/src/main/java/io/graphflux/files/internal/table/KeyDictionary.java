package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.IntList;
import java.util.Arrays;

/** Numbers distinct texts in the order of their first appearance, with no object for each. */
final class KeyDictionary {
  private static final int MOST_KEYS = 1 << 29;
  private static final int MOST_CHARS = Integer.MAX_VALUE - 8;

  private final IntList ends = new IntList(0);
  private char[] chars = new char[1 << 10];

  /** Each slot is 0, or a key's hash in the high half and its number plus one in the low half. */
  private long[] slots = new long[1 << 10];

  int size() {
    return ends.size() - 1;
  }

  /** The number of a cell's text, or -1. */
  int find(Row row, int cell) {
    return (int) slots[slotOf(row, cell, hash(row, cell))] - 1;
  }

  /** The number of a cell's text, which is the next free one if the text is new. */
  int add(Row row, int cell) {
    int hash = hash(row, cell);
    int slot = slotOf(row, cell, hash);
    if (slots[slot] != 0) {
      return (int) slots[slot] - 1;
    }
    append(row, cell);
    slots[slot] = (long) hash << Integer.SIZE | size();
    if (2L * size() > slots.length) {
      grow();
    }
    return size() - 1;
  }

  String text(int number) {
    int start = ends.array()[number];
    return new String(chars, start, ends.array()[number + 1] - start);
  }

  private int slotOf(Row row, int cell, int hash) {
    int mask = slots.length - 1;
    int slot = hash & mask;
    while (slots[slot] != 0
        && ((int) (slots[slot] >>> Integer.SIZE) != hash
            || !holds((int) slots[slot] - 1, row, cell))) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private boolean holds(int number, Row row, int cell) {
    return Arrays.equals(
        chars,
        ends.array()[number],
        ends.array()[number + 1],
        row.chars(),
        row.start(cell),
        row.end(cell));
  }

  private void append(Row row, int cell) {
    int at = ends.array()[size()];
    int length = row.end(cell) - row.start(cell);
    if (size() == MOST_KEYS || length > MOST_CHARS - at) {
      throw new GraphFluxException(
          "A text table has at most "
              + Messages.count(MOST_KEYS)
              + " distinct ids, of 2^31 characters in all. Number the nodes, and import .npy"
              + " arrays.");
    }
    if (at + length > chars.length) {
      chars = Arrays.copyOf(chars, (int) Math.min(2L * (at + length), MOST_CHARS));
    }
    System.arraycopy(row.chars(), row.start(cell), chars, at, length);
    ends.add(at + length);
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

  private static int hash(Row row, int cell) {
    long hash = 0;
    for (int i = row.start(cell); i < row.end(cell); i++) {
      hash = (hash + row.chars()[i]) * 0x100000001b3L;
    }
    return (int) Mix.scramble(hash);
  }
}
