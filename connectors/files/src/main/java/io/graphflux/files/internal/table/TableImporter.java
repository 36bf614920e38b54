package io.graphflux.files.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.files.MissingNodes;
import io.graphflux.files.internal.ColumnNames;
import io.graphflux.files.internal.EdgeTable;
import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.Spill;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Texts;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads an edge table, and the node table if there is one. */
public final class TableImporter {
  private static final int MOST_PLAIN_COLUMNS = 256;

  private final TableOptions options;
  private final Scratch scratch;
  private final Consumer<String> notices;
  private final KeyDictionary keys = new KeyDictionary();

  public TableImporter(TableOptions options, Scratch scratch, Consumer<String> notices) {
    this.options = options;
    this.scratch = scratch;
    this.notices = notices;
  }

  /** Adds the nodes to the builder, and gives the edges. */
  public EdgeTable read(GraphBuilder builder) {
    if (options.nodes == null && (options.features != null || options.label != null)) {
      throw new IllegalArgumentException(
          "--features and --label name columns of a node table. Give one with --nodes.");
    }
    Map<String, ColumnReader> nodeColumns =
        options.nodes == null ? Map.of() : readNodes(options.nodes);
    int listed = keys.size();
    EdgeTable edges = readEdges(requireNonNull(options.edges));
    if (keys.size() == 0) {
      throw new GraphFluxException(
          options.edges
              + " has no edges, and there is no node either. Check that it is the right file.");
    }
    if (options.nodes != null && keys.size() > listed) {
      notices.accept(
          "Added "
              + Messages.count(keys.size() - listed)
              + " nodes that are not in "
              + options.nodes
              + ", with features of 0 and no other values.");
      nodeColumns
          .values()
          .forEach(
              column -> IntStream.range(listed, keys.size()).forEach(node -> column.addMissing()));
    }
    builder.nodeColumn(
        Names.KEY,
        scratch.column(
            ColumnType.of(ElementType.TEXT),
            Texts.build(scratch, keys.size(), id -> keys.text((int) id).getBytes(UTF_8))));
    finish(nodeColumns).forEach(builder::nodeColumn);
    return edges;
  }

  private Map<String, ColumnReader> readNodes(Path file) {
    try (TextTable table =
        new TextTable(
            file,
            options,
            1,
            ColumnChoice.namesIn(Stream.of(options.features, options.label)),
            notices)) {
      Map<String, ColumnReader> columns = new LinkedHashMap<>();
      BitSet used = new BitSet();
      if (options.features != null) {
        int[] features = ColumnChoice.list(table, "--features", options.features);
        Arrays.stream(features).forEach(used::set);
        columns.put(Names.FEATURES, new FeatureReader(table, features, scratch));
      }
      if (options.label != null) {
        int label = ColumnChoice.one(table, "--label", options.label);
        used.set(label);
        columns.put(Names.LABEL, new LabelReader(table, label, scratch));
      }
      addPlainColumns(table, 1, used, columns);
      for (Row row = table.next(); row != null; row = table.next()) {
        int nextId = keys.size();
        if (keys.add(row, 0) != nextId) {
          throw table.error(
              row,
              0,
              "node " + Messages.quote(row.text(0)) + " is listed twice. Keep one row for it");
        }
        readCells(row, columns.values());
      }
      return columns;
    }
  }

  private EdgeTable readEdges(Path file) {
    try (TextTable table = new TextTable(file, options, 2, List.of(), notices)) {
      Map<String, ColumnReader> columns = new LinkedHashMap<>();
      addPlainColumns(table, 2, new BitSet(), columns);
      Spill sources = new Spill(scratch);
      Spill destinations = new Spill(scratch);
      long dropped = 0;
      for (Row row = table.next(); row != null; row = table.next()) {
        int source = nodeOf(table, row, 0);
        int destination = nodeOf(table, row, 1);
        if (source < 0 || destination < 0) {
          dropped++;
        } else {
          sources.addInt(source);
          destinations.addInt(destination);
          readCells(row, columns.values());
        }
      }
      if (dropped > 0) {
        notices.accept(
            "Dropped "
                + Messages.count(dropped)
                + " edges with a node that is not in "
                + options.nodes
                + ".");
      }
      ColumnType id = ColumnType.of(ElementType.INT32);
      return new EdgeTable(
          scratch.column(id, sources.finish(Integer.BYTES)),
          scratch.column(id, destinations.finish(Integer.BYTES)),
          finish(columns));
    }
  }

  /** The node that a cell names, or -1 if its edge is to be dropped. */
  private int nodeOf(TextTable table, Row row, int column) {
    if (options.nodes == null || options.missingNodes == MissingNodes.ADD) {
      return keys.add(row, column);
    }
    int node = keys.find(row, column);
    if (node < 0 && options.missingNodes != MissingNodes.DROP) {
      throw table.error(
          row,
          "node "
              + Messages.quote(row.text(column))
              + " is not in "
              + options.nodes
              + ". Add it there, or pass --missing-nodes add or drop"
              + table.headerAdvice(row));
    }
    return node;
  }

  private void addPlainColumns(
      TextTable table, int keyColumns, BitSet used, Map<String, ColumnReader> columns) {
    int[] plain =
        IntStream.range(keyColumns, table.names().size())
            .filter(column -> !used.get(column))
            .toArray();
    if (plain.length > MOST_PLAIN_COLUMNS) {
      throw new GraphFluxException(
          table.path()
              + " has "
              + Messages.count(plain.length)
              + " separate columns, and the limit is "
              + MOST_PLAIN_COLUMNS
              + ". Join a node table's numbers into one vector, as in --features 2.."
              + (table.names().size() - 1)
              + ".");
    }
    ColumnNames names =
        new ColumnNames(
            Stream.concat(Stream.of(Names.KEY), columns.keySet().stream()).toList(),
            table.path(),
            notices);
    for (int column : plain) {
      columns.put(
          names.claim(table.names().get(column)), new PlainReader(table, column, scratch, notices));
    }
  }

  private static void readCells(Row row, Collection<ColumnReader> columns) {
    for (ColumnReader column : columns) {
      column.read(row);
    }
  }

  private static Map<String, Column> finish(Map<String, ColumnReader> readers) {
    Map<String, Column> columns = new LinkedHashMap<>();
    readers.forEach(
        (name, reader) -> reader.finish().ifPresent(column -> columns.put(name, column)));
    return columns;
  }
}
