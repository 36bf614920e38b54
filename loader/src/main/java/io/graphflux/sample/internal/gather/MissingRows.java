package io.graphflux.sample.internal.gather;

import io.graphflux.draw.internal.Content;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.RowIds;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Gathers by ids of which some are -1. Such a row is NaN, -1, 0 if unsigned, or empty text. */
public final class MissingRows {
  private static final short FLOAT16_NAN = 0x7e00;
  private static final short BFLOAT16_NAN = 0x7fc0;

  private final RowIds ids;
  private final IntList present;

  MissingRows(RowIds ids) {
    this.ids = ids;
    present = new IntList(IntStream.range(0, ids.size()).filter(i -> ids.get(i) >= 0).toArray());
  }

  /** A copy of a small column in which some rows are missing. */
  public static Column hiding(Column column, IntPredicate hidden) {
    IntStream rows = IntStream.range(0, (int) column.length());
    if (column.type().element() == ElementType.TEXT) {
      return Column.of(rows.mapToObj(row -> hidden.test(row) ? "" : column.getText(row)).toList());
    }
    Column copy = column.copy();
    byte[] missing = missingRow(column.type());
    rows.filter(hidden).forEach(row -> copy.rows().row(row).put(0, missing));
    return copy;
  }

  static Content gather(ColumnRows rows, ColumnType type, Snapshot snapshot) {
    MissingRows gaps = new MissingRows(rows.ids());
    ColumnRows present = rows.at(gaps.present);
    return gaps.around(
        type.element() == ElementType.TEXT
            ? snapshot.text(present)
            : Content.read(present, type, snapshot),
        type);
  }

  /** The places of the ids that are not -1. */
  IntList present() {
    return present;
  }

  /**
   * Has the rows that are present gathered to the front, and then spreads them out, the last first.
   */
  private Content around(Content packed, ColumnType type) {
    return new Content(
        ids.size(),
        packed.textBytes(),
        buffers -> {
          packed.write().accept(buffers);
          if (type.element() == ElementType.TEXT) {
            spreadOffsets(ids, present.size(), buffers.get(0));
          } else {
            spreadRows(ids, present.size(), missingRow(type), buffers.get(0));
          }
        });
  }

  private static void spreadOffsets(RowIds ids, int present, Region offsets) {
    long from = present;
    for (int row = ids.size() - 1; row >= 0; row--) {
      offsets.putInt((row + 1L) * Integer.BYTES, offsets.getInt(from * Integer.BYTES));
      from -= ids.get(row) < 0 ? 0 : 1;
    }
  }

  private static void spreadRows(RowIds ids, int present, byte[] missing, Region values) {
    long width = missing.length;
    long from = present;
    for (int row = ids.size() - 1; row >= from; row--) {
      if (ids.get(row) < 0) {
        values.put(row * width, missing);
      } else {
        from--;
        values.put(row * width, values, from * width, width);
      }
    }
  }

  private static byte[] missingRow(ColumnType type) {
    ByteBuffer row = ByteBuffer.allocate(type.rowBytes()).order(ByteOrder.LITTLE_ENDIAN);
    while (row.hasRemaining()) {
      switch (type.element()) {
        case FLOAT16 -> row.putShort(FLOAT16_NAN);
        case BFLOAT16 -> row.putShort(BFLOAT16_NAN);
        case FLOAT32 -> row.putFloat(Float.NaN);
        case FLOAT64 -> row.putDouble(Double.NaN);
        case UINT8, BOOL -> row.put((byte) 0);
        default -> row.put((byte) -1);
      }
    }
    return row.array();
  }
}
