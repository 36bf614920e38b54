package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.KeyColumns;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.EdgeList;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.LongList;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Looks up the keys, or pairs of keys, that a table's rows hold. The caller pins the graph. */
public record KeyRows(Path file, ImportJob job) {
  /** Where keys are looked up, and what one of them names. */
  public record Keys(String what, NodeSet set) {}

  /** A key may hold blanks or commas, so the file is cut into columns only if no line is a key. */
  public long[] ids(Keys keys) {
    TableSpec lines = TableSpec.ofNodes(Graph.DEFAULT_TYPE, file);
    lines.separator = '\t';
    boolean isWhole = job.options().separator == null && hasKey(lines, keys);
    return read(isWhole ? lines : TableSpec.ofNodes(Graph.DEFAULT_TYPE, file), List.of(keys));
  }

  private boolean hasKey(TableSpec lines, Keys keys) {
    try {
      return lines.probe(
          job,
          table -> {
            while (table.next()) {
              if (keys.set().find(table.cell(0).toString()) >= 0) {
                return true;
              }
            }
            return false;
          });
    } catch (GraphFluxException e) {
      return false;
    }
  }

  /** The ids of all edges that join a listed pair. */
  public long[] edges(Relation relation, EdgeList edges, Keys sources, Keys destinations) {
    TableSpec spec = TableSpec.ofEdges(relation, file);
    List<Keys> ends = List.of(sources, destinations);
    long[] pairs = read(spec, ends);
    Arrays.sort(pairs);
    // The search finds the same one of equal pairs every time.
    BitSet joined = new BitSet();
    LongStream.Builder ids = LongStream.builder();
    for (long edge = 0; edge < edges.count(); edge++) {
      long pair =
          edges.sources().integer(edge) << Integer.SIZE | edges.destinations().integer(edge);
      int place = Arrays.binarySearch(pairs, pair);
      if (place >= 0) {
        joined.set(place);
        ids.add(edge);
      }
    }
    LongPredicate isEdge = pair -> joined.get(Arrays.binarySearch(pairs, pair));
    if (!Arrays.stream(pairs).allMatch(isEdge)) {
      // Only a second pass knows the line.
      spec.probe(job, table -> readInto(new LongList(), table, ends, isEdge));
    }
    return ids.build().toArray();
  }

  private long[] read(TableSpec spec, List<Keys> keys) {
    try (TableSource table = spec.open(job)) {
      return readInto(new LongList(), table, keys, row -> true);
    }
  }

  /** A row is an id, or a pair of them in one long. */
  private long[] readInto(LongList rows, TableSource table, List<Keys> keys, LongPredicate isEdge) {
    int[] columns = keyColumns(table, keys);
    while (table.next()) {
      long row = 0;
      for (int i = 0; i < columns.length; i++) {
        String key = NodeCollector.keyAt(table, columns[i]).toString();
        int id = keys.get(i).set().find(key);
        if (id < 0) {
          throw table.error(
              columns[i],
              String.format(
                  "%s is not a %s. Fix the key, or remove the row%s",
                  Messages.quote(key), keys.get(i).what(), table.headerAdvice()));
        }
        row = row << Integer.SIZE | id;
      }
      if (!isEdge.test(row)) {
        throw table.error(
            String.format(
                "no edge leads from %s to %s. Fix the keys, or remove the row",
                Messages.quote(table.cell(columns[0])), Messages.quote(table.cell(columns[1]))));
      }
      rows.add(row);
    }
    if (rows.size() == 0) {
      throw new GraphFluxException(file + " lists no keys. Check that it is the right file.");
    }
    return IntStream.range(0, rows.size()).mapToLong(rows::get).toArray();
  }

  private int[] keyColumns(TableSource table, List<Keys> keys) {
    KeyColumns free = new KeyColumns(table);
    if (keys.size() == 2) {
      free.skipRowNumbers(2, "name it", job.options().notices);
    }
    int[] columns =
        keys.size() == 1
            ? new int[] {free.takeKey()}
            : free.takeEnds(KeyColumns.NONE, KeyColumns.NONE);
    List<String> names = Arrays.stream(columns).mapToObj(table.names()::get).toList();
    if (job.options().header == null
        && table.typeOf(columns[0]).isEmpty()
        && !table.isNameless(columns[0])
        && IntStream.range(0, columns.length)
            .allMatch(i -> keys.get(i).set().find(names.get(i)) >= 0)) {
      throw new GraphFluxException(
          String.format(
              "%s starts with %s, which could be a header or a key. Pass %s.",
              file, Messages.list(names), Setting.HEADER.to("yes or no")));
    }
    return columns;
  }
}
