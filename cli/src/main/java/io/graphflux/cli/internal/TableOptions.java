package io.graphflux.cli.internal;

import static java.util.stream.Collectors.groupingBy;

import io.graphflux.files.Table;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Messages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/**
 * The flags that name tables and say what their columns mean. A value that starts with {@code
 * NAME=} is for the tables of that node type or relation.
 */
final class TableOptions {
  @Option(
      names = "--nodes",
      paramLabel = "[TYPE=]FILE",
      description = "A node table. Repeat it for more types, rows or columns.")
  List<String> nodes = new ArrayList<>();

  @Option(
      names = "--edges",
      paramLabel = "[SRC:NAME:DST=]FILE",
      description = "An edge table. Repeat it for more relations or rows.")
  List<String> edges = new ArrayList<>();

  @Option(
      names = "--key",
      paramLabel = "COLUMN",
      description = "The node keys (default: a column named like id or key, else the first).")
  List<String> key = new ArrayList<>();

  @Option(
      names = "--source",
      paramLabel = "COLUMN",
      description = "The edge sources (default: a column named like src, else the first).")
  List<String> source = new ArrayList<>();

  @Option(
      names = "--destination",
      paramLabel = "COLUMN",
      description = "The edge destinations (default: a column named like dst, else the next).")
  List<String> destination = new ArrayList<>();

  @Option(
      names = "--relation-column",
      paramLabel = "COLUMN",
      description =
          "The column that names each edge's relation (default: a second column headed "
              + "relation).")
  List<String> relationColumn = new ArrayList<>();

  @Option(
      names = "--features",
      paramLabel = "COLUMNS",
      description =
          "Numbers, or lists such as \"1,2,3\", to join into the float32 vector x; for edges,"
              + " edge_attr.")
  List<String> features = new ArrayList<>();

  @Option(
      names = "--standardize",
      paramLabel = "COLUMNS",
      description =
          "Add these to the features, scaled to mean 0 and deviation 1 over the training "
              + "rows.")
  List<String> standardize = new ArrayList<>();

  @Option(
      names = "--one-hot",
      paramLabel = "COLUMNS",
      description = "Add these to the features, one-hot encoded; a|b is two categories.")
  List<String> oneHot = new ArrayList<>();

  @Option(
      names = "--label",
      paramLabel = "COLUMN",
      description =
          "Store this as y: named classes 0 to k-1 in sorted order, with -1 for empty or "
              + "NA. Fractional numbers are kept unchanged.")
  List<String> label = new ArrayList<>();

  @Option(names = "--regression", paramLabel = "COLUMN", description = "Store this as y unchanged.")
  List<String> regression = new ArrayList<>();

  @Option(
      names = "--categories",
      paramLabel = "COLUMNS",
      description = "Encode each as classes, as --label does.")
  List<String> categories = new ArrayList<>();

  @Option(
      names = "--time",
      paramLabel = "COLUMNS",
      description =
          "Read these dates or epoch numbers as times, with -1 for empty. Applies to edge "
              + "tables, if there are any.")
  List<String> time = new ArrayList<>();

  @Option(
      names = "--split-column",
      paramLabel = "COLUMN",
      description =
          "The column that names each node's split, in any letter case; valid and "
              + "validation mean val.")
  List<String> splitColumn = new ArrayList<>();

  @Option(
      names = "--foreign-key",
      paramLabel = "COLUMN:NAME:DST",
      description =
          "Add a relation NAME from each node to the DST node whose key is in COLUMN, "
              + "unless that is empty.")
  List<String> foreignKeys = new ArrayList<>();

  @Option(names = "--skip", paramLabel = "COLUMNS", description = "Columns to ignore.")
  List<String> skip = new ArrayList<>();

  private List<Table> tables = List.of();

  boolean namesTables() {
    return !nodes.isEmpty() || !edges.isEmpty();
  }

  boolean describesColumns() {
    return Stream.of(
            key,
            source,
            destination,
            relationColumn,
            features,
            standardize,
            oneHot,
            label,
            regression,
            categories,
            time,
            splitColumn,
            foreignKeys,
            skip)
        .anyMatch(values -> !values.isEmpty());
  }

  List<Table> tables() {
    List<Table> named = new ArrayList<>();
    for (String value : nodes) {
      named.add(Table.nodes(nameIn(value).orElse(Graph.DEFAULT_TYPE), fileIn(value)));
    }
    for (String value : edges) {
      named.add(
          nameIn(value)
              .map(name -> Table.edges(Relation.parse(name), fileIn(value)))
              .orElseGet(() -> Table.edges(fileIn(value))));
    }
    describe(named);
    return named;
  }

  void describe(List<Table> given) {
    tables = given;
    boolean hasNodes = given.stream().anyMatch(table -> table.nodeType().isPresent());
    boolean hasEdges = given.stream().anyMatch(table -> table.relation().isPresent());
    apply("--key", key, true, Table::key);
    apply("--source", source, false, Table::source);
    apply("--destination", destination, false, Table::destination);
    apply("--relation-column", relationColumn, false, Table::relationColumn);
    apply("--features", features, true, Table::features);
    apply("--standardize", standardize, hasNodes, Table::standardize);
    apply("--one-hot", oneHot, hasNodes, Table::oneHot);
    apply("--label", label, true, Table::label);
    apply("--regression", regression, true, Table::regression);
    apply("--categories", categories, hasNodes, Table::categories);
    apply("--time", time, !hasEdges, Table::time);
    apply("--split-column", splitColumn, true, Table::splitColumn);
    apply("--foreign-key", foreignKeys, true, TableOptions::foreignKey);
    apply("--skip", skip, hasNodes, Table::skip);
  }

  /** What NAME= may call it. */
  private static List<String> namesOf(Table table) {
    return table
        .relation()
        .map(relation -> List.of(relation.toString(), relation.name()))
        .orElseGet(() -> table.nodeType().stream().toList());
  }

  /** A path may hold an equals sign itself, as the folders of a partitioned table do. */
  private static Optional<String> nameIn(String value) {
    int equals = value.indexOf('=');
    return equals < 0 || Files.exists(Path.of(value))
        ? Optional.empty()
        : Optional.of(value.substring(0, equals));
  }

  private static Path fileIn(String value) {
    return Path.of(value.substring(nameIn(value).map(name -> name.length() + 1).orElse(0)));
  }

  private void apply(
      String flag, List<String> values, boolean forNodes, BiConsumer<Table, String> setter) {
    for (String value : values) {
      int equals = value.indexOf('=');
      List<Table> chosen =
          tables.stream()
              .filter(
                  table ->
                      equals < 0
                          ? table.nodeType().isPresent() == forNodes
                          : namesOf(table).contains(value.substring(0, equals)))
              .toList();
      if (chosen.isEmpty()) {
        String remedy =
            equals < 0
                ? "Give one with " + (forNodes ? "--nodes" : "--edges") + ", or start"
                : "Start";
        throw new IllegalArgumentException(
            flag
                + " "
                + Messages.quote(value)
                + " fits no table. "
                + remedy
                + " the value with NAME= for one of: "
                + Messages.list(
                    tables.stream().map(table -> namesOf(table).get(0)).distinct().toList())
                + ".");
      }
      String choice = value.substring(equals + 1);
      chosen.forEach(table -> setter.accept(table, choice));
      // A type's labels may lie in one of its tables, and its features in another.
      chosen.stream()
          .collect(groupingBy(TableOptions::namesOf))
          .values()
          .forEach(ofOneType -> Table.share(choice, ofOneType));
    }
  }

  private static void foreignKey(Table table, String value) {
    int first = value.indexOf(':');
    int last = value.lastIndexOf(':');
    if (first == last) {
      throw new IllegalArgumentException(
          "--foreign-key is COLUMN:NAME:DST, as in city:lives_in:city, unlike "
              + Messages.quote(value)
              + ".");
    }
    table.foreignKey(
        value.substring(0, first), value.substring(first + 1, last), value.substring(last + 1));
  }
}
