package io.graphflux.memory.internal;

/** The numbers of rows to gather: node ids or edge ids. */
public sealed interface RowIds permits IntList, LongList {
  int size();

  long get(int index);

  /** Writes the numbers themselves, at their own width. */
  void copyTo(Region target, long offset);
}
