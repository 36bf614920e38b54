package io.graphflux.draw.internal;

import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import org.jspecify.annotations.Nullable;

/**
 * Samples the neighbours of a frontier. It takes the nodes in blocks, and each block in short
 * passes that do one kind of read, so that their cache misses overlap. Weighted, most-recent and
 * excluding draws are left to {@link NodeDraw}. An instance is one thread's scratch space.
 */
final class BlockDraw {
  private static final int BLOCK = Drawing.BLOCK;

  /**
   * So many entries are written for every node that takes all, which spares most of them a loop.
   */
  private static final int RUN = 4;

  /** So many nodes' neighbours are fetched ahead of a scan. */
  private static final int SCANNED_AT_ONCE = 32;

  /** So many lie in so few cache lines that their first, middle and last fetch nearly all. */
  private static final int FEW_CANDIDATES = 64;

  private static final LongList NO_HOLES = new LongList();

  /** For node i of the block: where its entries start, at 2i, and end, at 2i + 1. */
  private final long[] bounds = new long[2 * BLOCK];

  private final long[] scanned = new long[512];
  private final long[] firstCandidates = new long[SCANNED_AT_ONCE];
  private final long[] candidateBounds = new long[4 * SCANNED_AT_ONCE];
  private final int[] toDraw = new int[BLOCK];
  private final int[] toTake = new int[BLOCK];
  private final int[] runStarts = new int[BLOCK];
  private final LongList entries = new LongList();
  private final Ranks ranks = new Ranks();
  private final SharedRanks shared = new SharedRanks();
  private final NodeDraw byNode = new NodeDraw();

  /** Written only so that the compiler keeps the reads ahead. */
  @SuppressWarnings("UnusedVariable")
  private int touched;

  void draw(Entries edges, @Nullable EdgeWeights weights, Hop hop, Frontier frontier, Draws into) {
    boolean plain =
        weights == null && hop.method() != Hop.Method.MOST_RECENT && frontier.excluded().isEmpty();
    for (int first = frontier.from(), nodes; first < frontier.to(); first += nodes) {
      nodes = edges.readBounds(frontier, first, Math.min(BLOCK, frontier.to() - first), bounds);
      narrowToSpans(edges, frontier, first, nodes);
      entries.resize(0);
      if (plain) {
        pick(edges, hop, frontier, first, nodes, into);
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

  private void pick(Entries edges, Hop hop, Frontier frontier, int first, int nodes, Draws into) {
    ReachedNodeFilter wanted = frontier.wanted();
    if (hop.onlyCounts()) {
      for (int i = 0; i < nodes; i++) {
        into.counts().add((int) Math.min(bounds[2 * i + 1] - bounds[2 * i], Integer.MAX_VALUE));
      }
      return;
    }
    if (hop.fanout() < 0 && wanted != null) {
      sift(edges, wanted, frontier, first, nodes, into);
      return;
    }
    if (hop.fanout() == 1 && hop.method() != Hop.Method.LABOR) {
      drawOneEach(edges, hop, frontier, first, nodes, into);
      return;
    }
    int count = countEdges(edges, hop, nodes, into);
    long[] picked = entries.reserve(count + RUN);
    if (hop.fanout() < 0) {
      takeAll(nodes, picked);
    } else {
      int drawing = divide(hop, nodes);
      takeWholeGroups(nodes - drawing, picked);
      if (hop.method() == Hop.Method.LABOR) {
        drawShared(edges, hop, frontier, first, drawing, picked);
      } else {
        drawUniformly(hop, frontier, first, drawing, picked);
      }
    }
    entries.resize(count);
  }

  /** A walk's step in one pass. It is the same draw with and without replacement. */
  private void drawOneEach(
      Entries edges, Hop hop, Frontier frontier, int first, int nodes, Draws into) {
    int[] counts = into.counts().reserve(nodes);
    int at = into.counts().size();
    long[] picked = entries.reserve(nodes);
    int count = 0;
    for (int i = 0; i < nodes; i++) {
      long degree = bounds[2 * i + 1] - bounds[2 * i];
      int hasEdge = (int) (-degree >>> 63);
      picked[count] =
          bounds[2 * i] + Mix.below(frontier.key(hop, first + i), 0, degree + 1 - hasEdge);
      counts[at + i] = hasEdge;
      count += hasEdge;
    }
    Draws.checkCount((long) into.neighbors().size() + count, edges.view().relation());
    into.counts().resize(at + nodes);
    entries.resize(count);
  }

  /** Reads each node's neighbours in a row, and takes only the entries that pass the sieve. */
  private void sift(
      Entries edges,
      ReachedNodeFilter wanted,
      Frontier frontier,
      int first,
      int nodes,
      Draws into) {
    for (int from = 0; from < nodes; from += SCANNED_AT_ONCE) {
      int to = Math.min(nodes, from + SCANNED_AT_ONCE);
      touched += edges.touch(bounds, from, to);
      for (int i = from; i < to; i++) {
        int before = entries.size();
        for (long entry = bounds[2 * i], end = bounds[2 * i + 1];
            entry < end;
            entry += scanned.length) {
          wanted.pass(
              scanned,
              edges.readNeighbors(entry, end, scanned),
              frontier.seedRow(first + i),
              entry,
              entries);
        }
        into.counts().add(entries.size() - before);
        Draws.checkCount((long) into.neighbors().size() + entries.size(), edges.view().relation());
      }
    }
  }

  /** Starts to fetch the neighbours of some owners. */
  void touch(Entries edges, long[] ofOwners, int owners) {
    touched += edges.touch(ofOwners, 0, owners);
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

  /** The groups of a whole graph's nodes follow each other, and are taken as one. */
  private void takeAll(int nodes, long[] picked) {
    for (int i = 0, next; i < nodes; i = next) {
      next = i + 1;
      while (next < nodes && bounds[2 * next] == bounds[2 * next - 1]) {
        next++;
      }
      long shift = bounds[2 * i] - runStarts[i];
      for (int at = runStarts[i], end = (int) (bounds[2 * next - 1] - shift); at < end; at++) {
        picked[at] = at + shift;
      }
    }
  }

  /**
   * Lists the nodes that need a draw, and those that take all their entries. Gives how many draw.
   */
  private int divide(Hop hop, int nodes) {
    long largestWhole = hop.largestWhole();
    int drawing = 0;
    for (int i = 0; i < nodes; i++) {
      toDraw[drawing] = i;
      toTake[i - drawing] = i;
      drawing += (int) ((largestWhole - (bounds[2 * i + 1] - bounds[2 * i])) >>> 63);
    }
    return drawing;
  }

  /** A run that is too long spills into those of later nodes, which are written after it. */
  private void takeWholeGroups(int taking, long[] picked) {
    for (int t = 0; t < taking; t++) {
      int i = toTake[t];
      long entry = bounds[2 * i];
      long end = bounds[2 * i + 1];
      int at = runStarts[i];
      do {
        for (int j = 0; j < RUN; j++) {
          picked[at + j] = entry + j;
        }
        at += RUN;
        entry += RUN;
      } while (entry < end);
    }
  }

  private void drawUniformly(Hop hop, Frontier frontier, int first, int drawing, long[] picked) {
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

  private void drawShared(
      Entries edges, Hop hop, Frontier frontier, int first, int drawing, long[] picked) {
    for (int from = 0; from < drawing; from += SCANNED_AT_ONCE) {
      int to = Math.min(drawing, from + SCANNED_AT_ONCE);
      for (int d = from; d < to; d++) {
        int i = toDraw[d];
        firstCandidates[d - from] =
            SharedRanks.firstCandidate(
                hop, frontier.key(hop, first + i), bounds[2 * i + 1] - bounds[2 * i]);
      }
      touchCandidates(edges, hop, from, to);
      for (int d = from; d < to; d++) {
        int i = toDraw[d];
        shared.draw(
            edges,
            hop,
            firstCandidates[d - from],
            bounds[2 * i],
            bounds[2 * i + 1],
            NO_HOLES,
            picked,
            runStarts[i]);
        for (int j = 0; j < hop.fanout(); j++) {
          picked[runStarts[i] + j] += bounds[2 * i];
        }
      }
    }
  }

  /** Starts to fetch the candidates of some nodes that draw. */
  private void touchCandidates(Entries edges, Hop hop, int from, int to) {
    if (hop.candidates() == 0 || hop.candidates() > FEW_CANDIDATES) {
      for (int d = from; d < to; d++) {
        long start = bounds[2 * toDraw[d]] + firstCandidates[d - from];
        long end = bounds[2 * toDraw[d] + 1];
        touched += edges.touch(start, start + hop.candidatesAmong(end - start));
      }
      return;
    }
    for (int d = from, at = 0; d < to; d++, at += 4) {
      long start = bounds[2 * toDraw[d]];
      long end = bounds[2 * toDraw[d] + 1];
      long last = start + firstCandidates[d - from] + hop.candidatesAmong(end - start);
      candidateBounds[at] = start + firstCandidates[d - from];
      candidateBounds[at + 1] = Math.min(last, end);
      // Those that wrap round, or else the first again.
      candidateBounds[at + 2] = start + (firstCandidates[d - from] & (last - end - 1) >> 63);
      candidateBounds[at + 3] = start + last - end;
    }
    touched += edges.touch(candidateBounds, 0, 2 * (to - from));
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
