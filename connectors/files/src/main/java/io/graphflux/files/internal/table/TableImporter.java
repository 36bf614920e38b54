package io.graphflux.files.internal.table;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.EdgeTable;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.columnar.ColumnarTables;
import io.graphflux.files.internal.table.ColumnBindings.Binding;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Reads any number of node and edge tables into a job, streaming each once. */
public final class TableImporter {

  private final ImportJob job;
  private final Map<String, NodeCollector> nodes = new LinkedHashMap<>();
  private final Map<Relation, EdgeCollector> edges = new LinkedHashMap<>();

  private final Map<String, NodeCollector> listedTypes = new LinkedHashMap<>();
  private final boolean namesDefaultType;
  private @Nullable EdgeLayout firstSplit;
  private List<String> firstSplitNames = List.of();

  private TableImporter(List<TableSpec> tables, ImportJob job) {
    this.job = job;
    namesDefaultType =
        tables.stream().flatMap(TableSpec::typesNamed).anyMatch(Graph.DEFAULT_TYPE::equals);
  }

  /** Adds the tables' nodes and edges to the job's builder, and gives each node type's keys. */
  public static Map<String, KeyDictionary> read(List<TableSpec> tables, ImportJob job) {
    TableImporter importer = new TableImporter(tables, job);
    tables.forEach(table -> ColumnarTables.checkReader(table.file));
    tables.forEach(importer::readNodes);
    tables.forEach(importer::readEdges);
    if (importer.nodes.values().stream().allMatch(type -> type.keys().size() == 0)) {
      throw new GraphFluxException(
          tables.get(0).file
              + " has no rows, so there is no node. Check that it is the right file.");
    }
    importer.finish();
    Map<String, KeyDictionary> keys = new LinkedHashMap<>();
    importer.nodes.forEach((type, collector) -> keys.put(type, collector.keys()));
    return keys;
  }

  /** Reads a table that has no keys, such as a format's file with a line for each node. */
  public static Frame readColumns(TableSpec spec, ImportJob job) {
    try (TableSource table = spec.open(job)) {
      return readRows(table, new ColumnBindings(spec, table, job).bindTheRest(), List.of(), job);
    }
  }

  /** The columns that are listed as {@code keys} may have no empty cell. */
  static Frame readRows(TableSource table, List<Binding> given, List<Integer> keys, ImportJob job) {
    ColumnSet columns = new ColumnSet();
    List<Binding> bindings = columns.join(table.path(), given);
    long count = 0;
    for (BooleanSupplier next = table.scan(job); next.getAsBoolean(); count++) {
      keys.forEach(column -> NodeCollector.keyAt(table, column));
      bindings.forEach(binding -> binding.reader().read(table, binding.columns()));
    }
    return Frame.of(count, columns.finish(job));
  }

  private void readNodes(TableSpec spec) {
    if (spec.nodeType != null) {
      try (TableSource table = spec.open(job)) {
        listedTypes.computeIfAbsent(spec.nodeType, this::nodesOf).read(spec, table);
      }
    }
  }

  private void readEdges(TableSpec spec) {
    spec.foreignKeys.forEach(
        (column, relation) -> {
          try (TableSource table = spec.open(job)) {
            edgesOf(relation).readForeignKey(spec, table, column);
          }
        });
    if (spec.relation != null) {
      try (TableSource table = spec.open(job)) {
        // A small split shows too little of itself, so the first one decides for all.
        boolean isLikeFirst = spec.edgeSplit != null && table.names().equals(firstSplitNames);
        EdgeLayout layout =
            isLikeFirst ? requireNonNull(firstSplit) : EdgeLayout.of(spec, table, job);
        if (spec.edgeSplit != null && firstSplit == null) {
          firstSplit = layout;
          firstSplitNames = table.names();
        }
        spec.relation =
            spec.isUntyped ? relationOf(spec, spec.relation.name(), layout) : spec.relation;
        edgesOf(spec.relation).read(spec, table, layout);
      }
    }
  }

  private Relation relationOf(TableSpec spec, String name, EdgeLayout layout) {
    Relation plain = new Relation(Graph.DEFAULT_TYPE, name, Graph.DEFAULT_TYPE);
    if (listedTypes.isEmpty()) {
      return spec.probe(
          job,
          rows -> {
            EdgeLayout.checkOneType(rows, layout.source(), layout.destination());
            return plain;
          });
    }
    if (namesDefaultType) {
      return plain;
    }
    Relation relation = spec.probe(job, rows -> layout.relationAmong(listedTypes, name, rows));
    job.notice(spec.file + ": by its keys, the relation is " + relation + ".");
    return relation;
  }

  private void finish() {
    nodes.values().forEach(type -> type.addTo(job.builder()));
    Set<Relation> added = new HashSet<>();
    for (EdgeCollector collector : edges.values()) {
      for (Map.Entry<Relation, EdgeTable> each : collector.finish().entrySet()) {
        if (!added.add(each.getKey())) {
          throw new GraphFluxException(
              String.format(
                  "A relation column names %s, which another table has too. Give both tables the"
                      + " same relation.",
                  each.getKey()));
        }
        each.getValue().addTo(job.builder(), each.getKey());
      }
    }
  }

  private NodeCollector nodesOf(String type) {
    return nodes.computeIfAbsent(type, absent -> new NodeCollector(type, job));
  }

  private EdgeCollector edgesOf(Relation relation) {
    return edges.computeIfAbsent(
        relation,
        absent ->
            new EdgeCollector(
                relation, nodesOf(relation.source()), nodesOf(relation.destination()), job));
  }
}
