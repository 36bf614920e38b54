package io.graphflux.files.internal.dglcsv;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.files.MissingNodes;
import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.dglcsv.MetaYaml.Part;
import io.graphflux.files.internal.table.TableImporter;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A {@code meta.yaml}, or its folder. */
public final class DglCsvFormat implements Format {
  private static final String META = "meta.yaml";

  @Override
  public String name() {
    return "a DGL CSV dataset";
  }

  @Override
  public boolean recognises(Path source) {
    return Files.isRegularFile(metaOf(source)) && Folders.nameOf(metaOf(source)).equals(META);
  }

  private static Path metaOf(Path source) {
    return Files.isDirectory(source) ? source.resolve(META) : source;
  }

  @Override
  public void read(Path source, ImportJob job) {
    MetaYaml meta = MetaYaml.read(metaOf(source));
    Part graphData = meta.graphs();
    Set<String> known = graphData == null ? new HashSet<>() : readGraphIds(graphData, job);
    Map<String, NodeOrder> orders = new LinkedHashMap<>();
    meta.nodes()
        .forEach(
            (type, part) ->
                orders.put(
                    type,
                    new NodeOrder(part, graph -> graphData == null || known.contains(graph), job)));
    orders.values().forEach(order -> known.addAll(order.graphsNamed()));
    List<String> graphs = graphData == null ? NodeOrder.sorted(known) : List.copyOf(known);
    orders.values().forEach(order -> order.arrange(graphs));

    boolean isList = graphs.size() > 1 || graphData != null;
    if (isList && job.options().missingNodes == MissingNodes.ADD) {
      throw new GraphFluxException(
          source
              + " is a list of graphs, to which "
              + Setting.MISSING_NODES.to("add")
              + " does not apply. Pass error or drop.");
    }
    List<TableSpec> tables = new ArrayList<>();
    meta.nodes()
        .forEach(
            (type, part) -> {
              TableSpec keys = requireNonNull(orders.get(type)).keysTable(type, isList);
              TableSpec rows =
                  describe(TableSpec.ofNodes(type, part.file()), part, isList, known, job);
              rows.keys = keys.keys;
              tables.addAll(List.of(keys, rows));
            });
    meta.edges()
        .forEach(
            (relation, part) ->
                tables.add(
                    describe(TableSpec.ofEdges(relation, part.file()), part, isList, known, job)));
    TableImporter.read(tables, job);
    if (isList) {
      list(
          graphData == null
              ? Frame.of(graphs.size(), Map.of("graph_id", NodeOrder.column(graphs)))
              : TableImporter.readColumns(
                  describe(TableSpec.ofRows(graphData.file()), graphData, false, known, job), job),
          orders,
          job);
    }
  }

  /** The ids in the order of their rows. */
  private static Set<String> readGraphIds(Part part, ImportJob job) {
    Set<String> ids = new LinkedHashSet<>();
    try (DglTable table = new DglTable(part, job)) {
      while (table.next()) {
        if (!ids.add(table.graph())) {
          throw table.error(
              "graph " + Messages.quote(table.graph()) + " is listed twice. Keep one row for it");
        }
      }
    }
    return ids;
  }

  private static TableSpec describe(
      TableSpec spec, Part part, boolean isList, Set<String> graphs, ImportJob job) {
    try (DglTable table = new DglTable(part, job)) {
      table.describe(spec, job);
    }
    spec.opener = () -> new DglTable(part, job, isList, graphs::contains);
    return spec;
  }

  private static void list(Frame columns, Map<String, NodeOrder> orders, ImportJob job) {
    Map<String, Column> ptr = new LinkedHashMap<>();
    orders.forEach(
        (type, order) -> {
          ptr.put(type, order.ptr());
          job.builder().nodeColumn(type, Names.KEY, NodeOrder.column(order.ids()));
        });
    job.list(new Members(columns, Map.of(), Map.of(), ptr, Map.of()));
  }
}
