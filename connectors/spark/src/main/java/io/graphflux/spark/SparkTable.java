package io.graphflux.spark;

import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.spark.internal.SparkVersion;
import io.graphflux.spark.internal.TableRoles;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A DataFrame of nodes or edges, and what its columns mean. Each method changes this table and
 * returns it. A column is named as in the DataFrame's schema, in any case and with no backticks.
 *
 * <p>Columns that no method names are stored too, so drop those that you do not want. They get the
 * names, types and values that {@code graphflux import} gives them from Parquet. An ML vector,
 * dense or sparse, becomes a float64 tensor. A null in such a column is a missing value, with a
 * notice.
 *
 * <p>Integer keys stay integers. Text, other numbers and times become text, and binary becomes hex
 * digits.
 *
 * <p>The DataFrame stays the caller's. {@link SparkImport#into} reads it more than once, and it
 * must give the same rows each time. If it uses {@code rand()}, or its table is changing, write it
 * out first.
 *
 * <h2>Ids</h2>
 *
 * <p>Ids never depend on how a DataFrame is partitioned. They ascend with the columns of {@link
 * #order}. For ties, and with no order:
 *
 * <ul>
 *   <li>nodes go by key: integers by value, and text by its UTF-8 bytes;
 *   <li>edges go by the destination's key, the source's key, and then the bytes of their other
 *       values.
 * </ul>
 *
 * <p>Nodes of a type with no table go by their first appearance if every edge table of that type
 * has an order, and otherwise by key. With no order at all, each node's in-edges have consecutive
 * ids, which a shard then need not store.
 *
 * <p>With the files' row order, and the tables in the same order, the store has the graph version
 * and the batches that {@code graphflux import} gives for those files. For a Parquet folder, select
 * {@code _metadata.file_name} and {@code _metadata.row_index}, and pass both to {@link #order}.
 */
public final class SparkTable {
  private final TableRoles roles;

  private SparkTable(Part part, Dataset<Row> rows) {
    SparkVersion.check(rows.sparkSession().version());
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

  /**
   * The column of a node table's keys. By default it is found as in a file: by a name such as
   * {@code id}, or else it is the first that is not for {@link #order}.
   */
  public SparkTable key(String column) {
    roles.require(true, "a key").first = column;
    return this;
  }

  /**
   * The column of an edge table's sources. By default it is found as in a file: by a name such as
   * {@code src}, or else it is the first that is not for {@link #order}.
   */
  public SparkTable source(String column) {
    roles.require(false, "a source").first = column;
    return this;
  }

  /**
   * The column of an edge table's destinations. By default it is found by a name such as {@code
   * dst}, or else it is the next column.
   */
  public SparkTable destination(String column) {
    roles.require(false, "a destination").second = column;
    return this;
  }

  /** Ids ascend with these columns, which are not stored unless another method names them too. */
  public SparkTable order(String... columns) {
    roles.order.addAll(List.of(columns));
    return this;
  }

  /**
   * Numbers, booleans, arrays or ML vectors that are joined into one float32 vector: {@code x}, or
   * for edges {@code edge_attr}.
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
   * Columns that become times: numbers in {@link SparkImport#timeUnit}, or text that starts with
   * its year. Timestamps and dates become times without this.
   */
  public SparkTable time(String... columns) {
    roles.times.addAll(List.of(columns));
    return this;
  }

  /**
   * The column that names each node's or edge's split. A row with a null or an empty text is in no
   * split. Without this column, {@code train_mask}, {@code val_mask} and {@code test_mask} give the
   * nodes' splits. A {@code rev_} table needs the column too, or a plan refuses to hold its edges
   * out.
   */
  public SparkTable splitColumn(String column) {
    roles.split = column;
    return this;
  }

  TableRoles roles() {
    return roles;
  }
}
