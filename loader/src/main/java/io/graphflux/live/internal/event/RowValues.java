package io.graphflux.live.internal.event;

import io.graphflux.memory.internal.Region;

/** Values of one column's type, each of which a number finds. */
public interface RowValues {
  /** The caller does not change them. */
  byte[] bytes(long row);

  void copyTo(long row, Region target, long at);

  long integer(long row);

  double number(long row);
}
