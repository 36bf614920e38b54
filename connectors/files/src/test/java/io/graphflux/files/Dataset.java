package io.graphflux.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.store.Store;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.zip.GZIPOutputStream;

/** A folder of small text files, and what its import holds, as plain values. */
final class Dataset {
  /** Files that the formats' own tools wrote. */
  static final Path PUBLISHED = Path.of("src/test/resources/published");

  private final Path folder;
  private final List<String> notices = new ArrayList<>();

  Dataset(Path folder) {
    this.folder = folder;
  }

  /** Writes a file whose lines are given between bars, gzipped if its name says so. */
  Dataset with(String name, String lines) {
    Path file = folder.resolve(name);
    try {
      Files.createDirectories(file.getParent());
      try (OutputStream plain = Files.newOutputStream(file);
          OutputStream out = name.endsWith(".gz") ? new GZIPOutputStream(plain) : plain) {
        out.write((lines.replace('|', '\n') + "\n").getBytes(UTF_8));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  List<String> notices() {
    return notices;
  }

  Map<String, String> read() {
    return read("", files -> files);
  }

  /** Every count, edge list, column and split of the store, each under a name. */
  Map<String, String> read(String name, UnaryOperator<GraphImport> options) {
    Path store = folder.resolveSibling("store-" + UUID.randomUUID());
    options.apply(GraphImport.of(folder.resolve(name))).notices(notices::add).into(store);
    Map<String, String> all = new TreeMap<>();
    try (Graph graph = Store.open(store)) {
      graph
          .nodeSets()
          .forEach(
              (type, nodes) -> {
                all.put(type, Long.toString(nodes.count()));
                put(all, type + ".", graph.nodes(type).columns());
                put(all, type + "@", nodes.splits());
              });
      for (Relation relation : graph.edgeSets().keySet()) {
        Column from = graph.sources(relation);
        Column to = graph.destinations(relation);
        all.put(
            relation.toString(),
            join(from.length(), " ", edge -> from.getLong(edge) + ">" + to.getLong(edge)));
        put(all, relation.name() + ".", graph.edges(relation).columns());
      }
      if (graph.members() != null) {
        put(all, "graph.", graph.members().columns().columns());
        put(all, "graph@", graph.members().splits());
        put(all, "ptr ", graph.members().ptr());
      }
    }
    return all;
  }

  /** Lines of {@code name = value}. */
  static Map<String, String> values(String lines) {
    return lines
        .lines()
        .map(line -> line.split(" = ", 2))
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }

  private static void put(Map<String, String> all, String prefix, Map<String, Column> columns) {
    columns.forEach(
        (name, column) ->
            all.put(
                prefix + name,
                join(column.length(), " ", row -> text(column, row))
                    + (column.type().classes().isEmpty() ? "" : " of " + column.type().classes())));
  }

  private static String text(Column column, long row) {
    ElementType element = column.type().element();
    return element == ElementType.TEXT
        ? column.getText(row)
        : join(
            column.type().width(),
            ",",
            i ->
                element.isFloatingPoint()
                    ? Double.toString(column.getDouble(row, (int) i))
                    : Long.toString(column.getLong(row, (int) i)));
  }

  private static String join(long count, String between, LongFunction<String> text) {
    return LongStream.range(0, count).mapToObj(text).collect(joining(between));
  }
}
