package io.graphflux.graph.internal;

import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.RowIds;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of one column.
 *
 * @param seedRows from the place of a row among these to its seed's row, since seeds may see
 *     different versions
 * @param cutoff null where a row shows its updates whatever their time
 */
public record ColumnRows(
    ColumnRef column, RowIds ids, IntUnaryOperator seedRows, @Nullable Cutoff cutoff) {
  /** By the place of a row, the last time whose updates it shows. */
  public record Cutoff(String timeColumn, IntToLongFunction latest) {
    Cutoff at(int[] places) {
      return new Cutoff(timeColumn, place -> latest.applyAsLong(places[place]));
    }
  }

  public ColumnRows(ColumnRef column, RowIds ids, IntUnaryOperator seedRows) {
    this(column, ids, seedRows, null);
  }

  /** Rows that belong to no batch. */
  public static ColumnRows ofNodes(String type, String column, RowIds ids) {
    return new ColumnRows(new ColumnRef(new Part.Nodes(type), column), ids, place -> 0);
  }

  /** Those at some of the places. */
  public ColumnRows at(IntList places) {
    long[] kept = new long[places.size()];
    int[] from = places.array();
    for (int i = 0; i < kept.length; i++) {
      kept[i] = ids.get(from[i]);
    }
    return new ColumnRows(
        column,
        new LongList(kept),
        place -> seedRows.applyAsInt(from[place]),
        cutoff == null ? null : cutoff.at(from));
  }
}
