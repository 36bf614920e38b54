package io.graphflux.files.internal.dglcsv;

import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.dglcsv.MetaYaml.Part;
import io.graphflux.files.internal.table.OneColumn;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.frame.Column;
import io.graphflux.graph.internal.Names;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** One type's nodes in the order that DGL numbers them: by graph, and then by id. */
final class NodeOrder {
  private static final Pattern INTEGER = Pattern.compile("0|-?[1-9][0-9]{0,17}");

  private final Path file;
  private final Map<String, Set<String>> idsByGraph = new HashMap<>();
  private final List<String> ids = new ArrayList<>();
  private List<String> graphs = List.of();
  private long[] starts = {};

  NodeOrder(Part part, Predicate<String> isGraph, ImportJob job) {
    file = part.file();
    try (DglTable table = new DglTable(part, job, false, isGraph)) {
      for (BooleanSupplier next = table.scan(job); next.getAsBoolean(); ) {
        idsByGraph.computeIfAbsent(table.graph(), graph -> new HashSet<>()).add(table.nodeId());
      }
    }
  }

  /** By value if all are integers, and otherwise as text. */
  static List<String> sorted(Collection<String> ids) {
    return areIntegers(ids)
        ? ids.stream().mapToLong(Long::parseLong).sorted().mapToObj(Long::toString).toList()
        : ids.stream().sorted().toList();
  }

  static Column column(List<String> ids) {
    return areIntegers(ids)
        ? Column.of(ids.stream().mapToLong(Long::parseLong).toArray())
        : Column.of(ids);
  }

  private static boolean areIntegers(Collection<String> ids) {
    return ids.stream().allMatch(INTEGER.asMatchPredicate());
  }

  Set<String> graphsNamed() {
    return idsByGraph.keySet();
  }

  void arrange(List<String> order) {
    graphs = order;
    starts = new long[order.size() + 1];
    for (int graph = 0; graph < order.size(); graph++) {
      ids.addAll(sorted(idsByGraph.getOrDefault(order.get(graph), Set.of())));
      starts[graph + 1] = ids.size();
    }
    idsByGraph.clear();
  }

  List<String> ids() {
    return ids;
  }

  Column ptr() {
    return Column.of(starts);
  }

  /** A table of the keys alone. Read before the file, it fixes the nodes' ids. */
  TableSpec keysTable(String type, boolean isList) {
    TableSpec spec = TableSpec.ofNodes(type, file);
    spec.opener = () -> new OneColumn(file, Names.KEY, isList ? keysInList() : ids.iterator());
    boolean numbered =
        IntStream.range(0, ids.size()).allMatch(id -> ids.get(id).equals(Integer.toString(id)));
    spec.keys = numbered ? TableSpec.Keys.NUMBERED : TableSpec.Keys.INT64;
    return spec;
  }

  private Iterator<String> keysInList() {
    return IntStream.range(0, graphs.size())
        .boxed()
        .flatMap(
            graph ->
                ids.subList((int) starts[graph], (int) starts[graph + 1]).stream()
                    .map(id -> DglTable.keyInList(graphs.get(graph), id)))
        .iterator();
  }
}
