package io.graphflux.graph;

import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.internal.Adjacency;
import io.graphflux.graph.internal.EdgeList;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A relation while its graph is being built. */
final class EdgeDraft extends TypeDraft {
  private final Relation relation;

  private @Nullable Adjacency built;
  private @Nullable EdgeList ends;

  EdgeDraft(Relation relation) {
    this.relation = relation;
  }

  EdgeDraft(Relation relation, EdgeSet base) {
    this(relation);
    columns.putAll(base.columns().columns());
    splits.putAll(base.splits());
    splitEnds.putAll(base.splitEnds());
    built = base.adjacency();
  }

  void connect(Column sources, Column destinations) {
    if (!holdsIds(sources)
        || !holdsIds(destinations)
        || sources.length() != destinations.length()) {
      throw new IllegalArgumentException(
          "The ends of "
              + relation
              + " must be int32 or int64 columns of one length, unlike "
              + sources
              + " and "
              + destinations
              + ".");
    }
    ends = new EdgeList(sources.rows(), destinations.rows());
    if (built != null) {
      replaceSplits(Map.of());
    }
    built = null;
  }

  /** The largest id of this node type among the edges, or -1. */
  long largestId(String type) {
    if (ends == null) {
      return -1;
    }
    return Math.max(
        relation.source().equals(type) ? largest(ends.sources()) : -1,
        relation.destination().equals(type) ? largest(ends.destinations()) : -1);
  }

  EdgeSet build(int sourceCount, int destinationCount, Space space) {
    if (built != null) {
      return new EdgeSet(
          Frame.of(built.edgeCount(), columns), built, checkedSplits(built.edgeCount()), splitEnds);
    }
    if (ends == null) {
      throw new IllegalArgumentException(
          "Relation " + relation + " has columns, but its edges were not given.");
    }
    Frame frame = Frame.of(ends.count(), columns);
    Adjacency.Bounds bounds =
        new Adjacency.Bounds(relation, sourceCount, destinationCount, ends.count());
    EdgeList edges = ends;
    return new EdgeSet(
        frame,
        new Adjacency(bounds, () -> edges, edges.checkAndHash(bounds), space),
        checkedSplits(ends.count()),
        splitEnds);
  }

  private Map<String, Column> checkedSplits(long count) {
    splits.forEach(
        (name, ids) -> {
          for (long i = 0; i < ids.length(); i++) {
            long id = ids.rows().integer(i);
            if (id < 0 || id >= count) {
              throw new IllegalArgumentException(
                  "Split "
                      + Messages.quote(name)
                      + " has edge id "
                      + id
                      + ", but "
                      + relation
                      + " has "
                      + count
                      + " edges.");
            }
          }
        });
    return splits;
  }

  private static boolean holdsIds(Column column) {
    ElementType element = column.type().element();
    return column.type().width() == 1
        && (element == ElementType.INT32 || element == ElementType.INT64);
  }

  private static long largest(Rows ids) {
    return LongStream.range(0, ids.count()).map(ids::integer).max().orElse(-1);
  }
}
