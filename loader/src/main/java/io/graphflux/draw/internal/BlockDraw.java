package io.graphflux.draw.internal;

import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import org.jspecify.annotations.Nullable;

/**
 * Draws for a frontier. It works through it in blocks, and through each block in short passes that
 * do one kind of read, so that their cache misses overlap. A uniform draw with nothing excluded is
 * made here, and any other node by node. An instance is one thread's scratch space.
 */
final class BlockDraw {
  private static final int BLOCK = Drawing.BLOCK;

  /**
   * Up to this fanout, writing a full run for every node is cheaper than a branch on its degree.
   */
  private static final int SHORT_RUN = 32;

  private final long[] offsetRows = new long[2 * BLOCK];

  /** For node i of the block: where its entries start, at 2i, and end, at 2i + 1. */
  private final long[] bounds = new long[2 * BLOCK];

  private final int[] toDraw = new int[BLOCK];
  private final int[] runStarts = new int[BLOCK];
  private final LongList entries = new LongList();
  private final Ranks ranks = new Ranks();
  private final NodeDraw byNode = new NodeDraw();

  void draw(Entries edges, @Nullable EdgeWeights weights, Hop hop, Frontier frontier, Draws into) {
    boolean uniform =
        weights == null && hop.method() != Hop.Method.LABOR && frontier.excluded().isEmpty();
    for (int first = frontier.from(), nodes; first < frontier.to(); first += nodes) {
      nodes =
          edges.readBounds(
              frontier, first, Math.min(BLOCK, frontier.to() - first), offsetRows, bounds);
      narrowToSpans(edges, frontier, first, nodes);
      entries.resize(0);
      if (uniform && hop.method() != Hop.Method.MOST_RECENT) {
        int count = countEdges(edges, hop, nodes, into);
        long[] picked = entries.reserve(count + SHORT_RUN);
        drawFromTheRest(hop, frontier, first, takeWholeGroups(hop, nodes, picked), picked);
        entries.resize(count);
      } else {
        byNode.start(edges, weights, hop, frontier, into.neighbors().size());
        for (int i = 0; i < nodes; i++) {
          into.counts().add(byNode.pick(first + i, bounds[2 * i], bounds[2 * i + 1], entries));
        }
        byNode.finish();
      }
      loadNeighbors(edges, into.neighbors());
      if (hop.edgeIds()) {
        loadEdgeIds(edges, into.edgeIds());
      }
    }
  }

  private void narrowToSpans(Entries edges, Frontier frontier, int first, int nodes) {
    Frontier.Spans spans = frontier.spans();
    for (int i = 0; spans != null && i < nodes; i++) {
      int seed = frontier.seedRow(first + i);
      bounds[2 * i + 1] = edges.endUpTo(bounds[2 * i], bounds[2 * i + 1], spans.latest()[seed]);
      bounds[2 * i] = edges.startFrom(bounds[2 * i], bounds[2 * i + 1], spans.earliest()[seed]);
    }
  }

  private int countEdges(Entries edges, Hop hop, int nodes, Draws into) {
    int[] counts = into.counts().reserve(nodes);
    int at = into.counts().size();
    long total = 0;
    for (int i = 0; i < nodes; i++) {
      long count = hop.edgesFor(bounds[2 * i + 1] - bounds[2 * i]);
      runStarts[i] = (int) total;
      counts[at + i] = (int) count;
      total += count;
    }
    Draws.checkCount(into.neighbors().size() + total, edges.view().relation());
    into.counts().resize(at + nodes);
    return (int) total;
  }

  /** Picks every entry of the nodes that need no draw, and lists the others in {@code toDraw}. */
  private int takeWholeGroups(Hop hop, int nodes, long[] picked) {
    int fanout = hop.fanout();
    long largestWhole = hop.largestWhole();
    boolean fixedRun = fanout >= 0 && fanout <= SHORT_RUN;
    int drawing = 0;
    for (int i = 0; i < nodes; i++) {
      long start = bounds[2 * i];
      long degree = bounds[2 * i + 1] - start;
      // A run that is too long spills into the next node's, which is written after it.
      int run = fixedRun ? fanout : (int) hop.edgesFor(degree);
      for (int j = 0, at = runStarts[i]; j < run; j++) {
        picked[at + j] = start + j;
      }
      toDraw[drawing] = i;
      drawing += (int) ((largestWhole - degree) >>> 63);
    }
    return drawing;
  }

  private void drawFromTheRest(Hop hop, Frontier frontier, int first, int drawing, long[] picked) {
    for (int d = 0; d < drawing; d++) {
      int i = toDraw[d];
      long start = bounds[2 * i];
      ranks.draw(
          hop,
          frontier.key(hop, first + i),
          start,
          bounds[2 * i + 1] - start,
          picked,
          runStarts[i]);
    }
  }

  private void loadNeighbors(Entries edges, IntList into) {
    int count = entries.size();
    edges.readNeighbors(entries.array(), count, into.reserve(count), into.size());
    into.resize(into.size() + count);
  }

  private void loadEdgeIds(Entries edges, LongList into) {
    int count = entries.size();
    edges.readEdgeIds(entries.array(), count, into.reserve(count), into.size());
    into.resize(into.size() + count);
  }
}
