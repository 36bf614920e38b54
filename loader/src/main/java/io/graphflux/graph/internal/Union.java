package io.graphflux.graph.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.Columns;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.LongStream;

/** Joins graphs into one, graph after graph, which is how a list is held. */
public final class Union {
  private final List<Graph> graphs;
  private final GraphBuilder builder;
  private final Space space;
  private final Map<String, Column> ptr = new LinkedHashMap<>();
  private final Map<String, Column> present = new LinkedHashMap<>();

  private Union(List<Graph> graphs, GraphBuilder builder, Space space) {
    this.graphs = graphs;
    this.builder = builder;
    this.space = space;
  }

  /**
   * Copies the graphs, whose lifetimes the caller has pinned, into a builder.
   *
   * @return where each graph lies, with no columns, labels or splits
   */
  public static Members join(List<Graph> graphs, GraphBuilder builder, Space space) {
    Union union = new Union(graphs, builder, space);
    graphs.stream()
        .flatMap(graph -> graph.nodeSets().keySet().stream())
        .distinct()
        .forEach(union::addNodes);
    graphs.stream()
        .flatMap(graph -> graph.edgeSets().keySet().stream())
        .distinct()
        .forEach(union::addEdges);
    return new Members(
        Frame.of(graphs.size(), Map.of()), Map.of(), Map.of(), union.ptr, union.present);
  }

  private void addNodes(String type) {
    List<Optional<NodeSet>> sets =
        graphs.stream().map(graph -> Optional.ofNullable(graph.nodeSets().get(type))).toList();
    long[] starts =
        place(
            type,
            sets.stream().map(set -> set.map(NodeSet::columns)).toList(),
            (name, column) -> builder.nodeColumn(type, name, column));
    if (starts[graphs.size()] > NodeSet.MOST_NODES) {
      throw new IllegalArgumentException(
          "The graphs have more than "
              + Messages.count(NodeSet.MOST_NODES)
              + " nodes of type "
              + Messages.quote(type)
              + " in all.");
    }
    builder.nodes(type, (int) starts[graphs.size()]);
    builder.splits(
        type,
        joinSplits(
            sets.stream().map(set -> set.map(NodeSet::splits)).toList(),
            starts,
            ids -> Column.of(ids.mapToInt(Math::toIntExact).toArray())));
  }

  private static Map<String, Column> joinSplits(
      List<Optional<Map<String, Column>>> byGraph,
      long[] starts,
      Function<LongStream, Column> toColumn) {
    Map<String, LongStream.Builder> joined = new LinkedHashMap<>();
    for (int g = 0; g < byGraph.size(); g++) {
      long first = starts[g];
      byGraph
          .get(g)
          .orElse(Map.of())
          .forEach(
              (name, ids) ->
                  Arrays.stream(ids.toLongArray())
                      .map(id -> first + id)
                      .forEach(joined.computeIfAbsent(name, absent -> LongStream.builder())));
    }
    Map<String, Column> splits = new LinkedHashMap<>();
    joined.forEach((name, ids) -> splits.put(name, toColumn.apply(ids.build())));
    return splits;
  }

  private void addEdges(Relation relation) {
    List<Optional<EdgeSet>> sets =
        graphs.stream().map(graph -> Optional.ofNullable(graph.edgeSets().get(relation))).toList();
    long[] starts =
        place(
            relation,
            sets.stream().map(set -> set.map(EdgeSet::columns)).toList(),
            (name, column) -> builder.edgeColumn(relation, name, column));
    builder.edges(
        relation,
        ends(sets, starts, relation.source(), EdgeList::sources),
        ends(sets, starts, relation.destination(), EdgeList::destinations));
    builder.splits(
        relation,
        joinSplits(
            sets.stream().map(set -> set.map(EdgeSet::splits)).toList(),
            starts,
            ids -> Column.of(ids.toArray())));
  }

  private Column ends(
      List<Optional<EdgeSet>> sets, long[] starts, String type, Function<EdgeList, Rows> end) {
    Rows all = Rows.allocate(space, starts[graphs.size()], Integer.BYTES);
    Column firstNodes = requireNonNull(ptr.get(type));
    for (int g = 0; g < sets.size(); g++) {
      if (starts[g + 1] > starts[g]) {
        Rows local = end.apply(sets.get(g).orElseThrow().adjacency().checkedCoo());
        long firstNode = firstNodes.getLong(g);
        for (long edge = 0; edge < local.count(); edge++) {
          all.putInteger(starts[g] + edge, firstNode + local.integer(edge));
        }
      }
    }
    return new Column(ColumnType.of(ElementType.INT32), all, builder.lifetime(), null);
  }

  /** Records where each graph's rows of a type lie, and joins their columns. */
  private long[] place(
      Object type, List<Optional<Frame>> frames, BiConsumer<String, Column> addColumn) {
    long[] starts = new long[frames.size() + 1];
    boolean[] has = new boolean[frames.size()];
    Map<String, ColumnType> types = new LinkedHashMap<>();
    for (int g = 0; g < frames.size(); g++) {
      has[g] = frames.get(g).isPresent();
      starts[g + 1] = starts[g] + frames.get(g).map(Frame::length).orElse(0L);
    }
    // A graph with no rows of the type need not agree with the others.
    frames.stream()
        .flatMap(Optional::stream)
        .sorted(Comparator.comparing(frame -> frame.length() == 0))
        .forEach(
            frame ->
                frame
                    .columns()
                    .forEach((name, column) -> types.merge(name, column.type(), Union::covering)));
    types.forEach(
        (name, columnType) ->
            addColumn.accept(
                name,
                Columns.concat(
                    space, builder.lifetime(), columnType, parts(type, name, columnType, frames))));
    ptr.put(type.toString(), Column.of(starts));
    if (frames.contains(Optional.empty())) {
      present.put(type.toString(), Column.of(has));
    }
    return starts;
  }

  /** The first type, with a dimSize above the values of both. */
  private static ColumnType covering(ColumnType first, ColumnType other) {
    return first.asIndex(
        Math.min(first.dimSize(), other.dimSize()) < 0
            ? -1
            : Math.max(first.dimSize(), other.dimSize()),
        false);
  }

  private static List<Column> parts(
      Object type, String name, ColumnType columnType, List<Optional<Frame>> frames) {
    List<Column> parts = new ArrayList<>();
    for (int g = 0; g < frames.size(); g++) {
      Frame frame = frames.get(g).orElse(null);
      if (frame != null && frame.length() > 0) {
        Column part = frame.columns().get(name);
        if (part == null || !part.type().asIndex(-1, false).equals(columnType.asIndex(-1, false))) {
          throw new IllegalArgumentException(
              "Graph "
                  + g
                  + " lacks the column "
                  + Messages.quote(name)
                  + " of "
                  + columnType
                  + " that others have for "
                  + type
                  + ". In a list, a type has the same columns in every graph.");
        }
        parts.add(part);
      }
    }
    return parts;
  }
}
