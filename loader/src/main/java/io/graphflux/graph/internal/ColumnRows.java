package io.graphflux.graph.internal;

import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.RowIds;
import java.util.function.IntUnaryOperator;

/**
 * Some rows of one column.
 *
 * @param seedRows from the place of a row among these to its seed's row, since seeds may see
 *     different versions
 */
public record ColumnRows(ColumnRef column, RowIds ids, IntUnaryOperator seedRows) {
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
    return new ColumnRows(column, new LongList(kept), place -> seedRows.applyAsInt(from[place]));
  }
}
