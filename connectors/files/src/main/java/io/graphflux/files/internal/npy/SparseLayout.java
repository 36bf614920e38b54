package io.graphflux.files.internal.npy;

import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Offsets;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Sparse matrices, whose entry (i, j) is an edge from i to j: one of SciPy's {@code save_npz}, or
 * the {@code adj_*}, {@code attr_*} and {@code labels} in which citation graphs are published.
 */
final class SparseLayout {
  private static final long LARGEST_DENSE = 64L << 30;

  private final NamedArrays arrays;
  private final ImportJob job;

  private record Matrix(
      int rowCount, int columnCount, Column rows, Column columns, Column values) {}

  SparseLayout(NamedArrays arrays, ImportJob job) {
    this.arrays = arrays;
    this.job = job;
  }

  void read() {
    if (arrays.has("adj_indptr")) {
      readCitations();
    } else if (arrays.has("format") && arrays.has("shape")) {
      Column format = arrays.get("format").column();
      boolean named = format.type().element() == ElementType.TEXT && format.length() == 1;
      addEdges(matrix("", named ? format.getText(0) : "unnamed"));
    } else {
      throw arrays.bad(
          "it has no edge_index, no edges with node_features, no adj_indptr and no matrix of"
              + " scipy.sparse.save_npz, only: "
              + Messages.list(arrays.unused()));
    }
    arrays.reportUnused(job::notice);
  }

  private void readCitations() {
    Matrix adjacency = matrix("adj_", "csr");
    int nodes = adjacency.rowCount;
    if (nodes != adjacency.columnCount) {
      throw arrays.bad("adj_shape is not square");
    }
    addEdges(adjacency);
    table("attr_", "attr_matrix", nodes)
        .ifPresent(x -> job.builder().nodeColumn(Names.FEATURES, x));
    table("labels_", "labels", nodes).ifPresent(y -> job.builder().nodeColumn(Names.LABEL, y));
  }

  private Optional<Column> table(String sparsePrefix, String denseName, int nodes) {
    if (arrays.has(sparsePrefix + "indptr")) {
      return Optional.of(dense(matrix(sparsePrefix, "csr"), sparsePrefix, nodes));
    }
    return arrays.has(denseName)
        ? Optional.of(arrays.get(denseName).column(nodes, "nodes"))
        : Optional.empty();
  }

  private void addEdges(Matrix matrix) {
    Relation relation =
        matrix.rowCount == matrix.columnCount
            ? Relation.DEFAULT
            : new Relation("row", Relation.DEFAULT.name(), "column");
    job.builder()
        .nodes(relation.source(), matrix.rowCount)
        .nodes(relation.destination(), matrix.columnCount)
        .edges(relation, matrix.rows, matrix.columns)
        .edgeColumn(relation, "weight", matrix.values);
  }

  private Matrix matrix(String prefix, String format) {
    if (!List.of("csr", "csc", "coo").contains(format)) {
      throw arrays.bad(
          "its matrix has the format " + Messages.quote(format) + ". Save its .tocsr() instead");
    }
    NpyArray shape = arrays.get(prefix + "shape");
    long[] sizes = shape.length() == 2 ? shape.integers().toLongArray() : new long[] {-1};
    if (Arrays.stream(sizes).anyMatch(size -> size < 0 || size > NodeSet.MOST_NODES)) {
      throw shape.bad("a matrix has two sizes, each below 2^31");
    }
    boolean pairs = format.equals("coo");
    boolean byColumn = format.equals("csc");
    Column minor = arrays.get(prefix + (pairs ? "col" : "indices")).integers();
    Column major =
        pairs
            ? arrays.get("row").integers()
            : owners(arrays.get(prefix + "indptr"), (int) sizes[byColumn ? 1 : 0], minor.length());
    Column values = arrays.get(prefix + "data").column(minor.length(), "entries");
    return new Matrix(
        (int) sizes[0], (int) sizes[1], byColumn ? minor : major, byColumn ? major : minor, values);
  }

  private Column owners(NpyArray offsets, int owners, long entries) {
    try {
      return job.scratch()
          .column(
              ColumnType.of(ElementType.INT32),
              Offsets.owners(offsets.integers().rows(), owners, entries, job.scratch()));
    } catch (IllegalArgumentException e) {
      throw offsets.bad(Messages.reason(e));
    }
  }

  /** Repeated entries add up, as in SciPy. */
  private Column dense(Matrix matrix, String prefix, int nodes) {
    ColumnType type = ColumnType.of(ElementType.FLOAT32, matrix.columnCount);
    if (matrix.rowCount != nodes
        || matrix.values.type().element() == ElementType.TEXT
        || matrix.values.type().width() != 1) {
      throw arrays.bad(
          prefix + "* is not a matrix of numbers with a row for each of the " + nodes + " nodes");
    }
    if ((long) nodes * type.rowBytes() > LARGEST_DENSE) {
      throw arrays.bad(
          prefix
              + "* would take more than "
              + Messages.bytes(LARGEST_DENSE)
              + " as dense rows. Reduce its columns");
    }
    Rows rows = Rows.allocate(job.scratch(), nodes, type.rowBytes());
    for (long entry = 0; entry < matrix.values.length(); entry++) {
      long row = matrix.rows.rows().integer(entry);
      long column = matrix.columns.rows().integer(entry);
      if (column < 0 || column >= matrix.columnCount) {
        throw arrays.bad(
            prefix
                + "indices has "
                + column
                + ", but there are "
                + matrix.columnCount
                + " columns");
      }
      long offset = rows.offsetOf(row) + column * Float.BYTES;
      float sum =
          Float.intBitsToFloat(rows.chunkOf(row).getInt(offset))
              + (float) matrix.values.getDouble(entry);
      rows.chunkOf(row).putInt(offset, Float.floatToRawIntBits(sum));
    }
    return job.scratch().column(type, rows);
  }
}
