package io.graphflux.draw.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Search;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Picks one node's entries by any method, around those that are excluded. An instance is one
 * thread's scratch space.
 */
final class NodeDraw {
  private static final int RUN = 256;

  private final IntList hidden = new IntList();

  /** The node's excluded entries, as ascending ranks. */
  private final LongList holes = new LongList();

  private final long[] run = new long[RUN];
  private final Ranks uniform = new Ranks();
  private final WeightedRanks weighted = new WeightedRanks();
  private final SharedRanks shared = new SharedRanks();
  private @Nullable Job job;

  private record Job(
      Entries edges, @Nullable EdgeWeights weights, Hop hop, Frontier frontier, int drawnBefore) {}

  void start(
      Entries edges, @Nullable EdgeWeights weights, Hop hop, Frontier frontier, int drawnBefore) {
    job = new Job(edges, weights, hop, frontier, drawnBefore);
  }

  /** Lets go of the graph. */
  void finish() {
    job = null;
  }

  /**
   * Appends the picks of a frontier node among the entries from start to end, and gives how many.
   */
  int pick(int index, long start, long end, LongList picked) {
    Job task = requireNonNull(job);
    Hop hop = task.hop();
    findHoles(task, index, start, end);
    EdgeWeights weights = task.weights();
    long eligible =
        weights == null
            ? end - start - holes.size()
            : weighted.load(
                task.edges(), weights, task.frontier().seedRow(index), start, end, holes);
    if (hop.onlyCounts()) {
      return (int) Math.min(eligible, Integer.MAX_VALUE);
    }
    int at = picked.size();
    Draws.checkCount(
        task.drawnBefore() + at + hop.edgesFor(eligible), task.edges().view().relation());
    int count = (int) hop.edgesFor(eligible);
    long[] ranks = picked.reserve(count);
    boolean draws = count > 0 && eligible > hop.largestWhole();
    if (weights != null) {
      weighted.draw(hop, task.frontier().key(hop, index), draws, count, ranks, at);
    } else if (draws && hop.method() == Hop.Method.LABOR) {
      shared.draw(task.edges(), hop, start, end, holes, ranks, at);
    } else {
      if (draws && hop.method() != Hop.Method.MOST_RECENT) {
        uniform.draw(hop, task.frontier().key(hop, index), 0, eligible, ranks, at);
      } else {
        for (int i = 0; i < count; i++) {
          ranks[at + i] = eligible - count + i;
        }
      }
      skipHoles(ranks, at, count);
    }
    for (int i = at; i < at + count; i++) {
      ranks[i] += start;
    }
    picked.resize(at + count);
    return count;
  }

  private void findHoles(Job task, int index, long start, long end) {
    holes.resize(0);
    Frontier frontier = task.frontier();
    if (frontier.excluded().isEmpty()) {
      return;
    }
    frontier.excluded().neighborsOf(frontier.nodeIds()[index], frontier.seedRow(index), hidden);
    // A shift counts modulo 64, so this marks the low six bits of each, and spares most searches.
    long perhapsHidden = 0;
    for (int i = 0; i < hidden.size(); i++) {
      perhapsHidden |= 1L << hidden.get(i);
    }
    if (perhapsHidden == 0) {
      return;
    }
    long from =
        task.edges().startFrom(start, end, frontier.excluded().earliest(frontier.seedRow(index)));
    for (long first = from; first < end; first += RUN) {
      int n = task.edges().readNeighbors(first, end, run);
      for (int i = 0; i < n; i++) {
        if ((perhapsHidden >>> run[i] & 1) != 0
            && Arrays.binarySearch(hidden.array(), 0, hidden.size(), (int) run[i]) >= 0) {
          holes.add(first + i - start);
        }
      }
    }
  }

  /** Turns ranks among the eligible entries into ranks among all. */
  private void skipHoles(long[] ranks, int at, int count) {
    for (int i = at; holes.size() > 0 && i < at + count; i++) {
      long rank = ranks[i];
      ranks[i] += Search.first(0, holes.size(), hole -> holes.get((int) hole) - hole > rank);
    }
  }
}
