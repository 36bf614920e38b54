package io.graphflux.live.internal;

import io.graphflux.frame.ColumnType;
import io.graphflux.internal.ByteReader;
import io.graphflux.internal.ByteWriter;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What one commit does to one node type or relation.
 *
 * <pre>
 * | rows added | their sources | destinations | each column's rows | ids removed | sources | destinations
 * | for each column: the ids that are updated, and their new rows
 * </pre>
 *
 * Columns come in the order of their names, and a node type has no ends and no removals.
 */
final class Section {
  final IntList sources;
  final IntList destinations;
  final List<GrowingRows> columns;
  final LongList removed;
  final IntList removedSources;
  final IntList removedDestinations;
  final List<Updates> updates = new ArrayList<>();
  int added;

  /**
   * Of two for one id, the later holds.
   *
   * @param latest by id, the row of those that were {@linkplain #add added} here, and not read
   */
  record Updates(LongList ids, GrowingRows rows, Map<Long, Integer> latest) {
    Updates(LongList ids, GrowingRows rows) {
      this(ids, rows, new HashMap<>());
    }

    void add(long id, byte[] value) {
      latest.put(id, ids.size());
      ids.add(id);
      rows.add(value);
    }
  }

  Section(List<ColumnType> types) {
    sources = new IntList();
    destinations = new IntList();
    columns = types.stream().map(GrowingRows::new).toList();
    removed = new LongList();
    removedSources = new IntList();
    removedDestinations = new IntList();
    types.forEach(type -> updates.add(new Updates(new LongList(), new GrowingRows(type))));
  }

  Section(List<ColumnType> types, ByteReader in) {
    added = in.getInt();
    sources = new IntList(in.ints());
    destinations = new IntList(in.ints());
    columns = types.stream().map(type -> GrowingRows.read(type, in)).toList();
    removed = new LongList(in.longs());
    removedSources = new IntList(in.ints());
    removedDestinations = new IntList(in.ints());
    types.forEach(
        type -> updates.add(new Updates(new LongList(in.longs()), GrowingRows.read(type, in))));
  }

  boolean isEmpty() {
    return added == 0
        && removed.size() == 0
        && updates.stream().allMatch(each -> each.ids.size() == 0);
  }

  void write(ByteWriter out) {
    out.putInt(added);
    putEnds(out, sources, destinations);
    columns.forEach(column -> column.write(out));
    out.putLongs(removed.array(), removed.size());
    putEnds(out, removedSources, removedDestinations);
    updates.forEach(each -> each.rows.write(out.putLongs(each.ids.array(), each.ids.size())));
  }

  private static void putEnds(ByteWriter out, IntList from, IntList to) {
    out.putInts(from.array(), from.size()).putInts(to.array(), to.size());
  }
}
