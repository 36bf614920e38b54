package io.graphflux.files.internal.table;

import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.cell.Cell;
import java.util.Arrays;
import java.util.List;

/**
 * Edges whose keys wait to be numbered. Looking up many keys in passes lets their cache misses
 * overlap, which a table of millions of ids otherwise spends most of its time on.
 */
final class PendingEdges {
  private static final int KEYS = 256;

  private final List<KeyDictionary> dictionaries;
  private final List<Spill> ids;
  private final int[] ends = new int[KEYS + 1];
  private final int[] hashes = new int[KEYS];
  private final int[] entries = new int[KEYS];
  private final Cell key = new Cell();
  private char[] chars = new char[KEYS * 16];
  private int size;

  /** Each list has the source's and then the destination's. */
  PendingEdges(List<KeyDictionary> dictionaries, List<Spill> ids) {
    this.dictionaries = dictionaries;
    this.ids = ids;
  }

  /** Adds an edge's source, or on the next call its destination. */
  void add(Cell end) {
    int at = ends[size];
    if (at + end.length() > chars.length) {
      chars = Arrays.copyOf(chars, 2 * (at + end.length()));
    }
    System.arraycopy(end.chars(), end.start(), chars, at, end.length());
    hashes[size] = KeyDictionary.hash(end);
    ends[++size] = at + end.length();
    if (size == KEYS || (size % 2 == 0 && ends[size] > KEYS * 64)) {
      flush();
    }
  }

  void flush() {
    for (int i = 0; i < size; i++) {
      entries[i] = dictionaries.get(i & 1).firstEntryFor(hashes[i]);
    }
    for (int i = 0; i < size; i++) {
      entries[i] = dictionaries.get(i & 1).touch(entries[i]);
    }
    for (int i = 0; i < size; i++) {
      ids.get(i & 1)
          .addInt(dictionaries.get(i & 1).add(key.view(chars, ends[i], ends[i + 1]), hashes[i]));
    }
    size = 0;
  }
}
