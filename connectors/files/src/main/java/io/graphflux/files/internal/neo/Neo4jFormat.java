package io.graphflux.files.internal.neo;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.table.TableImporter;
import io.graphflux.files.internal.table.TableScan;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.files.internal.text.TextLines;
import io.graphflux.graph.Relation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * A folder of node and relationship files, or one relationship file. A first pass finds the types
 * in each file, and the importer then reads the file once for each node type, or pair of them.
 */
public final class Neo4jFormat implements Format {
  /** The rows of a file that lead from one node type to another. */
  private record Ends(String source, String destination) {}

  /** {@code names} has the first two relationship types among the rows. */
  private record Share(DataFile data, Ends ends, Set<String> names) {}

  @Override
  public String name() {
    return "Neo4j import data";
  }

  @Override
  public boolean recognises(Path source) {
    Predicate<Path> headed = file -> DataFile.isTable(file) && Header.starts(file);
    return Files.isDirectory(source)
        ? Folders.has(source, headed)
        : headed.test(source)
            && TextLines.first(source).toLowerCase(Locale.ROOT).contains(":" + Header.START);
  }

  @Override
  public void read(Path source, ImportJob job) {
    List<DataFile> files =
        DataFile.pair(
            Files.isDirectory(source)
                ? Folders.list(source).stream().filter(DataFile::isTable).toList()
                : List.of(source),
            job);
    NodeTypes types = new NodeTypes(job);
    List<TableSpec> tables = new ArrayList<>();
    files.stream()
        .filter(DataFile::holdsNodes)
        .forEach(data -> tables.addAll(nodeTables(data, types, job)));
    List<Share> shares = new ArrayList<>();
    files.stream()
        .filter(data -> !data.holdsNodes())
        .forEach(data -> shares.addAll(shares(data, types, job)));
    Set<Ends> mixed =
        shares.stream()
            .filter(share -> share.names.size() > 1)
            .map(Share::ends)
            .collect(Collectors.toSet());
    shares.forEach(share -> tables.add(edgeTable(share, mixed.contains(share.ends), types, job)));
    if (tables.isEmpty()) {
      throw new GraphFluxException(
          source
              + " has headers and no rows. Import a folder in which the rows of NAME_header.csv are"
              + " in files whose names start with NAME.");
    }
    TableImporter.read(tables, job);
  }

  private static List<TableSpec> nodeTables(DataFile data, NodeTypes types, ImportJob job) {
    Header header = data.header();
    Set<String> found = new LinkedHashSet<>();
    scan(data, job, row -> found.add(types.learn(header, row)));
    int id = header.column(Header.ID);
    List<TableSpec> tables = new ArrayList<>();
    for (String type : found) {
      TableSpec spec = header.describe(TableSpec.ofNodes(type, data.file()));
      spec.opener = () -> data.open(job, row -> types.of(header, row, id).equals(type));
      tables.add(spec);
    }
    return tables;
  }

  private static Collection<Share> shares(DataFile data, NodeTypes types, ImportJob job) {
    int named = data.header().column(Header.TYPE);
    String stem = DataFile.stem(data.header().file());
    Function<TableSource, Ends> endsOf = endsOf(data.header(), types);
    Map<Ends, Share> shares = new LinkedHashMap<>();
    scan(
        data,
        job,
        row -> {
          Set<String> names =
              shares.computeIfAbsent(
                      endsOf.apply(row), ends -> new Share(data, ends, new LinkedHashSet<>()))
                  .names;
          if (named >= 0 && row.cell(named).isEmpty()) {
            throw row.error(named, "the relationship has no type. Fill it in");
          }
          if (names.size() < 2) {
            names.add(
                named >= 0
                    ? row.cell(named).toString()
                    : stem.isEmpty() ? Relation.DEFAULT.name() : stem);
          }
        });
    return shares.values();
  }

  /** Where some file mixes relationship types, all between those node types are read as one. */
  private static TableSpec edgeTable(Share share, boolean mixed, NodeTypes types, ImportJob job) {
    Header header = share.data.header();
    int named = mixed ? header.column(Header.TYPE) : -1;
    Relation relation =
        new Relation(
            share.ends.source,
            named < 0 ? share.names.iterator().next() : ":TYPE",
            share.ends.destination);
    TableSpec spec = header.describe(TableSpec.ofEdges(relation, share.data.file()));
    spec.relationColumn = named < 0 ? null : Integer.toString(named + 1);
    Function<TableSource, Ends> endsOf = endsOf(header, types);
    spec.opener = () -> share.data.open(job, row -> endsOf.apply(row).equals(share.ends));
    return spec;
  }

  private static Function<TableSource, Ends> endsOf(Header header, NodeTypes types) {
    int start = header.column(Header.START);
    int end = header.column(Header.END);
    return row -> new Ends(types.of(header, row, start), types.of(header, row, end));
  }

  private static void scan(DataFile data, ImportJob job, Consumer<TableSource> action) {
    try (TableSource table = data.open(job, row -> true)) {
      for (TableScan rows = new TableScan(table, job); rows.next(); ) {
        action.accept(table);
      }
    }
  }
}
