package io.graphflux.sample.internal.seeds;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.LongList;
import io.graphflux.sample.internal.plan.SeedList;
import java.util.Arrays;
import java.util.stream.LongStream;

/** Reads a column of single numbers once, for all batches of a plan. */
final class NumberColumn {
  private NumberColumn() {}

  /** The values of the rows that a list holds. */
  static double[] read(Snapshot snapshot, SeedList rows, String name) {
    ColumnRef column = new ColumnRef(rows.part(), name);
    check(name, column.type(snapshot.info()), rows.count());
    double[] values = new double[(int) rows.count()];
    for (long first = 0; first < values.length; first += Snapshot.ROWS_IN_A_SCAN) {
      long[] positions =
          LongStream.range(first, Math.min(values.length, first + Snapshot.ROWS_IN_A_SCAN))
              .toArray();
      System.arraycopy(
          snapshot.numbers(column, new LongList(rows.idsAt().apply(positions))),
          0,
          values,
          (int) first,
          positions.length);
    }
    return values;
  }

  static double[] read(String name, Column column) {
    check(name, column.type(), column.length());
    return LongStream.range(0, column.length()).mapToDouble(column::getDouble).toArray();
  }

  private static void check(String name, ColumnType type, long rows) {
    if (type.element() == ElementType.TEXT || type.width() != 1) {
      throw new IllegalArgumentException(
          "Column "
              + Messages.quote(name)
              + " is "
              + type
              + ", and not one number a row. Take another, or import it as numbers or classes.");
    }
    checkCount(rows);
  }

  static void checkCount(long rows) {
    if (rows > NodeSet.MOST_NODES) {
      throw new IllegalArgumentException(
          "It takes at most "
              + Messages.count(NodeSet.MOST_NODES)
              + " rows. Choose a smaller split.");
    }
  }

  /**
   * The values, if they can be drawn by. {@code row} is what an error calls one, before its place.
   */
  static double[] asWeights(double[] values, String row) {
    for (int place = 0; place < values.length; place++) {
      if (!(values[place] >= 0 && values[place] < Double.POSITIVE_INFINITY)) {
        throw new IllegalArgumentException(
            row
                + " "
                + place
                + " has the weight "
                + values[place]
                + ". A weight is a finite number of 0 or more.");
      }
    }
    if (values.length > 0 && Arrays.stream(values).allMatch(value -> value == 0)) {
      throw new IllegalArgumentException(
          "All weights are 0, so nothing can be drawn. Take another column.");
    }
    return values;
  }
}
