package io.graphflux.files.internal.neo;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.table.KeyDictionary;
import io.graphflux.files.internal.table.TableImporter;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.files.internal.text.TextBytes;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Messages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A folder of node and relationship files, or one relationship file. A first pass finds the types
 * in each file, and the importer then reads the file once for each node type, or pair of them.
 */
public final class BulkCsvFormat implements Format {
  /** The rows of a file that lead from one node type to another. */
  private record Ends(String source, String destination) {}

  /** {@code names} has the first two relationship types among the rows. */
  private record Share(DataFile data, Ends ends, Set<String> names) {}

  private final Dialect dialect;

  public BulkCsvFormat(Dialect dialect) {
    this.dialect = dialect;
  }

  @Override
  public String name() {
    return dialect.title;
  }

  @Override
  public boolean recognises(Path source) {
    return Files.isDirectory(source)
        ? Folders.has(source, dialect::hasHeader)
        : dialect.hasHeader(source)
            && (dialect == Dialect.NEPTUNE
                || TextBytes.firstLine(source)
                    .toLowerCase(Locale.ROOT)
                    .contains(":" + Field.START));
  }

  @Override
  public void read(Path source, ImportJob job) {
    List<DataFile> files =
        DataFile.pair(
            Files.isDirectory(source)
                ? Folders.list(source).stream().filter(dialect::mayRead).toList()
                : List.of(source),
            dialect,
            job);
    NodeTypes types = new NodeTypes(job);
    Map<TableSpec, Header> tables = new LinkedHashMap<>();
    files.stream()
        .filter(DataFile::holdsNodes)
        .forEach(
            data -> nodeTables(data, types, job).forEach(spec -> tables.put(spec, data.header())));
    List<Share> shares = new ArrayList<>();
    KeyDictionary edgeIds = new KeyDictionary();
    files.stream()
        .filter(data -> !data.holdsNodes())
        .forEach(data -> shares.addAll(shares(data, types, edgeIds, job)));
    Set<Ends> mixed =
        shares.stream()
            .filter(share -> share.names.size() > 1)
            .map(Share::ends)
            .collect(Collectors.toSet());
    shares.forEach(
        share ->
            tables.put(
                edgeTable(share, mixed.contains(share.ends), types, job), share.data.header()));
    if (tables.isEmpty()) {
      throw new GraphFluxException(
          source
              + " has headers and no rows. Import a folder in which the rows of NAME_header.csv are"
              + " in files whose names start with NAME.");
    }
    widenTypes(tables);
    TableImporter.read(List.copyOf(tables.keySet()), job);
  }

  /** Files of one node type or relation may give a property different types. One holds them all. */
  private static void widenTypes(Map<TableSpec, Header> tables) {
    Map<List<Object>, ColumnType> widest = new HashMap<>();
    // The first round finds each property's type, and the second gives it to the earlier files.
    for (int round = 0; round < 2; round++) {
      tables.forEach(
          (spec, header) ->
              spec.types.replaceAll(
                  (position, type) ->
                      widest.merge(
                          List.of(
                              Objects.requireNonNullElse(
                                  spec.relation, String.valueOf(spec.nodeType)),
                              header.fields().get(Integer.parseInt(position) - 1).name()),
                          type,
                          BulkCsvFormat::wider)));
    }
  }

  private static ColumnType wider(ColumnType one, ColumnType other) {
    if (one.equals(other)) {
      return one;
    }
    Set<ElementType> both = EnumSet.of(one.element(), other.element());
    if (both.contains(ElementType.TEXT)
        || both.contains(ElementType.BOOL)
        || !one.shape().equals(other.shape())) {
      return ColumnType.of(ElementType.TEXT);
    }
    return ColumnType.of(
        both.stream().allMatch(ElementType::isInteger) ? ElementType.INT64 : ElementType.FLOAT64,
        one.shape().stream().mapToInt(Integer::intValue).toArray());
  }

  private static List<TableSpec> nodeTables(DataFile data, NodeTypes types, ImportJob job) {
    Header header = data.header();
    Set<String> found = new LinkedHashSet<>();
    scan(data, job, row -> found.add(types.learn(header, row)));
    int id = header.column(Field.ID);
    List<TableSpec> tables = new ArrayList<>();
    for (String type : found) {
      TableSpec spec = header.describe(TableSpec.ofNodes(type, data.file()));
      spec.opener = () -> data.open(job, row -> types.of(header, row, id).equals(type));
      tables.add(spec);
    }
    return tables;
  }

  private Collection<Share> shares(
      DataFile data, NodeTypes types, KeyDictionary edgeIds, ImportJob job) {
    int edgeId = data.header().column(Field.EDGE_ID);
    int named = data.header().column(Field.TYPE);
    String stem = dialect == Dialect.NEO4J ? DataFile.stem(data.header().file()) : "";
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
          // Neptune would merge such rows into one edge.
          int known = edgeIds.size();
          if (edgeId >= 0 && edgeIds.add(row.cell(edgeId)) < known) {
            throw row.error(
                edgeId,
                "edge "
                    + Messages.quote(row.cell(edgeId))
                    + " is listed twice. Keep one row for it, or take the column out");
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
    int named = mixed ? header.column(Field.TYPE) : -1;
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
    int start = header.column(Field.START);
    int end = header.column(Field.END);
    return row -> new Ends(types.of(header, row, start), types.of(header, row, end));
  }

  private static void scan(DataFile data, ImportJob job, Consumer<TableSource> action) {
    try (TableSource table = data.open(job, row -> true)) {
      for (BooleanSupplier next = table.scan(job); next.getAsBoolean(); ) {
        action.accept(table);
      }
    }
  }
}
