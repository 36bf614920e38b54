package io.graphflux.live.internal.overlay;

import static java.util.Objects.requireNonNull;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.live.internal.event.RowValues;
import io.graphflux.live.internal.log.Section;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.RowIds;
import io.graphflux.memory.internal.Rows;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one column of a pinned state by id, as of any {@link ReadPoint}. Not for several threads.
 */
public final class ColumnReader {
  private final Table table;
  private final LiveColumn column;
  private final int place;

  /** Rows and updates that are not committed, and the id of the first such row. */
  private final @Nullable Section pending;

  private final long firstPending;

  private final boolean seesPendingUpdates;

  /** The place of the row that was last found. */
  private long row;

  public ColumnReader(
      Table table,
      String name,
      @Nullable Section pending,
      long firstPending,
      boolean seesPendingUpdates) {
    this.table = table;
    this.seesPendingUpdates = seesPendingUpdates;
    this.pending = pending;
    this.firstPending = firstPending;
    place = table.placeOf(name);
    column = table.columns.get(place);
  }

  public ColumnType type() {
    return column.type();
  }

  /** Whether any row differs at this commit from what it was stored or added with. */
  public boolean hasUpdatesBy(long commit) {
    return column.hasUpdatesBy(commit)
        || (pending != null && pending.updates.get(place).ids().size() > 0);
  }

  /** Whether every row is at all points up to a commit what it was stored or added with. */
  public boolean isConstantUpTo(long commit) {
    return pending == null && !column.wasEverUpdatedBy(commit);
  }

  public void checkRetained(ReadPoint point) {
    column.checkRetained(point);
  }

  /** Whether a row as it is read at a point may differ from what it is at another. */
  public boolean differs(long id, ReadPoint stored, ReadPoint point) {
    checkRetained(point);
    boolean isPending =
        pending != null
            && (id >= firstPending || pending.updates.get(place).latest().containsKey(id));
    return isPending || column.updateOf(id, stored) != column.updateOf(id, point);
  }

  public long integer(long id, ReadPoint point) {
    RowValues found = find(id, point);
    Rows stored = column.stored.rows();
    return found == null
        ? Elements.readLong(type().element(), stored.chunkOf(row), stored.offsetOf(row))
        : found.integer(row);
  }

  /** What a row was stored or added with. */
  public long firstInteger(long id) {
    return integer(id, ReadPoint.at(0));
  }

  /**
   * In a column of times, from when a row is in seeds' past. An update that moves it later does not
   * hide it from the seeds in between, since they do not see that update.
   */
  public long earliest(long id, ReadPoint point) {
    return column.earliest(id, firstInteger(id), point);
  }

  public double number(long id, ReadPoint point) {
    RowValues found = find(id, point);
    return found == null ? Elements.number(column.stored, row) : found.number(row);
  }

  public byte[] bytes(long id, ReadPoint point) {
    RowValues found = find(id, point);
    return found == null ? column.stored.values().row(row).toByteArray() : found.bytes(row);
  }

  public long textBytes(RowIds ids, IntFunction<ReadPoint> points) {
    return type().element() != ElementType.TEXT
        ? 0
        : IntStream.range(0, ids.size())
            .mapToLong(i -> bytes(ids.get(i), points.apply(i)).length)
            .sum();
  }

  /** Copies rows into Arrow buffers, the i-th as of the i-th point. */
  public void gather(RowIds ids, IntFunction<ReadPoint> points, List<Region> buffers) {
    if (type().element() == ElementType.TEXT) {
      gatherText(ids, points, buffers.get(0), buffers.get(1));
      return;
    }
    // The store's gather is the fast one, so it fills every row, and the others are written over.
    long[] storedRows = new long[ids.size()];
    IntList elsewhere = new IntList();
    for (int i = 0; i < storedRows.length; i++) {
      if (find(ids.get(i), points.apply(i)) == null) {
        storedRows[i] = row;
      } else {
        elsewhere.add(i);
      }
    }
    if (elsewhere.size() < storedRows.length) {
      column.stored.values().gather(new LongList(storedRows), buffers);
    }
    for (int i : elsewhere.toArray()) {
      requireNonNull(find(ids.get(i), points.apply(i)))
          .copyTo(row, buffers.get(0), (long) i * type().rowBytes());
    }
  }

  private void gatherText(RowIds ids, IntFunction<ReadPoint> points, Region offsets, Region bytes) {
    int end = 0;
    offsets.putInt(0, 0);
    for (int i = 0; i < ids.size(); i++) {
      byte[] text = bytes(ids.get(i), points.apply(i));
      bytes.put(end, text);
      end += text.length;
      offsets.putInt((i + 1L) * Integer.BYTES, end);
    }
  }

  /** The rows that hold a value, or null for the store's. */
  private @Nullable RowValues find(long id, ReadPoint point) {
    if (pending != null && seesPendingUpdates) {
      row = pending.updates.get(place).latest().getOrDefault(id, -1);
      if (row >= 0) {
        return pending.updates.get(place).rows();
      }
    }
    if (pending != null && id >= firstPending) {
      row = id - firstPending;
      return pending.columns.get(place);
    }
    checkRetained(point);
    row = column.updateOf(id, point);
    if (row != UpdateChains.NONE) {
      return column.updates;
    }
    row = id < table.folded ? table.rowOf(id) : id - table.folded;
    return id < table.folded ? null : column.added;
  }
}
