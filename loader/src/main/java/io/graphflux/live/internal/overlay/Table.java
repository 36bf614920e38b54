package io.graphflux.live.internal.overlay;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.GrowingRows;
import io.graphflux.live.internal.log.Moment;
import io.graphflux.live.internal.log.Section;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Search;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of one type, or the edges of one relation, through all retained versions. Ids below
 * {@link #folded} lie in the store, and the others on the heap. One thread applies commits, and
 * readers look only at what a published version covers.
 */
public abstract sealed class Table permits NodeTable, EdgeTable {
  /** Where compaction has dropped edges, the id of each that is left. */
  public static final String IDS = "graphflux.e_id";

  public final Part part;
  public final int index;
  public final long folded;

  /** The commit that added it, or 0. */
  public final long since;

  /** In the order of the commits that added them, and then of their names. So none ever moves. */
  public final List<LiveColumn> columns = new CopyOnWriteArrayList<>();

  public final long storedRows;

  /** Its splits as they are stored, by row. */
  public final Map<String, Column> storedSplits;

  private final TableContext basis;
  private final @Nullable Rows ids;

  /** In the graph's order. */
  private volatile Map<String, Integer> places = Map.of();

  /** By id, the moment of its removal, for those since the floor. */
  private final LongsById removals;

  private final GrowingRows removedIds = new GrowingRows(ColumnType.of(ElementType.INT64));
  private volatile int removedCount;
  private volatile long firstRemoval = Long.MAX_VALUE;
  private final Map<String, Split> splits = new ConcurrentHashMap<>();
  private int addedRows;

  private record Split(long commit, long[] ids) {}

  Table(Part part, int index, Frame stored, Map<String, Column> splits, TableContext basis) {
    this.part = part;
    this.index = index;
    this.basis = basis;
    since = basis.since(part);
    long[] given = basis.checkpoint().ids();
    folded = index < given.length ? given[index] : 0;
    storedRows = stored.length();
    storedSplits = new LinkedHashMap<>(splits);
    storedSplits.remove(Names.DELETED);
    ids = storedRows == folded ? null : stored.column(IDS).rows();
    removals = new LongsById(basis.scratch());
    takeNewColumns(stored);
  }

  /** Takes in those of a frame's columns that it lacks. Rows on the heap get the missing value. */
  final void takeNewColumns(Frame stored) {
    List<String> names =
        stored.columns().keySet().stream()
            .filter(name -> !has(name) && (ids == null || !name.equals(IDS)))
            .toList();
    Map<String, Integer> all = new LinkedHashMap<>(places);
    names.forEach(name -> all.put(name, -1));
    names.stream()
        .sorted(
            Comparator.comparingLong((String name) -> basis.since(part, name))
                .thenComparing(name -> name))
        .forEachOrdered(
            name -> {
              LiveColumn column =
                  new LiveColumn(
                      name,
                      stored.column(name),
                      basis.since(part, name),
                      basis.checkpoint().overwrittenIn(index, name),
                      basis.scratch());
              IntStream.range(0, addedRows).forEach(row -> column.added.add(column.missing));
              all.put(name, columns.size());
              columns.add(column);
            });
    places = all;
  }

  /** Whether the latest version has the column. */
  public final boolean has(String column) {
    return places.containsKey(column);
  }

  /** A version's columns, in the graph's order. */
  public Map<String, ColumnType> schemaAt(long commit) {
    Map<String, ColumnType> schema = new LinkedHashMap<>();
    places.values().stream()
        .map(columns::get)
        .filter(column -> column.since <= commit)
        .forEach(column -> schema.put(column.name, column.typeAt(commit)));
    return schema;
  }

  /** Those of a commit's section. */
  public List<ColumnType> typesAt(long commit) {
    return columns.stream()
        .filter(column -> column.since <= commit)
        .map(column -> column.typeAt(commit))
        .toList();
  }

  public final int placeOf(String column) {
    return Messages.named(places, column, "column");
  }

  public final LiveColumn column(String name) {
    return columns.get(placeOf(name));
  }

  public long idOf(long storedRow) {
    return ids == null ? storedRow : ids.integer(storedRow);
  }

  /** How many stored rows have a lower id, which for one that is stored is its row. */
  public long rowOf(long id) {
    Rows all = ids;
    return all == null
        ? Math.min(id, storedRows)
        : Search.first(0, storedRows, row -> all.integer(row) >= id);
  }

  /** False for an edge that compaction has dropped, too. */
  public boolean isStored(long id) {
    long row = rowOf(id);
    return row < storedRows && idOf(row) == id;
  }

  /** An id's rank among those that were not removed by the floor. */
  public abstract long rankOf(long id);

  public abstract long idAtRank(long rank);

  /** Whether a commit after the floor, up to this one, has removed any row. */
  public boolean hasRemovalsBy(long commit) {
    return firstRemoval <= commit;
  }

  public boolean isRemovedBy(long id, long commit) {
    return isRemovedBefore(id, Moment.after(commit));
  }

  public boolean isRemovedBefore(long id, long moment) {
    return removalOf(id) < moment;
  }

  /** The moment of a removal after the floor, or else the largest number. */
  final long removalOf(long id) {
    long moment = firstRemoval == Long.MAX_VALUE ? 0 : removals.get(id);
    return moment == 0 ? Long.MAX_VALUE : moment;
  }

  /** The ids, in ascending order, that were removed after the floor and up to a commit. */
  public long[] removedBy(long commit) {
    return LongStream.range(0, removedCount)
        .map(removedIds::integer)
        .takeWhile(id -> removalOf(id) < Moment.after(commit))
        .sorted()
        .toArray();
  }

  /** The ids of a split that are left at a commit. The last answer is remembered. */
  public long[] split(String name, long commit) {
    Split known = splits.get(name);
    if (known == null || known.commit != commit) {
      Rows rows = Messages.named(storedSplits, name, "split").rows();
      known =
          new Split(
              commit,
              LongStream.range(0, rows.count())
                  .map(rows::integer)
                  .map(this::idOf)
                  .filter(id -> !isRemovedBy(id, commit))
                  .toArray());
      splits.put(name, known);
    }
    return known.ids;
  }

  /** Takes in a commit; but not the rows of one that is {@code stored} already. */
  void apply(long commit, Section section, boolean stored, LiveColumn.Dating dating) {
    for (int i = 0; i < section.columns.size(); i++) {
      if (!stored) {
        columns.get(i).added.addAll(section.columns.get(i));
      }
      columns.get(i).update(commit, section.updates.get(i), dating);
    }
    addedRows += stored ? 0 : section.added;
    for (int i = 0; i < section.removed.size(); i++) {
      removals.set(section.removed.get(i), Moment.of(commit, section.removedAt.array()[i]));
      removedIds.addLong(section.removed.get(i));
    }
    if (section.removed.size() > 0) {
      firstRemoval = Math.min(firstRemoval, commit);
      removedCount = removedIds.count();
    }
  }
}
