package io.graphflux.files;

import static java.util.Objects.requireNonNull;

import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Internal;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A node or edge table, and what its columns mean. It is a text file, gzipped or not, a Parquet
 * file or folder, an Arrow IPC file, or a zip of one of those. A column is named by its header or
 * by its position from 1; where several may be given, commas part them, and {@code 2..9} is a
 * range.
 *
 * <p>Columns that no method names keep their names. Each method changes this table and returns it.
 */
public final class Table {
  private final TableSpec spec;

  Table(TableSpec spec) {
    this.spec = spec;
  }

  public static Table nodes(Path file) {
    return nodes(Graph.DEFAULT_TYPE, file);
  }

  /** Nodes of a type. A further table of that type adds nodes, or columns for the same nodes. */
  public static Table nodes(String type, Path file) {
    return new Table(TableSpec.ofNodes(type, file));
  }

  /** Edges between the node types whose tables have their keys. */
  public static Table edges(Path file) {
    return new Table(TableSpec.ofEdges(file));
  }

  /** Edges of a relation. A further table of that relation adds edges. */
  public static Table edges(Relation relation, Path file) {
    return new Table(TableSpec.ofEdges(relation, file));
  }

  /** Empty for an edge table. */
  public Optional<String> nodeType() {
    return Optional.ofNullable(spec.nodeType);
  }

  /** Empty for a node table. */
  public Optional<Relation> relation() {
    return Optional.ofNullable(spec.relation);
  }

  /** The column of a node table's keys; by default one named like a key, or else the first. */
  public Table key(String column) {
    spec.forNodes("key").key = column;
    return this;
  }

  /** The column of an edge table's sources; by default one named so, or else the first. */
  public Table source(String column) {
    spec.forEdges("source").source = column;
    return this;
  }

  /** The column of an edge table's destinations; by default one named so, or else the next. */
  public Table destination(String column) {
    spec.forEdges("destination").destination = column;
    return this;
  }

  /** The column that names each edge's relation, in place of the name in this table's own. */
  public Table relationColumn(String column) {
    spec.forEdges("relation column").relationColumn = column;
    return this;
  }

  /**
   * Numbers, or lists of them, that make one float32 vector: {@code x}, or for edges {@code
   * edge_attr}.
   */
  public Table features(String columns) {
    return vector(spec.relation == null ? Names.FEATURES : Names.EDGE_FEATURES, columns);
  }

  /**
   * Numbers, or lists of them, that join the {@link #features} with a mean of 0 and a deviation of
   * 1 over the training rows. The raw columns are kept, and a split takes the statistics again.
   */
  public Table standardize(String columns) {
    spec.standardized.add(columns);
    return this;
  }

  /**
   * Categories, or lists of them such as {@code a|b}, that join the {@link #features} as a 0 or 1
   * for each category of the training rows. The raw columns are kept, as for {@link #standardize}.
   */
  public Table oneHot(String columns) {
    spec.oneHot.add(columns);
    return this;
  }

  /** As {@link #features}, under any name. A further call for that name adds to the vector. */
  public Table vector(String name, String columns) {
    spec.vectors.merge(name, columns, (earlier, later) -> earlier + "," + later);
    return this;
  }

  /**
   * The column that becomes {@code y}: classes 0 to k - 1, unless it has numbers with fractions.
   */
  public Table label(String column) {
    spec.label = column;
    return this;
  }

  /** The column that becomes {@code y} as it is, for regression. */
  public Table regression(String column) {
    spec.regression = column;
    return this;
  }

  /** Columns that become 0 to k - 1 in sorted order, with their names kept. */
  public Table categories(String columns) {
    spec.categories.add(columns);
    return this;
  }

  /** Columns of dates or epoch numbers, which become times. */
  public Table time(String columns) {
    spec.times.add(columns);
    return this;
  }

  /** The column that names each node's split. An empty cell is none. */
  public Table splitColumn(String column) {
    spec.forNodes("split column").splitColumn = column;
    return this;
  }

  /**
   * A column of other nodes' keys, each of which makes an edge from its row's node. An empty one
   * makes none.
   */
  public Table foreignKey(String column, String relationName, String destinationType) {
    spec.foreignKeys.put(
        column,
        new Relation(
            requireNonNull(spec.forNodes("foreign key").nodeType), relationName, destinationType));
    return this;
  }

  /** Columns to leave out. */
  public Table skip(String columns) {
    spec.skipped.add(columns);
    return this;
  }

  /** Lets all of these tables but one lack the columns of a choice that each was given. */
  @Internal
  public static void share(String choice, List<Table> tables) {
    Set<TableSpec> candidates = new HashSet<>();
    for (Table table : tables) {
      candidates.add(table.spec);
      table.spec.shared.add(new TableSpec.Shared(choice, candidates));
    }
  }

  TableSpec spec() {
    return spec;
  }
}
