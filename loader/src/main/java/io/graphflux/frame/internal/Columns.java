package io.graphflux.frame.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.memory.internal.Texts;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** Makes columns of other columns' rows. The caller pins their lifetimes. */
public final class Columns {
  private Columns() {}

  /** A view of some rows. Text is copied, and so is the rare range that lies across two chunks. */
  public static Column slice(Column column, long from, long to) {
    Region bytes =
        from < to && column.values() instanceof Rows rows ? rows.range(from, to - from) : null;
    if (bytes != null) {
      return new Column(
          column.type(), Rows.of(bytes, to - from, column.rows().width()), column.lifetime(), null);
    }
    return take(Space.COLLECTED, column.lifetime(), column, to - from, row -> from + row);
  }

  /** A column in {@code space} whose row i is row {@code rowAt(i)} of another. */
  public static Column take(
      Space space, Lifetime lifetime, Column column, long count, LongUnaryOperator rowAt) {
    return concatAndTake(space, lifetime, column.type(), List.of(column), count, rowAt);
  }

  /** Columns of one type, one after the other. */
  public static Column concat(Space space, Lifetime lifetime, ColumnType type, List<Column> parts) {
    return concatAndTake(
        space, lifetime, type, parts, parts.stream().mapToLong(Column::length).sum(), row -> row);
  }

  /** As {@link #take} on the result of {@link #concat}, without making that. */
  public static Column concatAndTake(
      Space space,
      Lifetime lifetime,
      ColumnType partsType,
      List<Column> parts,
      long count,
      LongUnaryOperator rowAt) {
    ColumnType type = partsType.asIndex(partsType.dimSize(), false);
    Cursor source = new Cursor(parts);
    if (type.element() == ElementType.TEXT) {
      return new Column(
          type,
          Texts.build(space, count, row -> source.text(rowAt.applyAsLong(row))),
          lifetime,
          null);
    }
    Rows rows = Rows.allocate(space, count, type.rowBytes());
    for (long row = 0; row < count; row++) {
      source.copy(rowAt.applyAsLong(row), rows, row);
    }
    return new Column(type, rows, lifetime, null);
  }

  /** Finds the part that holds a row, starting from the one that held the last. */
  private static final class Cursor {
    private final List<Column> parts;
    private int part;
    private long first;

    Cursor(List<Column> parts) {
      this.parts = parts;
    }

    byte[] text(long row) {
      return seek(row).values().row(row - first).toByteArray();
    }

    void copy(long row, Rows target, long targetRow) {
      Rows rows = seek(row).rows();
      target
          .chunkOf(targetRow)
          .put(
              target.offsetOf(targetRow),
              rows.chunkOf(row - first),
              rows.offsetOf(row - first),
              target.width());
    }

    private Column seek(long row) {
      while (row < first) {
        first -= parts.get(--part).length();
      }
      while (row - first >= parts.get(part).length()) {
        first += parts.get(part++).length();
      }
      return parts.get(part);
    }
  }
}
