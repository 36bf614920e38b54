package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.table.ColumnBindings.Binding;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Relation;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads any number of node and edge tables into a job, streaming each once. */
public final class TableImporter {

  private final ImportJob job;
  private final Map<String, NodeCollector> nodes = new LinkedHashMap<>();
  private final Map<Relation, EdgeCollector> edges = new LinkedHashMap<>();

  private TableImporter(ImportJob job) {
    this.job = job;
  }

  /** Adds the tables' nodes and edges to the job's builder, and gives each node type's keys. */
  public static Map<String, KeyDictionary> read(List<TableSpec> tables, ImportJob job) {
    TableImporter importer = new TableImporter(job);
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
      ColumnSet columns = new ColumnSet();
      List<Binding> bindings =
          columns.join(table.path(), new ColumnBindings(spec, table, job).bindTheRest());
      long count = 0;
      for (TableScan rows = new TableScan(table, job); rows.next(); count++) {
        for (Binding binding : bindings) {
          binding.reader().read(table, binding.columns());
        }
      }
      return Frame.of(count, columns.finish(job));
    }
  }

  private void readNodes(TableSpec spec) {
    if (spec.nodeType != null) {
      try (TableSource table = spec.open(job)) {
        nodesOf(spec.nodeType).read(spec, table);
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
        edgesOf(spec.relation).read(spec, table);
      }
    }
  }

  private void finish() {
    nodes.values().forEach(type -> type.addTo(job.builder()));
    Set<Relation> added = new HashSet<>();
    for (EdgeCollector collector : edges.values()) {
      collector
          .finish()
          .forEach(
              (relation, table) -> {
                if (!added.add(relation)) {
                  throw new GraphFluxException(
                      "A relation column names "
                          + relation
                          + ", which another table has too. Give both tables the same relation.");
                }
                table.addTo(job.builder(), relation);
              });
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
