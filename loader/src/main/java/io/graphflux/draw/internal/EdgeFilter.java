package io.graphflux.draw.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.Elements;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Adjacency;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.graph.internal.GroupOffsets;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Search;
import io.graphflux.memory.internal.Space;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Builds the {@link VisibleEdges} of a view. If the view hides no edge and orders them by id, they
 * are the graph's own arrays. Otherwise the visible edges are copied once, so that drawing among
 * them costs no more than any other draw.
 */
public final class EdgeFilter {
  private final EdgeView view;
  private final Compressed all;
  private final LongPredicate inVisibleSplit;
  private final LongUnaryOperator edgeTime;

  /** By entry. */
  private final LongUnaryOperator neighborTime;

  /** The visible entries of one owner, and their times. */
  private final LongList entries = new LongList();

  private final LongList times = new LongList();

  private EdgeFilter(Graph graph, EdgeView view, Compressed all, @Nullable String besideEdges) {
    this.view = view;
    this.all = all;
    EdgeSet edges = graph.edgeSet(view.relation());
    List<String> splits = view.splits();
    inVisibleSplit = splits == null ? edge -> true : membership(edges, splits, view.relation());
    edgeTime = timesOf(edges.columns(), view.time());
    neighborTime =
        besideEdges == null
            ? timesOf(graph.nodes(view.neighborType()), view.time())
                .compose(all.neighbors()::integer)
            : timesOf(edges.columns(), besideEdges).compose(all::edgeId);
  }

  public static VisibleEdges apply(Graph graph, EdgeView view) {
    return apply(graph, view, null);
  }

  /**
   * As above, for a shard, which lacks the neighbours' rows. The edge column {@code besideEdges}
   * then has the later of each edge's time and its neighbour's, which shows and ranks it alike.
   */
  public static VisibleEdges apply(Graph graph, EdgeView view, @Nullable String besideEdges) {
    Adjacency adjacency = graph.edgeSet(view.relation()).adjacency();
    Compressed all = view.outward() ? adjacency.csr() : adjacency.csc();
    int neighborCount = graph.nodeSet(view.neighborType()).count();
    if (view.splits() == null && view.time() == null) {
      return new VisibleEdges(view, all, null, neighborCount, adjacency.edgeCount());
    }
    AdjacencyFormat format = view.outward() ? AdjacencyFormat.CSR : AdjacencyFormat.CSC;
    if (adjacency.stored().contains(format)) {
      adjacency.verify(format);
    }
    return new EdgeFilter(graph, view, all, besideEdges).copy(neighborCount);
  }

  /** The times in a frame's column; without one, the earliest there is. */
  static LongUnaryOperator timesOf(Frame frame, @Nullable String column) {
    Column known = column == null ? null : frame.columns().get(column);
    return known == null ? row -> EdgeView.TIMELESS : Elements.integers(known);
  }

  public static GraphFluxException damagedSplit(String split, Part part, long id, long count) {
    return new GraphFluxException(
        "Split "
            + Messages.quote(split)
            + " is damaged: it has "
            + (part instanceof Part.Nodes nodes
                ? NodeSet.outOfRange(id, nodes.type(), count)
                : "id " + id + ", but there are " + count + " of " + part + ".")
            + " Split the graph again.");
  }

  /** Whether an edge is in any of these splits. */
  public static LongPredicate membership(EdgeSet edges, List<String> splits, Relation relation) {
    long count = edges.adjacency().edgeCount();
    long[] bits = new long[Math.toIntExact(count / Long.SIZE + 1)];
    for (String split : splits) {
      Rows ids = Messages.named(edges.splits(), split, "split").rows();
      for (long row = 0; row < ids.count(); row++) {
        long id = ids.integer(row);
        if (id < 0 || id >= count) {
          throw damagedSplit(split, new Part.Edges(relation), id, count);
        }
        bits[(int) (id / Long.SIZE)] |= 1L << id;
      }
    }
    return edge -> (bits[(int) (edge / Long.SIZE)] >>> edge & 1) != 0;
  }

  private VisibleEdges copy(int neighborCount) {
    GroupOffsets offsets = all.offsets().resized(this::select, Space.COLLECTED_HUGE);
    long count = offsets.integer(offsets.count() - 1);
    Rows neighbors = Rows.allocate(Space.COLLECTED_HUGE, count, Integer.BYTES);
    Rows edgeIds =
        Rows.allocate(
            Space.COLLECTED_HUGE,
            count,
            all.neighbors().count() <= Integer.MAX_VALUE ? Integer.BYTES : Long.BYTES);
    Rows entryTimes = view.byTime() ? Rows.allocate(Space.COLLECTED_HUGE, count, Long.BYTES) : null;
    long[] next = {0};
    all.offsets()
        .forEachGroup(
            (owner, start, end) -> {
              int visible = select(start, end);
              int[] order = entryTimes == null ? null : Search.order(times.array(), visible);
              for (int rank = 0; rank < visible; rank++) {
                int from = order == null ? rank : order[rank];
                long to = next[0]++;
                neighbors.putInteger(to, all.neighbors().integer(entries.get(from)));
                edgeIds.putInteger(to, all.edgeId(entries.get(from)));
                if (entryTimes != null) {
                  entryTimes.putInteger(to, times.get(from));
                }
              }
            });
    return new VisibleEdges(
        view,
        new Compressed(offsets, neighbors, edgeIds),
        entryTimes,
        neighborCount,
        all.neighbors().count());
  }

  private int select(long start, long end) {
    entries.resize(0);
    times.resize(0);
    for (long entry = start; entry < end; entry++) {
      long edge = all.edgeId(entry);
      long own = edgeTime.applyAsLong(edge);
      long neighbor = neighborTime.applyAsLong(entry);
      if (view.shows(own, neighbor) && inVisibleSplit.test(edge)) {
        entries.add(entry);
        times.add(view.timeOf(own, neighbor));
      }
    }
    return entries.size();
  }
}
