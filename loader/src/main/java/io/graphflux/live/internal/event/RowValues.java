package io.graphflux.live.internal.event;

import io.graphflux.memory.internal.Region;

/** Reads the values of one column, by row number or address. */
public interface RowValues {
  /** The caller does not change them. */
  byte[] bytes(long row);

  void copyTo(long row, Region target, long at);

  long integer(long row);

  double number(long row);
}
