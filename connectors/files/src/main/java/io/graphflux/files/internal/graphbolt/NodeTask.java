package io.graphflux.files.internal.graphbolt;

import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.cell.TypedText;
import io.graphflux.files.internal.npy.NpyArray;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Turns a task's sets into splits, and their labels into a column for each node type. */
final class NodeTask {
  private final DatasetFiles files;
  private final Map<String, Integer> counts;
  private final String prefix;
  private final Map<String, Column> labels = new LinkedHashMap<>();

  /** {@code prefix} goes before the names of the splits. */
  NodeTask(DatasetFiles files, Map<String, Integer> counts, String prefix) {
    this.files = files;
    this.counts = counts;
    this.prefix = prefix;
  }

  /** Adds the splits, and gives the labels by node type. */
  Map<String, Column> read(Json task) {
    for (String set : List.of(Names.TRAIN, "validation", Names.TEST)) {
      GraphBoltDataset.entries(task.get(set + "_set"))
          .forEach(part -> readSet(prefix + SplitNames.ours(set), part));
    }
    return labels;
  }

  private void readSet(String split, Json set) {
    Map<String, Json> data = new LinkedHashMap<>();
    GraphBoltDataset.entries(set.get("data"))
        .forEach(entry -> data.put(entry.get("name").optional(Json::text).orElse("seeds"), entry));
    Json entry = data.remove(data.containsKey("seeds") ? "seeds" : "seed_nodes");
    String type = GraphBoltDataset.nodeType(set);
    NpyArray seeds = entry == null || type.contains(":") ? null : files.array(entry);
    if (seeds == null || seeds.rank() > 1) {
      notice("the set " + Messages.quote(split) + " lists links, not nodes, and is left out");
      return;
    }
    int count = Messages.named(counts, type, "node type");
    int[] ids = seeds.ids();
    if (Arrays.stream(ids).anyMatch(id -> id < 0 || id >= count)) {
      throw seeds.bad(
          "it has an id that is not one of the "
              + count
              + " nodes of type "
              + Messages.quote(type));
    }
    files.job().builder().split(type, split, ids);
    Json given = data.remove("labels");
    if (given != null) {
      addLabels(type, count, ids, files.array(given));
    }
    if (!data.isEmpty()) {
      notice(
          "these parts of the set "
              + Messages.quote(split)
              + " are left out: "
              + Messages.list(data.keySet()));
    }
  }

  private void addLabels(String type, int count, int[] ids, NpyArray array) {
    Column given = array.column(ids.length, "seeds in this set");
    ElementType element = given.type().element();
    if (element == ElementType.TEXT) {
      throw array.bad("labels are numbers, not text");
    }
    ColumnType columnType =
        ColumnType.of(
            element.isInteger()
                ? ElementType.INT64
                : element == ElementType.FLOAT64 ? element : ElementType.FLOAT32,
            given.type().shape().stream().mapToInt(Integer::intValue).toArray());
    Column all = labels.computeIfAbsent(type, absent -> unlabelled(columnType, count));
    if (!all.type().equals(columnType)) {
      throw array.bad(
          "its labels are "
              + columnType
              + ", but an earlier set's are "
              + all.type()
              + ". Give them one type");
    }
    for (int row = 0; row < ids.length; row++) {
      for (int i = 0; i < columnType.width(); i++) {
        put(
            all,
            ids[row],
            i,
            element.isInteger()
                ? given.getLong(row, i)
                : Elements.floatBits(given.getDouble(row, i), columnType.element()));
      }
    }
  }

  /** No label is -1 among integers, and otherwise NaN. */
  private Column unlabelled(ColumnType type, int count) {
    Scratch scratch = files.job().scratch();
    Column column = scratch.column(type, Rows.allocate(scratch, count, type.rowBytes()));
    long none = TypedText.missing(type.element());
    for (int row = 0; row < count; row++) {
      for (int i = 0; i < type.width(); i++) {
        put(column, row, i, none);
      }
    }
    return column;
  }

  private static void put(Column column, int row, int element, long bits) {
    Rows rows = column.rows();
    long bytes = column.type().element().bytes();
    if (bytes == Long.BYTES) {
      rows.chunkOf(row).putLong(rows.offsetOf(row) + element * bytes, bits);
    } else {
      rows.chunkOf(row).putInt(rows.offsetOf(row) + element * bytes, (int) bits);
    }
  }

  private void notice(String line) {
    files.job().notice(files.folder() + ": " + line + ".");
  }
}
