package io.graphflux.files.internal.dgl;

import io.graphflux.files.internal.ColumnNames;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Offsets;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Columns;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Reads the graphs of a DGL file, one after the other. */
final class DglGraphReader {
  private final DglInput in;
  private final Path file;
  private final ImportJob job;
  private final Space space;

  /** By type, so that a list's graphs agree, and a name that is taken is reported once. */
  private final Map<Object, UnaryOperator<String>> columnNames = new HashMap<>();

  /** A sparse matrix's entries, in the order of their ids. */
  private record Matrix(int rowCount, int columnCount, Column rows, Column columns) {
    Matrix transposed() {
      return new Matrix(columnCount, rowCount, columns, rows);
    }
  }

  DglGraphReader(DglInput in, Path file, ImportJob job, Space space) {
    this.in = in;
    this.file = file;
    this.job = job;
    this.space = space;
  }

  GraphBuilder readInto(GraphBuilder builder) {
    in.expect(DglLayout.GRAPH, "a graph");
    Matrix schema = schema();
    List<Matrix> edges = in.list(this::relation);
    List<Integer> counts = in.list(in::nodeCount);
    List<Map<String, Column>> nodeColumns = in.list(in::columns);
    List<Map<String, Column>> edgeColumns = in.list(in::columns);
    List<String> types = in.list(in::text);
    List<String> names = in.list(in::text);
    in.require(
        IntStream.of(
                    schema.rowCount,
                    schema.columnCount,
                    counts.size(),
                    nodeColumns.size(),
                    new HashSet<>(types).size())
                .allMatch(size -> size == types.size())
            && LongStream.of(schema.rows.length(), edges.size(), edgeColumns.size())
                .allMatch(size -> size == names.size()),
        "a graph's lists of types disagree");
    if (types.equals(List.of(DglLayout.NODE_TYPE)) && names.equals(List.of(DglLayout.EDGE_TYPE))) {
      types.set(0, Graph.DEFAULT_TYPE);
      names.set(0, Relation.DEFAULT.name());
    }
    for (int t = 0; t < types.size(); t++) {
      String type = types.get(t);
      builder.nodes(type, counts.get(t));
      nodeColumns
          .get(t)
          .forEach((name, column) -> builder.nodeColumn(type, claim(type, name), column));
    }
    Set<Relation> seen = new HashSet<>();
    for (int r = 0; r < names.size(); r++) {
      int source = (int) schema.rows.rows().integer(r);
      long end = schema.columns.rows().integer(r);
      in.require(end >= 0 && end < types.size(), "a relation ends at no node type");
      Relation relation = new Relation(types.get(source), names.get(r), types.get((int) end));
      Matrix matrix = edges.get(r);
      in.require(
          seen.add(relation)
              && matrix.rowCount == counts.get(source)
              && matrix.columnCount == counts.get((int) end),
          "a relation is repeated, or does not fit its node types");
      builder.edges(relation, matrix.rows, matrix.columns);
      edgeColumns
          .get(r)
          .forEach((name, column) -> builder.edgeColumn(relation, claim(relation, name), column));
    }
    return builder;
  }

  private String claim(Object type, String name) {
    return columnNames
        .computeIfAbsent(
            type,
            absent -> {
              ColumnNames free = new ColumnNames(List.of(), file, job::notice);
              Map<String, String> given = new HashMap<>();
              return wanted -> given.computeIfAbsent(wanted, free::claim);
            })
        .apply(name);
  }

  private Matrix schema() {
    in.expect(DglLayout.SCHEMA, "a schema");
    return compressed(true);
  }

  /** Every layout holds the same edges, so only the first is decoded. */
  private Matrix relation() {
    in.expect(DglLayout.RELATION, "a relation");
    int field = in.int32();
    // Older files name one layout by its number, where newer ones have a bit for each.
    int layouts = in.int32() == 0 && field == 3 ? DglLayout.bit(AdjacencyFormat.CSC) : field;
    in.skip(2 * Integer.BYTES);
    in.require(layouts > 0 && layouts <= DglLayout.ALL_LAYOUTS, "a relation has no known layout");
    List<Matrix> found = new ArrayList<>();
    for (AdjacencyFormat format : AdjacencyFormat.values()) {
      if ((layouts & DglLayout.bit(format)) != 0) {
        in.expect(DglLayout.SCHEMA, "a schema");
        compressed(false);
        found.add(
            switch (format) {
              case COO -> pairs();
              case CSR -> compressed(found.isEmpty());
              case CSC -> compressed(found.isEmpty()).transposed();
            });
      }
    }
    return found.get(0);
  }

  private Matrix pairs() {
    in.expect(DglLayout.PAIRS, "an edge list");
    int columnCount = in.nodeCount();
    Matrix matrix = new Matrix(in.nodeCount(), columnCount, in.ids(), in.ids());
    in.require(
        matrix.rows.length() == matrix.columns.length(), "an edge list's ends differ in number");
    Column ids = in.ids();
    in.skip(2);
    return inIdOrder(matrix, ids.rows());
  }

  /** Without {@code decode}, it only passes over the matrix, and gives one that means nothing. */
  private Matrix compressed(boolean decode) {
    in.expect(DglLayout.COMPRESSED, "a compressed matrix");
    int columnCount = in.nodeCount();
    int rowCount = in.nodeCount();
    Column offsets = in.ids();
    Column columns = in.ids();
    Column ids = in.ids();
    in.skip(1);
    if (!decode) {
      return new Matrix(rowCount, columnCount, offsets, columns);
    }
    Rows rows = Offsets.owners(offsets.rows(), rowCount, columns.length(), space);
    return inIdOrder(
        new Matrix(
            rowCount,
            columnCount,
            job.scratch().column(ColumnType.of(ElementType.INT32), rows),
            columns),
        ids.rows());
  }

  private Matrix inIdOrder(Matrix matrix, Rows ids) {
    long count = ids.count();
    if (count == 0) {
      return matrix;
    }
    in.require(count == matrix.rows.length(), "edges and edge ids differ in number");
    // Entries count from 1 here, so that 0 marks an id not yet seen.
    Rows entries = Rows.allocate(space, count, Long.BYTES);
    for (long entry = 0; entry < count; entry++) {
      long id = ids.integer(entry);
      in.require(
          id >= 0 && id < count && entries.integer(id) == 0,
          "an edge id is repeated or out of range");
      entries.putInteger(id, entry + 1);
    }
    UnaryOperator<Column> sort =
        ends -> Columns.take(space, ends.lifetime(), ends, count, id -> entries.integer(id) - 1);
    return new Matrix(
        matrix.rowCount, matrix.columnCount, sort.apply(matrix.rows), sort.apply(matrix.columns));
  }
}
