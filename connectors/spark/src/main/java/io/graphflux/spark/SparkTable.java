package io.graphflux.spark;

import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.spark.internal.TableRoles;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A DataFrame of nodes or edges, and what its columns mean. Columns that no method names keep their
 * names. Each method changes this table and returns it. A column is named as in the DataFrame's
 * schema, in any case and with no backticks.
 *
 * <p>The DataFrame stays the caller's. {@link SparkImport#into} reads it more than once, and it
 * must give the same rows each time.
 */
public final class SparkTable {
  private final TableRoles roles;

  private SparkTable(Part part, Dataset<Row> rows) {
    roles = new TableRoles(part, rows);
  }

  /** The nodes of a homogeneous graph. */
  public static SparkTable nodes(Dataset<Row> rows) {
    return nodes(Graph.DEFAULT_TYPE, rows);
  }

  /** All nodes of a type. */
  public static SparkTable nodes(String type, Dataset<Row> rows) {
    Names.checkNodeType(type);
    return new SparkTable(new Part.Nodes(type), rows);
  }

  /** The edges of a homogeneous graph. */
  public static SparkTable edges(Dataset<Row> rows) {
    return edges(Relation.DEFAULT, rows);
  }

  /** All edges of a relation. */
  public static SparkTable edges(Relation relation, Dataset<Row> rows) {
    return new SparkTable(new Part.Edges(relation), rows);
  }

  /** The column of a node table's keys; by default the first that is not for {@link #order}. */
  public SparkTable key(String column) {
    roles.require(true, "a key").first = column;
    return this;
  }

  /** The column of an edge table's sources; by default the first that is not for {@link #order}. */
  public SparkTable source(String column) {
    roles.require(false, "a source").first = column;
    return this;
  }

  /** The column of an edge table's destinations; by default the next such column. */
  public SparkTable destination(String column) {
    roles.require(false, "a destination").second = column;
    return this;
  }

  /**
   * Ids ascend with these columns, which are not stored unless another method names them too. Ties,
   * and by default all rows, go by key: for edges by destination, source and then their other
   * values.
   */
  public SparkTable order(String... columns) {
    roles.order.addAll(List.of(columns));
    return this;
  }

  /**
   * Numbers, arrays or ML vectors that make one float32 vector: {@code x}, or for edges {@code
   * edge_attr}.
   */
  public SparkTable features(String... columns) {
    roles.features.addAll(List.of(columns));
    return this;
  }

  /**
   * The column that becomes {@code y}: classes 0 to k - 1, unless it has numbers with fractions.
   */
  public SparkTable label(String column) {
    roles.label = column;
    return this;
  }

  /** The column that becomes {@code y} as it is, for regression. */
  public SparkTable regression(String column) {
    roles.regression = column;
    return this;
  }

  /** Columns that become 0 to k - 1 in sorted order, with their names kept. */
  public SparkTable categories(String... columns) {
    roles.categories.addAll(List.of(columns));
    return this;
  }

  /**
   * Columns of epoch numbers or of dates as text, which become times, as timestamps and dates do
   * anyway.
   */
  public SparkTable time(String... columns) {
    roles.times.addAll(List.of(columns));
    return this;
  }

  /** The column that names each node's or edge's split. A null or an empty text is none. */
  public SparkTable splitColumn(String column) {
    roles.split = column;
    return this;
  }

  TableRoles roles() {
    return roles;
  }
}
