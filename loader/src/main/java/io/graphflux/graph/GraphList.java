package io.graphflux.graph;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.Columns;
import io.graphflux.graph.internal.MemberView;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.graph.internal.Union;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Space;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Many graphs, with a frame that has a row for each, named label tensors of any length, and splits.
 * Immutable: each {@code with} method gives a new list, and closing either closes both.
 *
 * <p>The graphs may have different types, but a type has the same columns in all that have it.
 *
 * <p>Whoever opens or makes a list closes it, on the terms of {@link Graph}.
 *
 * <p>A list is held as the {@link #union} of its graphs, whose nodes a plan can sample by naming a
 * node type. Opening a stored list maps its files and reads nothing else, so the labels, or a few
 * graphs, cost only their own bytes.
 */
public final class GraphList implements AutoCloseable {
  private final Graph union;
  private final Members members;
  private final MemberView views;

  /** Views a graph as the list that it is, or else as a list of itself alone. */
  @Internal
  public GraphList(Graph graph) {
    union = graph;
    members = Objects.requireNonNullElseGet(graph.members(), () -> alone(graph));
    views = new MemberView(union, members);
  }

  /** Copies graphs into a list, which the caller closes. The graphs stay open. */
  public static GraphList of(List<Graph> graphs) {
    if (graphs.isEmpty()) {
      throw new IllegalArgumentException("A list has at least one graph.");
    }
    List<Lifetime> pinned = new ArrayList<>();
    try {
      for (Graph graph : graphs) {
        graph.lifetime().pin();
        pinned.add(graph.lifetime());
      }
      GraphBuilder builder = Graph.builder();
      Members members = Union.join(graphs, builder, Space.COLLECTED);
      pinned.stream().distinct().forEach(lifetime -> lifetime.checkFiles(FileCheck.READ));
      return new GraphList(builder.members(members).build());
    } finally {
      pinned.forEach(Lifetime::unpin);
    }
  }

  private static Members alone(Graph graph) {
    Map<String, Column> ptr = new LinkedHashMap<>();
    graph
        .nodeSets()
        .forEach((type, nodes) -> ptr.put(type, Column.of(new long[] {0, nodes.count()})));
    graph
        .edgeSets()
        .forEach(
            (relation, edges) ->
                ptr.put(relation.toString(), Column.of(new long[] {0, edges.columns().length()})));
    return new Members(Frame.of(1, Map.of()), Map.of(), Map.of(), ptr, Map.of());
  }

  public int size() {
    return members.count();
  }

  /**
   * One graph. Its numeric columns are views of the list's; its text, and its edges numbered from
   * 0, are copied. It is valid until the list closes, and needs no closing.
   */
  public Graph get(int index) {
    if (index < 0 || index >= size()) {
      throw new IllegalArgumentException(
          "There is no graph " + index + ": the list has 0 to " + (size() - 1) + ".");
    }
    return union.lifetime().read(FileCheck.VALUE, () -> views.get(index));
  }

  /** The chosen graphs, as {@link #get} gives them. No other graph's columns are read. */
  public List<Graph> select(int... indices) {
    return Arrays.stream(indices).mapToObj(this::get).toList();
  }

  /** A row for each graph, such as its class {@code y}. */
  public Frame columns() {
    return members.columns();
  }

  /** The label tensors by name. Unlike {@link #columns}, they may have any number of rows. */
  public Map<String, Column> labels() {
    return members.labels();
  }

  /** The positions in the list of a split's graphs. */
  public Column split(String name) {
    return SplitNames.named(members.splits(), name);
  }

  /**
   * A copy of a split's graphs, in the split's order, which outlives this list. The split is named
   * in any letter case. The copy has those graphs' rows of the columns, and of each label that has
   * a row for each graph; other labels stay whole.
   */
  public GraphList subList(String split) {
    int[] chosen = split(split).toIntArray();
    if (chosen.length == 0) {
      throw new IllegalArgumentException(
          "Split " + Messages.quote(split) + " is empty, and a list has at least one graph.");
    }
    GraphList copy = of(select(chosen));
    return copy.with(
        new Members(
            Frame.of(chosen.length, rowsOf(chosen, columns().columns())),
            rowsOf(chosen, labels()),
            Map.of(),
            copy.members.ptr(),
            copy.members.present()));
  }

  private Map<String, Column> rowsOf(int[] graphs, Map<String, Column> columns) {
    Map<String, Column> taken = new LinkedHashMap<>(columns);
    taken.replaceAll(
        (name, column) ->
            column.length() == size()
                ? union
                    .lifetime()
                    .read(
                        FileCheck.READ,
                        () ->
                            Columns.take(
                                Space.COLLECTED,
                                Lifetime.COLLECTED,
                                column,
                                graphs.length,
                                row -> graphs[(int) row]))
                : column.copy());
    return taken;
  }

  /** All graphs as one, in which ids run on from graph to graph. Closing it closes the list. */
  public Graph union() {
    return union;
  }

  /** Adds or replaces a column with a row for each graph. */
  public GraphList withColumn(String name, Column column) {
    Names.checkColumn(name);
    return with(
        new Members(
            Frame.of(size(), plus(columns().columns(), name, column)),
            labels(),
            members.splits(),
            members.ptr(),
            members.present()));
  }

  /** Adds or replaces a label tensor. */
  public GraphList withLabel(String name, Column tensor) {
    Names.check("label", name);
    return with(
        new Members(
            columns(),
            plus(labels(), name, tensor),
            members.splits(),
            members.ptr(),
            members.present()));
  }

  /**
   * Adds or replaces a split, by positions in the list. Overlap with other splits is not checked.
   */
  public GraphList withSplit(String name, int... graphs) {
    return with(
        new Members(
            columns(),
            labels(),
            plus(members.splits(), name, Column.of(graphs)),
            members.ptr(),
            members.present()));
  }

  @Override
  public void close() {
    union.close();
  }

  @Internal
  public Members members() {
    return members;
  }

  private GraphList with(Members changed) {
    return new GraphList(union.toBuilder().members(changed).build());
  }

  private static Map<String, Column> plus(Map<String, Column> columns, String name, Column column) {
    Map<String, Column> more = new LinkedHashMap<>(columns);
    more.put(name, column.lifetime() == Lifetime.COLLECTED ? column : column.copy());
    return more;
  }
}
