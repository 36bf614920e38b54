package io.graphflux.split;

import io.graphflux.frame.Column;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import java.util.Arrays;

/** Turns a split's ids into a mask, and back. */
public final class Masks {
  private Masks() {}

  /** A bool column of so many rows, which is true at the ids. */
  public static Column of(Column ids, long length) {
    checkIntegers(ids, "The column of ids");
    if (length < 0 || length > NodeSet.MOST_NODES) {
      throw new IllegalArgumentException(
          "A mask has 0 to " + Messages.count(NodeSet.MOST_NODES) + " rows, not " + length + ".");
    }
    boolean[] mask = new boolean[(int) length];
    for (long id : ids.toLongArray()) {
      if (id < 0 || id >= length) {
        throw new IllegalArgumentException("A mask of " + length + " rows has no row " + id + ".");
      }
      mask[(int) id] = true;
    }
    return Column.of(mask);
  }

  /** The rows in which a mask is true or 1, as rising int64 ids. A missing value, -1, is false. */
  public static Column ids(Column mask) {
    return ids(mask, "The column");
  }

  static Column ids(Column mask, String what) {
    checkIntegers(mask, what);
    long[] values = mask.toLongArray();
    int count = 0;
    for (int row = 0; row < values.length; row++) {
      if (values[row] < -1 || values[row] > 1) {
        throw new IllegalArgumentException(
            what + " has " + values[row] + " in row " + row + ", and a mask has only 0 and 1.");
      }
      if (values[row] == 1) {
        values[count++] = row;
      }
    }
    return Column.of(Arrays.copyOf(values, count));
  }

  private static void checkIntegers(Column column, String what) {
    if (!column.type().element().isInteger() || column.type().width() != 1) {
      throw new IllegalArgumentException(
          what + " is " + column.type() + ", and should have one bool or integer a row.");
    }
  }
}
