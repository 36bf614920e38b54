package io.graphflux.files.internal.table;

import io.graphflux.files.Table;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.archive.Archives;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.columnar.ColumnarTables;
import io.graphflux.files.internal.text.TextTable;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table and the meaning of its columns. {@link Table} explains most fields; a null is a default.
 */
public final class TableSpec {
  /** How a node type's keys are kept. */
  public enum Keys {
    TEXT,
    INT64,
    /** Not at all: the table lists the nodes 0, 1, 2 and so on. */
    NUMBERED
  }

  /**
   * A choice of columns that several tables were given, and that one of them must have.
   *
   * @param candidates the tables that have not been found to lack it
   */
  public record Shared(String choice, Set<TableSpec> candidates) {}

  public final Path file;
  public final @Nullable String nodeType;
  public @Nullable Relation relation;

  public @Nullable String key;
  public @Nullable String source;
  public @Nullable String destination;
  public @Nullable String relationColumn;
  public @Nullable String label;
  public @Nullable String regression;
  public @Nullable String splitColumn;
  public final Map<String, String> vectors = new LinkedHashMap<>();
  public final List<String> standardized = new ArrayList<>();
  public final List<String> oneHot = new ArrayList<>();
  public final List<String> categories = new ArrayList<>();
  public final List<String> times = new ArrayList<>();
  public final List<String> skipped = new ArrayList<>();
  public final Map<String, Relation> foreignKeys = new LinkedHashMap<>();

  public final List<Shared> shared = new ArrayList<>();

  /** By default integers if the file's own type for the column is, and otherwise text. */
  public @Nullable Keys keys;

  /** Exact types, by column. They come before the file's own, and before inference. */
  public final Map<String, ColumnType> types = new LinkedHashMap<>();

  /** Other names for columns in the graph, by column. */
  public final Map<String, String> renamed = new LinkedHashMap<>();

  /** Whether text cells were written by {@code export}, with a leading apostrophe to take off. */
  public boolean escaped;

  /** For a text table; each comes before the import's own option. */
  public @Nullable Boolean header;

  public @Nullable Character separator;
  public @Nullable Boolean comments;

  /** The split that all of this table's edges are in. */
  public @Nullable String edgeSplit;

  /** Whether the node types of its {@link #relation} are to be found from its keys. */
  public boolean isUntyped;

  /** Gives the rows in place of the file, for a format that has its own view of them. */
  public @Nullable Supplier<TableSource> opener;

  private TableSpec(Path file, @Nullable String nodeType, @Nullable Relation relation) {
    this.file = file;
    this.nodeType = nodeType;
    this.relation = relation;
  }

  public static TableSpec ofNodes(String type, Path file) {
    Names.checkNodeType(type);
    return new TableSpec(file, type, null);
  }

  public static TableSpec ofEdges(Relation relation, Path file) {
    return new TableSpec(file, null, relation);
  }

  public static TableSpec ofEdges(Path file) {
    TableSpec spec = ofEdges(Relation.DEFAULT, file);
    spec.isUntyped = true;
    return spec;
  }

  /** A table whose rows are taken in order, with no keys, for {@link TableImporter#readColumns}. */
  public static TableSpec ofRows(Path file) {
    return new TableSpec(file, null, null);
  }

  public TableSpec forNodes(String what) {
    return check(nodeType != null, what, "node");
  }

  public TableSpec forEdges(String what) {
    return check(relation != null, what, "edge");
  }

  private TableSpec check(boolean holds, String what, String kind) {
    if (!holds) {
      throw new IllegalArgumentException(
          "Only " + kind + " tables have a " + what + ", and " + file + " is not one.");
    }
    return this;
  }

  Stream<String> typesNamed() {
    return relation == null || isUntyped
        ? Stream.ofNullable(nodeType)
        : Stream.of(relation.source(), relation.destination());
  }

  /** Opens the table in whatever format it has. */
  public TableSource open(ImportJob job) {
    return open(job, relation != null ? 2 : nodeType != null ? 1 : 0, namesUsed());
  }

  /** A pass of its own over the table, which gives no notices. */
  <T> T probe(ImportJob job, Function<TableSource, T> pass) {
    Consumer<String> notices = job.options().notices;
    job.options().notices = unheard -> {};
    try (TableSource table = open(job)) {
      return pass.apply(table);
    } finally {
      job.options().notices = notices;
    }
  }

  /** As above, with the hints that help to find a text table's header. */
  TableSource open(ImportJob job, int keyColumns, List<String> named) {
    if (opener != null) {
      return opener.get();
    }
    Path path = Archives.tableAt(file, job);
    TextTable.Hints hints = new TextTable.Hints(header, separator, comments, keyColumns, named);
    TableSource table =
        ColumnarTables.recognises(path)
            ? ColumnarTables.open(path, job)
            : new TextTable(path, hints, job);
    return escaped ? new UnescapedTable(table) : table;
  }

  private List<String> namesUsed() {
    List<String> single =
        Arrays.asList(key, source, destination, relationColumn, label, regression, splitColumn);
    Stream<Collection<String>> lists =
        Stream.of(single, standardized, oneHot, categories, times, skipped);
    Stream<Collection<String>> maps =
        Stream.of(vectors.values(), foreignKeys.keySet(), types.keySet());
    return ColumnChoice.namesIn(Stream.concat(lists, maps).flatMap(Collection::stream));
  }
}
