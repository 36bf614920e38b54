package io.graphflux.sample.internal.subgraph;

import io.graphflux.GraphFluxException;
import io.graphflux.draw.internal.Draws;
import io.graphflux.draw.internal.Exclusions;
import io.graphflux.draw.internal.Expansion;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.draw.internal.Hop;
import io.graphflux.draw.internal.ReachedNodeFilter;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.sample.internal.gather.Draft;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The edges of one relation that a batch has drawn, as local indices, grouped by destination. */
final class SampledEdges {
  /** A run of this length is written for every node, which spares most of them a loop. */
  private static final int RUN = 8;

  /** All edges of so many nodes are read at once, of which a subgraph may keep few. */
  private static final int NODES_AT_ONCE = 1024;

  private final SampledNodes sourceNodes;
  private final SampledNodes destinationNodes;
  private final Draws draws;
  private final IntList destinations = new IntList();
  private final IntList perHop = new IntList();

  /** How many of the edges have their sources as local indices yet. */
  private int relabelled;

  /** Other relations may use {@code counts} between any two calls. */
  SampledEdges(SampledNodes sourceNodes, SampledNodes destinationNodes, IntList counts) {
    draws = new Draws(counts, new IntList(), new LongList());
    this.sourceNodes = sourceNodes;
    this.destinationNodes = destinationNodes;
  }

  /** Valid until the next start. */
  Draft.Edges edges() {
    return new Draft.Edges(draws.neighbors(), destinations, draws.edgeIds(), perHop);
  }

  void start() {
    truncate(0);
    relabelled = 0;
    perHop.resize(0);
  }

  /** The draw for the nodes that the hop before reached, unless there is nothing to draw. */
  Optional<Expansion> nextHop(
      FollowedRelation followed,
      Hop hop,
      Frontier.@Nullable Spans spans,
      Exclusions excluded,
      IntList counts) {
    counts.resize(0);
    int index = perHop.size();
    Frontier frontier =
        destinationNodes.frontier(
            destinationNodes.startOf(index), destinationNodes.startOf(index + 1), spans, excluded);
    return hop.fanout() == 0 || frontier.from() == frontier.to()
        ? Optional.empty()
        : Optional.of(
            new Expansion(
                followed.edges(),
                hop,
                frontier,
                new Draws(counts, draws.neighbors(), draws.edgeIds())));
  }

  /** Takes in the counts of that draw, which are then free again. */
  void drawn(IntList counts) {
    addDestinations(destinationNodes.startOf(perHop.size()), counts);
  }

  void endHop() {
    sourceNodes.relabel(draws.neighbors(), relabelled, destinationNodes, destinations);
    perHop.add(destinations.size() - relabelled);
    relabelled = destinations.size();
  }

  /** Takes all edges of whole graphs, each of which must stay inside its graph. */
  private void collate(FollowedRelation followed, Hop hop) {
    drawFor(
        followed,
        hop,
        destinationNodes.frontier(0, destinationNodes.nodeIds.size(), null, Exclusions.NONE));
    RangeIndex owners = destinationNodes.ranges();
    int[] counts = draws.counts().array();
    boolean inside = true;
    for (int row = 0, node = 0, edge = 0; row < owners.graphs(); row++) {
      int first = edge;
      for (int end = owners.startOf(row + 1); node < end; node++) {
        edge += counts[node];
      }
      inside &= sourceNodes.ranges().relabel(row, draws.neighbors().array(), first, edge);
    }
    if (!inside) {
      throw new GraphFluxException(
          "The list is damaged: an edge of "
              + followed.arrivesAs()
              + " joins two of its graphs. Import the list again.");
    }
  }

  /** Takes those of the edges that the nodes draw which come from a node that was reached. */
  void induce(
      FollowedRelation followed, Hop hop, Frontier.@Nullable Spans spans, Exclusions excluded) {
    start();
    if (destinationNodes.areWholeGraphs()) {
      collate(followed, hop);
      return;
    }
    ReachedNodeFilter reached = sourceNodes.sieve();
    for (int from = 0, nodes = destinationNodes.nodeIds.size(), to; from < nodes; from = to) {
      to = from + Math.min(NODES_AT_ONCE, nodes - from);
      int first = destinations.size();
      drawFor(followed, hop, destinationNodes.frontier(from, to, spans, excluded).wanting(reached));
      truncate(keepThoseReached(first, hop.edgeIds()));
    }
    perHop.set(destinationNodes.countByHop(destinations).toArray());
  }

  private void drawFor(FollowedRelation followed, Hop hop, Frontier frontier) {
    draws.counts().resize(0);
    followed.edges().draw(hop, frontier, draws);
    addDestinations(frontier.from(), draws.counts());
  }

  private int keepThoseReached(int first, boolean edgeIds) {
    int[] sources = draws.neighbors().array();
    int[] owners = destinations.array();
    long[] ids = draws.edgeIds().array();
    int end = destinations.size();
    if (sourceNodes.findAll(sources, first, end, destinationNodes, owners)) {
      return end;
    }
    int kept = first;
    for (int edge = first; edge < end; edge++) {
      int source = sources[edge];
      sources[kept] = source;
      owners[kept] = owners[edge];
      if (edgeIds) {
        ids[kept] = ids[edge];
      }
      kept += ~source >>> 31;
    }
    return kept;
  }

  private void truncate(int count) {
    draws.neighbors().resize(count);
    draws.edgeIds().resize(Math.min(count, draws.edgeIds().size()));
    destinations.resize(count);
  }

  private void addDestinations(int firstOwner, IntList byOwner) {
    int[] counts = byOwner.array();
    int at = destinations.size();
    int[] target = destinations.reserve(draws.neighbors().size() - at + RUN);
    for (int i = 0, nodes = byOwner.size(), localIndex = firstOwner; i < nodes; i++, localIndex++) {
      for (int j = 0; j < RUN; j++) {
        target[at + j] = localIndex;
      }
      for (int j = RUN; j < counts[i]; j++) {
        target[at + j] = localIndex;
      }
      at += counts[i];
    }
    destinations.resize(at);
  }
}
