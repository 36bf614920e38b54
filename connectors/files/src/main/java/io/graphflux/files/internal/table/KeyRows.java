package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.ImportOptions;
import io.graphflux.files.internal.Scratch;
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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Looks up the keys, or pairs of keys, that a table starts its rows with. The caller pins the
 * graph.
 */
public record KeyRows(Path file, ImportOptions options) {
  /** Where keys are looked up, and what one of them names. */
  public record Keys(String what, NodeSet set) {}

  /**
   * A key may hold blanks or commas, so whole lines are tried before the file is cut into columns.
   */
  public long[] ids(Keys keys) {
    Reading table = new Reading(TableSpec.ofNodes(Graph.DEFAULT_TYPE, file), List.of(keys));
    if (options.separator != null) {
      return table.read(id -> true).result();
    }
    TableSpec whole = TableSpec.ofNodes(Graph.DEFAULT_TYPE, file);
    whole.separator = '\t';
    Reading lines = new Reading(whole, List.of(keys)).read(id -> true);
    if (lines.failure == null && lines.rows.size() > 0) {
      return lines.result();
    }
    table.read(id -> true);
    int agreed = lines.rows.size();
    boolean isTable =
        agreed == 0
            || (table.rows.size() > agreed
                && IntStream.range(0, agreed)
                    .allMatch(row -> table.rows.get(row) == lines.rows.get(row)));
    return (isTable ? table : lines).result();
  }

  /** The ids of all edges that join a listed pair. */
  public long[] edges(Relation relation, EdgeList edges, Keys sources, Keys destinations) {
    TableSpec spec = TableSpec.ofEdges(relation, file);
    List<Keys> ends = List.of(sources, destinations);
    Reading reading = new Reading(spec, ends).read(pair -> true);
    long[] pairs = reading.rows();
    Arrays.sort(pairs);
    // The search finds the same one of equal pairs every time.
    BitSet joined = new BitSet();
    LongStream.Builder ids = LongStream.builder();
    for (long edge = 0; edge < edges.count(); edge++) {
      int place =
          Arrays.binarySearch(
              pairs,
              edges.sources().integer(edge) << Integer.SIZE | edges.destinations().integer(edge));
      if (place >= 0) {
        joined.set(place);
        ids.add(edge);
      }
    }
    LongPredicate isEdge = pair -> joined.get(Arrays.binarySearch(pairs, pair));
    if (!Arrays.stream(pairs).allMatch(isEdge)) {
      // Only a second pass knows the line.
      new Reading(spec, ends).read(isEdge).rows();
    }
    reading.notices.forEach(options.notices);
    return ids.build().toArray();
  }

  /** One pass over the file. A row is an id, or a pair of them in one long. */
  private final class Reading {
    private final TableSpec spec;
    private final List<Keys> keys;
    private final LongList rows = new LongList();
    private final List<String> notices = new ArrayList<>();
    private @Nullable GraphFluxException failure;

    Reading(TableSpec spec, List<Keys> keys) {
      this.spec = spec;
      this.keys = keys;
    }

    Reading read(LongPredicate isEdge) {
      Consumer<String> listener = options.notices;
      options.notices = notices::add;
      try (Scratch scratch = new Scratch(Path.of(System.getProperty("java.io.tmpdir")))) {
        ImportJob job = new ImportJob(options, scratch);
        try (TableSource table = spec.open(job)) {
          int[] columns = keyColumns(table, job);
          checkHeader(table, columns);
          while (table.next()) {
            add(table, columns, isEdge);
          }
        }
      } catch (GraphFluxException e) {
        failure = e;
      } finally {
        options.notices = listener;
      }
      return this;
    }

    private int[] keyColumns(TableSource table, ImportJob job) {
      KeyColumns columns = new KeyColumns(table);
      if (keys.size() == 1) {
        return new int[] {columns.takeKey()};
      }
      columns.skipRowNumbers(2, "name it", job::notice);
      KeyColumns.Ends ends = columns.takeEnds(KeyColumns.NONE, KeyColumns.NONE);
      return new int[] {ends.source(), ends.destination()};
    }

    private void checkHeader(TableSource table, int[] columns) {
      List<String> names = Arrays.stream(columns).mapToObj(table.names()::get).toList();
      if (options.header == null
          && table.typeOf(columns[0]).isEmpty()
          && !table.isNameless(columns[0])
          && IntStream.range(0, columns.length)
              .allMatch(i -> keys.get(i).set().find(names.get(i)) >= 0)) {
        throw new GraphFluxException(
            file
                + " starts with "
                + Messages.list(names)
                + ", which could be a header or a key. Pass "
                + Setting.HEADER.to("yes or no")
                + ".");
      }
    }

    private void add(TableSource table, int[] columns, LongPredicate isEdge) {
      long row = 0;
      for (int i = 0; i < columns.length; i++) {
        String key = NodeCollector.keyAt(table, columns[i]).toString();
        int id = keys.get(i).set().find(key);
        if (id < 0) {
          throw table.error(
              columns[i],
              Messages.quote(key)
                  + " is no "
                  + keys.get(i).what()
                  + ". Mend the key, or remove the row"
                  + table.headerAdvice());
        }
        row = row << Integer.SIZE | id;
      }
      if (!isEdge.test(row)) {
        throw table.error(
            "no edge of "
                + spec.relation
                + " leads from "
                + Messages.quote(table.cell(columns[0]))
                + " to "
                + Messages.quote(table.cell(columns[1]))
                + ". Mend the keys, or remove the row");
      }
      rows.add(row);
    }

    /**
     * The rows, and with them the notices, which a pass that fails or is not used keeps to itself.
     */
    long[] result() {
      long[] all = rows();
      notices.forEach(options.notices);
      return all;
    }

    long[] rows() {
      if (failure != null) {
        throw failure;
      }
      if (rows.size() == 0) {
        throw new GraphFluxException(file + " lists no keys. Check that it is the right file.");
      }
      return IntStream.range(0, rows.size()).mapToLong(rows::get).toArray();
    }
  }
}
