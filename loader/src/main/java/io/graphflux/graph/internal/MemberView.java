package io.graphflux.graph.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.Columns;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Search;
import io.graphflux.memory.internal.Space;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;

/** Gives the graphs of a list, each as views of the list's columns, with ids that count from 0. */
public final class MemberView {
  private final Graph union;
  private final Members members;

  /** Whether each split's ids rise, so that a graph finds its own without reading all. */
  private final Map<Column, Boolean> rising = new ConcurrentHashMap<>();

  public MemberView(Graph union, Members members) {
    this.union = union;
    this.members = members;
  }

  /** The caller pins the list's lifetime. */
  public Graph get(int index) {
    Map<String, NodeSet> nodes = new LinkedHashMap<>();
    union
        .nodeSets()
        .forEach(
            (type, set) -> {
              if (members.has(type, index)) {
                Frame frame = slice(set.columns(), members, type, index);
                Column keys = frame.columns().get(Names.KEY);
                nodes.put(
                    type,
                    new NodeSet(
                        frame,
                        splitsWithin(set.splits(), members.start(type, index), frame.length()),
                        keys == null ? null : KeyIndex.build(keys, Space.COLLECTED)));
              }
            });
    Map<Relation, EdgeSet> edges = new LinkedHashMap<>();
    union
        .edgeSets()
        .forEach(
            (relation, set) -> {
              if (members.has(relation, index)) {
                Frame frame = slice(set.columns(), members, relation, index);
                Adjacency.Bounds bounds =
                    new Adjacency.Bounds(
                        relation,
                        Messages.named(nodes, relation.source(), "node type").count(),
                        Messages.named(nodes, relation.destination(), "node type").count(),
                        frame.length());
                edges.put(
                    relation,
                    new EdgeSet(
                        frame,
                        new Adjacency(
                            bounds,
                            () -> localEdges(set.adjacency().coo(), members, bounds, index),
                            null,
                            Space.COLLECTED),
                        splitsWithin(
                            set.splits(), members.start(relation, index), frame.length())));
              }
            });
    return Graph.viewOf(union, nodes, edges);
  }

  private static Frame slice(Frame frame, Members members, Object type, int index) {
    long from = members.start(type, index);
    long to = members.start(type, index + 1);
    if (from < 0 || to < from || to > frame.length()) {
      throw Members.damaged(index);
    }
    Map<String, Column> columns = new LinkedHashMap<>(frame.columns());
    columns.replaceAll((name, column) -> Columns.slice(column, from, to));
    return Frame.of(to - from, columns);
  }

  private Map<String, Column> splitsWithin(Map<String, Column> all, long first, long count) {
    Map<String, Column> splits = new LinkedHashMap<>(all);
    splits.replaceAll(
        (name, column) -> {
          Rows ids = column.rows();
          LongStream places =
              rising.computeIfAbsent(column, absent -> rises(ids))
                  ? LongStream.range(countBelow(ids, first), countBelow(ids, first + count))
                  : LongStream.range(0, ids.count());
          LongStream local =
              places.map(place -> ids.integer(place) - first).filter(id -> id >= 0 && id < count);
          return ids.width() == Long.BYTES
              ? Column.of(local.toArray())
              : Column.of(local.mapToInt(Math::toIntExact).toArray());
        });
    return splits;
  }

  private static boolean rises(Rows ids) {
    return LongStream.range(1, ids.count()).allMatch(i -> ids.integer(i - 1) <= ids.integer(i));
  }

  private static long countBelow(Rows risingIds, long bound) {
    return Search.first(0, risingIds.count(), place -> risingIds.integer(place) >= bound);
  }

  private static EdgeList localEdges(
      EdgeList all, Members members, Adjacency.Bounds bounds, int index) {
    Relation relation = bounds.relation();
    long first = members.start(relation, index);
    return new EdgeList(
        localIds(
            all.sources(),
            first,
            bounds.edgeCount(),
            members.start(relation.source(), index),
            bounds.sourceCount(),
            index),
        localIds(
            all.destinations(),
            first,
            bounds.edgeCount(),
            members.start(relation.destination(), index),
            bounds.destinationCount(),
            index));
  }

  private static Rows localIds(
      Rows ids, long firstEdge, long edges, long firstNode, int nodes, int index) {
    Rows local = Rows.allocate(Space.COLLECTED, edges, Integer.BYTES);
    for (long edge = 0; edge < edges; edge++) {
      long id = ids.integer(firstEdge + edge) - firstNode;
      if (id < 0 || id >= nodes) {
        throw Members.damaged(index);
      }
      local.putInteger(edge, id);
    }
    return local;
  }
}
