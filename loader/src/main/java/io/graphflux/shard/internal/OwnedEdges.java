package io.graphflux.shard.internal;

import io.graphflux.draw.internal.Drawing;
import io.graphflux.draw.internal.Draws;
import io.graphflux.draw.internal.EdgeFilter;
import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.EdgeWeights;
import io.graphflux.draw.internal.Entries;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.draw.internal.Hop;
import io.graphflux.draw.internal.StoredGroup;
import io.graphflux.draw.internal.VisibleEdges;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.Elements;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.GroupOffsets;
import io.graphflux.memory.internal.Rows;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The edges of one shard's nodes through a view. Node ids and edge ids are the graph's, in and out.
 */
final class OwnedEdges {
  private final ShardLayout layout;
  private final int shard;
  private final EdgeView view;
  private final EdgeView local;
  private final Graph store;
  private final GroupOffsets offsets;

  /** By the store's edge, or if {@link #idsByOwner} the first of each node's. */
  private final Rows ids;

  private final boolean idsByOwner;
  private @Nullable Prepared prepared;
  private volatile long copiedBytes;

  private record Prepared(Entries entries, @Nullable EdgeWeights weights) {}

  OwnedEdges(ShardLayout layout, int shard, EdgeView view, Graph store) {
    this.layout = layout;
    this.shard = shard;
    this.view = view;
    this.store = store;
    local = layout.localView(view);
    offsets = store.edgeSet(local.relation()).adjacency().csc().offsets();
    Frame owners = store.nodes(local.ownerType());
    idsByOwner = owners.columns().containsKey(ShardLayout.ID);
    ids = (idsByOwner ? owners : store.edges(local.relation())).column(ShardLayout.ID).rows();
  }

  Draws draw(Hop hop, Frontier frontier) {
    Prepared ready = prepared();
    Draws draws = new Draws();
    Drawing.draw(ready.entries, ready.weights, hop, frontier, draws);
    long[] edges = draws.edgeIds().array();
    if (!idsByOwner) {
      ids.readIntegers(edges, draws.edgeIds().size(), edges, 0);
    }
    for (int i = 0, at = 0; idsByOwner && hop.edgeIds() && i < draws.counts().size(); i++) {
      long shift = shiftOf(layout.localRow(frontier.nodeIds()[i]));
      for (int end = at + draws.counts().array()[i]; at < end; at++) {
        edges[at] += shift;
      }
    }
    return draws;
  }

  boolean[] test(int[] owners, int[] neighbors, long[] latest) {
    return Drawing.test(prepared().entries, owners, neighbors, latest);
  }

  long copiedBytes() {
    return copiedBytes;
  }

  private long shiftOf(long ownerRow) {
    return ids.integer(ownerRow) - offsets.integer(ownerRow);
  }

  private synchronized Prepared prepared() {
    if (prepared == null) {
      VisibleEdges visible = EdgeFilter.apply(store, local.unweighted(), layout.neighborTime(view));
      store
          .preloader()
          .expect(List.of(visible.groups().offsets().rows(), visible.groups().neighbors(), ids));
      copiedBytes = visible.copiedBytes();
      String weight = local.weight();
      prepared = new Prepared(new ByGraphId(visible), weight == null ? null : weights(weight));
    }
    return prepared;
  }

  private EdgeWeights weights(String name) {
    Column column = store.edges(local.relation()).column(name);
    offsets.forEachGroup(
        (owner, start, end) -> {
          for (long edge = start; edge < end; edge++) {
            EdgeWeights.checked(
                view.relation(),
                idsByOwner ? edge + shiftOf(owner) : ids.integer(edge),
                Elements.number(column, edge));
          }
        });
    return new EdgeWeights.OfColumn(name, column);
  }

  /** Takes owners by their ids in the graph, which key their draws. */
  private final class ByGraphId implements Entries {
    private final VisibleEdges visible;

    ByGraphId(VisibleEdges visible) {
      this.visible = visible;
    }

    @Override
    public EdgeView view() {
      return view;
    }

    @Override
    public int readBounds(Frontier frontier, int first, int count, long[] bounds) {
      int[] rows = new int[count];
      for (int i = 0; i < count; i++) {
        int node = frontier.nodeIds()[first + i];
        rows[i] = layout.localRow(node);
        if (node < 0 || layout.rowAt(shard, rows[i]) != node) {
          throw new IllegalArgumentException("Node " + node + " is not of shard " + shard + ".");
        }
      }
      visible.readBounds(rows, 0, count, bounds);
      return count;
    }

    @Override
    public @Nullable StoredGroup storedGroup(long entry) {
      return visible.storedGroup(entry);
    }

    @Override
    public long time(long entry) {
      return visible.time(entry);
    }

    @Override
    public int touch(long[] bounds, int from, int to) {
      return visible.touch(bounds, from, to);
    }

    @Override
    public int touch(long first, long end) {
      return visible.touch(first, end);
    }

    @Override
    public int readNeighbors(long first, long end, long[] into) {
      return visible.readNeighbors(first, end, into);
    }

    @Override
    public void readNeighbors(long[] entries, int count, int[] into, int at) {
      visible.readNeighbors(entries, count, into, at);
    }

    @Override
    public void readEdgeIds(long[] entries, int count, long[] edgeIds, int at) {
      visible.readEdgeIds(entries, count, edgeIds, at);
    }
  }
}
