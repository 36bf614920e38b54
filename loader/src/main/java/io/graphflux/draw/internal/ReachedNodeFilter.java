package io.graphflux.draw.internal;

import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A one-hash Bloom filter of the nodes that each seed has reached, which rules most others out in
 * one read. It has a bit for each node id modulo a power of two, so a set bit may be a false
 * positive.
 */
public final class ReachedNodeFilter {
  /** So that few bits are set, and a table still stays in a cache. */
  private static final int BITS_FOR_A_NODE = 128;

  private static final int MOST_WORDS = 1 << 22;

  private final LongList words = new LongList();
  private int wordsInARow;
  private int rowMask;

  /** Holds these nodes, of a type that has so many. With no rows, all seeds share them. */
  public void fill(IntList nodeIds, @Nullable IntList seedRows, int nodeCount) {
    int lastRow = 0;
    for (int i = 0; seedRows != null && i < seedRows.size(); i++) {
      lastRow = Math.max(lastRow, seedRows.array()[i]);
    }
    int rows = powerOfTwo(Math.min(lastRow + 1L, MOST_WORDS));
    long bits = Math.min(nodeCount, (long) BITS_FOR_A_NODE * nodeIds.size() / (lastRow + 1L));
    rowMask = rows - 1;
    wordsInARow = powerOfTwo(Math.min(bits / Long.SIZE + 1, MOST_WORDS / rows));
    long[] all = words.reserve(rows * wordsInARow);
    Arrays.fill(all, 0, rows * wordsInARow, 0);
    for (int i = 0; i < nodeIds.size(); i++) {
      int node = nodeIds.array()[i];
      all[
              firstWord(seedRows == null ? 0 : seedRows.array()[i])
                  + ((node >>> 6) & (wordsInARow - 1))] |=
          1L << node;
    }
  }

  private static int powerOfTwo(long atLeast) {
    return (int) Long.highestOneBit(2 * atLeast - 1);
  }

  private int firstWord(int seedRow) {
    return (seedRow & rowMask) * wordsInARow;
  }

  /**
   * Appends {@code first + i} for each of the first {@code count} nodes that the seed may have
   * reached.
   */
  void pass(long[] nodes, int count, int seedRow, long first, LongList into) {
    long[] all = words.array();
    long[] kept = into.reserve(count);
    int size = into.size();
    int base = firstWord(seedRow);
    int mask = wordsInARow - 1;
    // With an int counter the compiler would unroll this, at a cost that most nodes' few edges
    // never earn.
    for (long i = 0; i < count; i++) {
      int node = (int) nodes[(int) i];
      kept[size] = first + i;
      size += (int) (all[base + ((node >>> 6) & mask)] >>> node) & 1;
    }
    into.resize(size);
  }
}
