package io.graphflux.memory.internal;

/** The numbers of rows to gather: node ids or edge ids. */
public sealed interface RowIds permits IntList, LongList {
  int size();

  long get(int index);

  /** How many numbers from an index on rise by one each, the first included. */
  int stretchAt(int index);

  /**
   * Judged by a few pairs all over the list. The rows of whole graphs are, and sampled ones hardly
   * ever.
   */
  default boolean areMostlyAdjacent() {
    int pairs = 16;
    int adjacent = 0;
    for (int pair = 0; size() > pairs && pair < pairs; pair++) {
      int index = (size() - 1) / pairs * pair;
      adjacent += get(index + 1) - get(index) == 1 ? 1 : 0;
    }
    return adjacent > pairs / 2;
  }

  /** Writes the numbers themselves, at their own width. */
  void copyTo(Region target, long offset);
}
