package io.graphflux.files.internal.dgl;

import io.graphflux.files.internal.ColumnNames;
import io.graphflux.files.internal.Splits;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import io.graphflux.split.Masks;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Turns a list's columns, splits and labels into what DGL can hold, and reports each difference.
 */
final class DglContents {
  private final GraphList graphs;
  private final Consumer<String> notices;

  DglContents(GraphList graphs, Consumer<String> notices) {
    this.graphs = graphs;
    this.notices = notices;
  }

  /** All graphs as one, with no text and with masks for splits. */
  Graph union() {
    Map<String, NodeSet> nodes = new LinkedHashMap<>(graphs.union().nodeSets());
    nodes.replaceAll(
        (type, set) -> {
          Map<String, Column> columns = tensors(type, set.columns().columns());
          set.splits().forEach((name, ids) -> addMask(columns, type, name, ids, set.count()));
          return new NodeSet(Frame.of(set.count(), columns), Map.of(), null);
        });
    Map<Relation, EdgeSet> edges = new LinkedHashMap<>(graphs.union().edgeSets());
    edges.replaceAll(
        (relation, set) -> {
          long count = set.columns().length();
          Map<String, Column> columns = tensors(relation, set.columns().columns());
          set.splits().forEach((name, ids) -> addMask(columns, relation, name, ids, count));
          return new EdgeSet(Frame.of(count, columns), set.adjacency());
        });
    return Graph.viewOf(graphs.union(), nodes, edges);
  }

  /** The list's labels, and then its columns and splits. */
  Map<String, Column> labels() {
    Map<String, Column> labels = tensors("the labels", graphs.labels());
    tensors("the graphs", graphs.columns().columns())
        .forEach(
            (name, column) ->
                add(
                    labels,
                    name,
                    column,
                    "Column " + Messages.quote(name) + " of the graphs",
                    "label"));
    graphs
        .members()
        .splits()
        .forEach(
            (name, ids) ->
                add(
                    labels,
                    name + "_idx",
                    Column.of(ids.toLongArray()),
                    "Split " + Messages.quote(name),
                    "label"));
    return labels;
  }

  private void addMask(
      Map<String, Column> columns, Object type, String split, Column ids, long count) {
    String name = split + DglLayout.MASK_SUFFIX;
    Column existing = columns.get(name);
    boolean isThere =
        existing != null
            && existing.type().element().isInteger()
            && existing.type().width() == 1
            && Arrays.equals(Splits.ofMask(existing), ids.toIntArray());
    if (!isThere) {
      add(
          columns,
          name,
          Masks.of(ids, count),
          "Split " + Messages.quote(split) + " of " + type,
          "mask");
    }
  }

  private void add(
      Map<String, Column> columns, String wanted, Column column, String what, String kind) {
    String name = ColumnNames.firstFree(wanted, each -> !columns.containsKey(each));
    columns.put(name, column);
    notices.accept(what + " is written as the " + kind + " " + Messages.quote(name) + ".");
  }

  private Map<String, Column> tensors(Object owner, Map<String, Column> columns) {
    Map<String, Column> kept = new LinkedHashMap<>();
    columns.forEach(
        (name, column) -> {
          ColumnType type = column.type();
          String what = Messages.quote(name) + " of " + owner;
          if (type.element() == ElementType.TEXT) {
            notices.accept("DGL holds no text, so " + what + " is left out.");
            return;
          }
          kept.put(name, column);
          if (type.element() == ElementType.BOOL) {
            notices.accept("DGL's files hold no booleans, so " + what + " is written as uint8.");
          }
          if (type.recipe().isPresent()) {
            notices.accept("DGL holds no recipe, so " + what + " is written as it is now.");
          }
          if (!type.classes().isEmpty()) {
            notices.accept("DGL holds no class names, so those of " + what + " are left out.");
          }
          if (type.timeUnit().isPresent()) {
            notices.accept(
                "DGL holds no time unit, so "
                    + what
                    + ", "
                    + type
                    + ", is written as plain numbers.");
          }
        });
    return kept;
  }
}
