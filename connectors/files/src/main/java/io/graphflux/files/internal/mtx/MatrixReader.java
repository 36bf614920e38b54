package io.graphflux.files.internal.mtx;

import io.graphflux.files.internal.EdgeTable;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.mtx.Banner.Symmetry;
import io.graphflux.files.internal.numbered.Counts;
import io.graphflux.files.internal.numbered.NumberLines;
import io.graphflux.files.internal.numbered.NumberedEdges;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Columns;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import java.util.List;

/** Reads a matrix's size and entries. The mirror images of a triangle follow the listed edges. */
final class MatrixReader {
  private static final Relation BIPARTITE = new Relation("row", "edge", "column");
  private static final long MOST_ENTRIES = 1L << 40;

  private final Banner banner;
  private final NumberLines lines;
  private final ImportJob job;
  private final NumberedEdges edges;
  private final NumberedEdges mirrors;
  private final Spill weights;
  private final Spill mirrorWeights;
  private final long rows;
  private final long columns;

  /** Which side of the diagonal a symmetric matrix lists: 1 below, -1 above, 0 not yet known. */
  private int side;

  MatrixReader(Banner banner, NumberLines lines, ImportJob job) {
    this.banner = banner;
    this.lines = lines;
    this.job = job;
    edges = new NumberedEdges(job.scratch());
    mirrors = new NumberedEdges(job.scratch());
    weights = new Spill(job.scratch());
    mirrorWeights = new Spill(job.scratch());
    if (!lines.advance(banner.dense() ? 2 : 3)) {
      throw lines.error("the file ends before the matrix's size. Check that it is whole");
    }
    rows = lines.integer(0, 1, NodeSet.MOST_NODES, "a count of rows");
    columns = lines.integer(1, 1, NodeSet.MOST_NODES, "a count of columns");
    if (rows != columns && banner.symmetry() != Symmetry.GENERAL) {
      throw lines.error("a symmetric matrix is square. Fix the size, or write general in line 1");
    }
  }

  void read() {
    long entries = banner.dense() ? readArray() : readCoordinates();
    if (lines.advance()) {
      throw lines.error(
          "it is past the " + Messages.count(entries) + " declared entries. Fix the size line");
    }
    Counts.checkNodes(lines.path(), Math.max(rows, columns), entries);
    Relation relation = rows == columns ? Relation.DEFAULT : BIPARTITE;
    EdgeTable listed = edges.finish();
    EdgeTable mirrored = mirrors.finish();
    job.builder()
        .nodes(relation.source(), (int) rows)
        .nodes(relation.destination(), (int) columns)
        .edges(
            relation,
            concat(listed.sources(), mirrored.sources()),
            concat(listed.destinations(), mirrored.destinations()));
    if (banner.values() != Banner.Values.PATTERN) {
      job.builder().edgeColumn(relation, "weight", concat(column(weights), column(mirrorWeights)));
    }
    if (mirrored.count() > 0) {
      job.notice(
          lines.path()
              + ": added "
              + Messages.count(mirrored.count())
              + " edges for the triangle that is not listed.");
    }
  }

  private long readCoordinates() {
    long declared = lines.integer(2, 0, MOST_ENTRIES, "a count of entries");
    boolean pattern = banner.values() == Banner.Values.PATTERN;
    while (edges.count() < declared && lines.advance(pattern ? 2 : 3)) {
      long row = lines.integer(0, 1, rows, "a row") - 1;
      long column = lines.integer(1, 1, columns, "a column") - 1;
      double value = pattern ? 1 : value(2);
      checkTriangle(Long.signum(row - column), value);
      add(row, column, value);
    }
    Counts.checkLines(lines.path(), edges.count(), declared, "declared entries");
    return declared;
  }

  private void checkTriangle(int sideOfEntry, double value) {
    if (banner.symmetry() == Symmetry.SKEW && sideOfEntry == 0 && value != 0) {
      throw lines.error("a skew-symmetric matrix has only zeros on its diagonal. Remove the entry");
    }
    if (banner.symmetry() != Symmetry.GENERAL && side * sideOfEntry < 0) {
      throw lines.error(
          "a symmetric matrix lists one triangle, and this entry is in the other. Turn it round, or"
              + " write general in line 1");
    }
    side = side == 0 ? sideOfEntry : side;
  }

  /** An array runs down each column: all of it, or from the diagonal, or from below that. */
  private long readArray() {
    int below = banner.symmetry() == Symmetry.SKEW ? 1 : 0;
    boolean general = banner.symmetry() == Symmetry.GENERAL;
    long declared = general ? rows * columns : (rows - below) * (rows - below + 1) / 2;
    long read = 0;
    for (long row = below, column = 0; read < declared && lines.advance(1); read++) {
      double value = value(0);
      if (value != 0) {
        add(row, column, value);
      }
      if (++row == rows) {
        column++;
        row = general ? 0 : column + below;
      }
    }
    Counts.checkLines(lines.path(), read, declared, "declared entries");
    if (read > edges.count()) {
      job.notice(
          lines.path()
              + ": "
              + Messages.count(read - edges.count())
              + " entries are 0, and make no edge.");
    }
    return declared;
  }

  private double value(int column) {
    return banner.values() == Banner.Values.INTEGER
        ? (double) lines.integer(column)
        : lines.number(column);
  }

  private void add(long row, long column, double value) {
    edges.add(row, column);
    addWeight(weights, value);
    if (banner.symmetry() != Symmetry.GENERAL && row != column) {
      mirrors.add(column, row);
      addWeight(mirrorWeights, banner.symmetry() == Symmetry.SKEW ? -value : value);
    }
  }

  private void addWeight(Spill to, double value) {
    if (banner.values() != Banner.Values.PATTERN) {
      to.addLong(
          banner.values() == Banner.Values.INTEGER ? (long) value : Double.doubleToLongBits(value));
    }
  }

  private Column column(Spill values) {
    ElementType element =
        banner.values() == Banner.Values.INTEGER ? ElementType.INT64 : ElementType.FLOAT64;
    return job.scratch().column(ColumnType.of(element), values.finish(Long.BYTES));
  }

  private Column concat(Column listed, Column mirrored) {
    return mirrored.length() == 0
        ? listed
        : Columns.concat(
            job.scratch(), job.scratch().lifetime(), listed.type(), List.of(listed, mirrored));
  }
}
