package io.graphflux.draw.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;

/**
 * Draws uniformly among each frontier node's in-edges. It works through the frontier in blocks, and
 * through each block in short passes that do one kind of read, so that their cache misses overlap.
 * An instance is one thread's scratch space.
 */
final class UniformDraw {
  private static final int BLOCK = 2048;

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

  void draw(
      Compressed csc, int neighborCount, Hop hop, int[] frontier, int from, int to, Draws into) {
    for (int first = from, nodes; first < to; first += nodes) {
      nodes = Math.min(BLOCK, to - first);
      readBounds(csc, frontier, first, nodes);
      int edges = countEdges(csc, hop, frontier, first, nodes, into);
      long[] picked = entries.reserve(edges + SHORT_RUN);
      int drawing = takeWholeGroups(hop, nodes, picked);
      drawFromTheRest(hop, frontier, first, drawing, picked);
      loadNeighbors(csc, neighborCount, hop, picked, edges, into.neighbors());
      if (hop.edgeIds()) {
        loadEdgeIds(csc, hop, picked, edges, into.edgeIds());
      }
    }
  }

  private void readBounds(Compressed csc, int[] frontier, int first, int nodes) {
    for (int i = 0; i < nodes; i++) {
      offsetRows[2 * i] = frontier[first + i];
      offsetRows[2 * i + 1] = frontier[first + i] + 1L;
    }
    csc.offsets().readIntegers(offsetRows, 2 * nodes, bounds, 0);
  }

  private int countEdges(
      Compressed csc, Hop hop, int[] frontier, int first, int nodes, Draws into) {
    long entryCount = csc.neighbors().count();
    int room = Draws.MOST_EDGES - into.neighbors().size();
    int[] counts = into.counts().reserve(nodes);
    int at = into.counts().size();
    long edges = 0;
    for (int i = 0; i < nodes; i++) {
      long start = bounds[2 * i];
      long end = bounds[2 * i + 1];
      if (start < 0 || end < start || end > entryCount) {
        throw damaged(
            hop, "the offsets of node " + frontier[first + i] + " are " + start + " and " + end);
      }
      long count = hop.edgesFor(end - start);
      runStarts[i] = (int) edges;
      counts[at + i] = (int) count;
      edges += count;
    }
    if (edges > room) {
      throw new GraphFluxException(
          "A batch would have more than "
              + Messages.count(Draws.MOST_EDGES)
              + " edges of "
              + hop.relation()
              + ". Lower --fanout or --batch-size.");
    }
    into.counts().resize(at + nodes);
    return (int) edges;
  }

  /** Picks every entry of the nodes that need no draw, and lists the others in {@code toDraw}. */
  private int takeWholeGroups(Hop hop, int nodes, long[] picked) {
    int fanout = hop.fanout();
    long largestWhole = fanout < 0 ? Long.MAX_VALUE : hop.replace() ? 0 : fanout;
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

  private void drawFromTheRest(Hop hop, int[] frontier, int first, int drawing, long[] picked) {
    for (int d = 0; d < drawing; d++) {
      int i = toDraw[d];
      long key = DrawKeys.ofNode(hop.key(), frontier[first + i]);
      long start = bounds[2 * i];
      long degree = bounds[2 * i + 1] - start;
      if (hop.replace()) {
        Ranks.withReplacement(key, start, degree, hop.fanout(), picked, runStarts[i]);
      } else {
        ranks.withoutReplacement(key, start, degree, hop.fanout(), picked, runStarts[i]);
      }
    }
  }

  private static void loadNeighbors(
      Compressed csc, int neighborCount, Hop hop, long[] picked, int edges, IntList into) {
    int[] neighbors = into.reserve(edges);
    int at = into.size();
    csc.neighbors().readIntegers(picked, edges, neighbors, at);
    int signs = 0;
    for (int i = at; i < at + edges; i++) {
      signs |= neighbors[i] | (neighborCount - 1 - neighbors[i]);
    }
    if (signs < 0) {
      throw damaged(hop, "a neighbour is not one of its " + neighborCount + " nodes");
    }
    into.resize(at + edges);
  }

  private static void loadEdgeIds(
      Compressed csc, Hop hop, long[] picked, int edges, LongList into) {
    long[] ids = into.reserve(edges);
    int at = into.size();
    if (csc.edgeIds() == null) {
      System.arraycopy(picked, 0, ids, at, edges);
    } else {
      csc.edgeIds().readIntegers(picked, edges, ids, at);
      long last = csc.neighbors().count() - 1;
      long signs = 0;
      for (int i = at; i < at + edges; i++) {
        signs |= ids[i] | (last - ids[i]);
      }
      if (signs < 0) {
        throw damaged(hop, "an edge id is out of range");
      }
    }
    into.resize(at + edges);
  }

  private static GraphFluxException damaged(Hop hop, String cause) {
    return new GraphFluxException(
        "The edges of " + hop.relation() + " are damaged: " + cause + ". Import the graph again.");
  }
}
