package io.graphflux.live.internal.log;

import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Search;

/**
 * For each row that a commit added, the index of its event in that commit: its {@linkplain Moment
 * step}. Steps never decrease, so row i with step s is stored as bit i + s, which takes about two
 * bits for each event. Immutable.
 */
public final class Steps {
  public static final Steps NONE = new Steps(new long[0]);

  private final long[] words;

  /** By word, how many rows it and all before it hold. */
  private final int[] rowsUpTo;

  private Steps(long[] words) {
    this.words = words;
    rowsUpTo = new int[words.length];
    for (int word = 0, rows = 0; word < words.length; word++) {
      rows += Long.bitCount(words[word]);
      rowsUpTo[word] = rows;
    }
  }

  public static Steps of(IntList steps) {
    return steps.size() == 0 ? NONE : new Steps(pack(steps));
  }

  static long[] pack(IntList steps) {
    int rows = steps.size();
    int[] each = steps.array();
    long[] words = new long[rows == 0 ? 0 : (rows - 1 + each[rows - 1]) / Long.SIZE + 1];
    for (int row = 0; row < rows; row++) {
      int bit = row + each[row];
      words[bit / Long.SIZE] |= 1L << bit;
    }
    return words;
  }

  /** Adds the steps of so many rows to an empty list. Those that the words lack are 0. */
  static void unpack(long[] words, int rows, IntList into) {
    for (int word = 0; word < words.length; word++) {
      for (long left = words[word]; left != 0; left &= left - 1) {
        into.add(word * Long.SIZE + Long.numberOfTrailingZeros(left) - into.size());
      }
    }
    while (into.size() < rows) {
      into.add(0);
    }
  }

  public int stepOf(int row) {
    int word = (int) Search.first(0, words.length, at -> rowsUpTo[(int) at] > row);
    long left = words[word];
    for (int before = word == 0 ? 0 : rowsUpTo[word - 1]; before < row; before++) {
      left &= left - 1;
    }
    return word * Long.SIZE + Long.numberOfTrailingZeros(left) - row;
  }

  public int rowsBefore(int step) {
    int rows = words.length == 0 ? 0 : rowsUpTo[words.length - 1];
    return (int) Search.first(0, rows, row -> stepOf((int) row) >= step);
  }
}
