package io.graphflux.live.internal.overlay;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.log.Section;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Search;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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

  /** In the order of their names. */
  public final List<LiveColumn> columns = new ArrayList<>();

  /** In the graph's order. */
  public final Map<String, ColumnType> schema = new LinkedHashMap<>();

  public final long storedRows;
  private final Map<String, Integer> places = new TreeMap<>();
  private final @Nullable Rows ids;

  Table(Part part, int index, Frame stored, Checkpoint checkpoint) {
    this.part = part;
    this.index = index;
    folded = checkpoint.ids()[index];
    storedRows = stored.length();
    Map<String, Column> own = new LinkedHashMap<>(stored.columns());
    ids = storedRows == folded ? null : stored.column(IDS).rows();
    if (ids != null) {
      own.remove(IDS);
    }
    new TreeMap<>(own)
        .forEach(
            (name, column) -> {
              places.put(name, columns.size());
              columns.add(new LiveColumn(name, column, checkpoint.overwrittenIn(index, name)));
            });
    own.keySet().forEach(name -> schema.put(name, column(name).type));
  }

  public List<ColumnType> types() {
    return columns.stream().map(column -> column.type).toList();
  }

  public int placeOf(String column) {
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

  /** Takes in a commit; but not the rows of one that is {@code stored} already. */
  void apply(long commit, Section section, boolean stored, LiveColumn.Dating dating) {
    for (int i = 0; i < columns.size(); i++) {
      if (!stored) {
        columns.get(i).added.addAll(section.columns.get(i));
      }
      columns.get(i).update(commit, section.updates.get(i), dating);
    }
  }
}
