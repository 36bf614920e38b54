package io.graphflux.spark.internal;

import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * The columns that the user named through {@code SparkTable}. A field is null if none was named.
 */
public final class TableRoles {
  public final Part part;
  final Dataset<Row> rows;

  /** The key, or the source. */
  public @Nullable String first;

  /** The destination. */
  public @Nullable String second;

  public @Nullable String label;
  public @Nullable String regression;
  public @Nullable String split;
  public final List<String> order = new ArrayList<>();
  public final List<String> features = new ArrayList<>();
  public final List<String> categories = new ArrayList<>();
  public final List<String> times = new ArrayList<>();

  public TableRoles(Part part, Dataset<Row> rows) {
    this.part = part;
    this.rows = rows;
  }

  boolean isOfNodes() {
    return part instanceof Part.Nodes;
  }

  /** Throws unless this is a node table, or with {@code nodes} false an edge table. */
  public TableRoles require(boolean nodes, String what) {
    if (nodes != isOfNodes()) {
      throw new IllegalArgumentException(
          place()
              + " cannot have "
              + what
              + ", which is for "
              + (nodes ? "node" : "edge")
              + " tables.");
    }
    return this;
  }

  /** The start of a sentence about the table. */
  public String place() {
    return (isOfNodes() ? "The node table " : "The edge table ") + Messages.quote(part);
  }

  /** The start of a sentence about one of its columns. */
  String place(String column) {
    return place() + ", column " + Messages.quote(column);
  }
}
