package io.graphflux.draw.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import org.jspecify.annotations.Nullable;

/**
 * Samples one node's edges by any method, skipping the excluded ones. An instance is one thread's
 * scratch space.
 */
final class NodeDraw {
  private final IntList hidden = new IntList();

  /** The node's excluded entries, as ascending ranks. */
  private final LongList holes = new LongList();

  private final NeighborSearch search = new NeighborSearch();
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
    findHoles(task, index, start, end);
    int at = picked.size();
    EdgeWeights weights = task.weights();
    int count =
        weights == null
            ? pickUnweighted(task, index, start, end, picked)
            : pickByWeight(task, weights, index, start, end, picked);
    long[] ranks = picked.array();
    for (int i = at; i < picked.size(); i++) {
      ranks[i] += start;
    }
    return count;
  }

  private int pickUnweighted(Job task, int index, long start, long end, LongList picked) {
    Hop hop = task.hop();
    long eligible = end - start - holes.size();
    if (hop.onlyCounts()) {
      return (int) Math.min(eligible, Integer.MAX_VALUE);
    }
    int at = picked.size();
    int count = grow(task, eligible, picked);
    long[] ranks = picked.array();
    boolean draws = count > 0 && eligible > hop.largestWhole();
    if (draws && hop.method() == Hop.Method.LABOR) {
      long first = SharedRanks.firstCandidate(hop, task.frontier().key(hop, index), eligible);
      shared.draw(task.edges(), hop, first, start, end, holes, ranks, at);
      return count;
    }
    if (draws && hop.method() != Hop.Method.MOST_RECENT) {
      uniform.draw(hop, task.frontier().key(hop, index), 0, eligible, ranks, at);
    } else {
      for (int i = 0; i < count; i++) {
        ranks[at + i] = eligible - count + i;
      }
    }
    for (int i = at; i < at + count; i++) {
      ranks[i] = Ranks.skipping(holes, ranks[i]);
    }
    return count;
  }

  private int pickByWeight(
      Job task, EdgeWeights weights, int index, long start, long end, LongList picked) {
    Hop hop = task.hop();
    int seedRow = task.frontier().seedRow(index);
    HubRanks hub = HubRanks.of(task.edges(), weights, hop, seedRow, start, end, holes);
    int eligible =
        hub != null
            ? hub.eligible()
            : weighted.load(task.edges(), weights, seedRow, start, end, holes);
    if (hop.onlyCounts()) {
      return eligible;
    }
    int at = picked.size();
    int count = grow(task, eligible, picked);
    boolean draws = count > 0 && eligible > hop.largestWhole();
    long key = task.frontier().key(hop, index);
    if (hub != null) {
      if (hub.draw(hop, key, draws, count, picked.array(), at)) {
        return count;
      }
      weighted.load(task.edges(), weights, seedRow, start, end, holes);
    }
    weighted.draw(hop, key, draws, count, picked.array(), at);
    return count;
  }

  /** Adds the places for a node's picks, and gives how many. */
  private static int grow(Job task, long eligible, LongList picked) {
    long count = task.hop().edgesFor(eligible);
    Draws.checkCount(task.drawnBefore() + picked.size() + count, task.edges().view().relation());
    picked.reserve((int) count);
    picked.resize(picked.size() + (int) count);
    return (int) count;
  }

  private void findHoles(Job task, int index, long start, long end) {
    holes.resize(0);
    Frontier frontier = task.frontier();
    if (frontier.excluded().isEmpty()) {
      return;
    }
    frontier.excluded().neighborsOf(frontier.nodeIds()[index], frontier.seedRow(index), hidden);
    if (hidden.size() == 0) {
      return;
    }
    long from =
        task.edges().startFrom(start, end, frontier.excluded().earliest(frontier.seedRow(index)));
    search.find(task.edges(), from, end, hidden, holes);
    for (int i = 0; i < holes.size(); i++) {
      holes.array()[i] -= start;
    }
  }
}
