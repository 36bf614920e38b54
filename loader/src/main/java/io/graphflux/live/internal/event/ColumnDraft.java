package io.graphflux.live.internal.event;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import org.jspecify.annotations.Nullable;

/** Collects users' values as a column. Not for several threads. */
public final class ColumnDraft {
  private final CellCodec codec;
  private final GrowingRows rows;

  public ColumnDraft(String name, ColumnType type) {
    codec = new CellCodec(name, type);
    rows = new GrowingRows(type);
  }

  /** Throws what {@link #add} would. */
  public void check(Object value) {
    if (!codec.isNothing(value)) {
      codec.encode(value);
    }
  }

  /** Adds a row, or for null a missing one. */
  public void add(@Nullable Object value) {
    rows.add(value == null || codec.isNothing(value) ? codec.missing() : codec.encode(value));
  }

  public Column toColumn() {
    return rows.toColumn();
  }
}
